"""The origin about which the focused pair's polynomials are printed.

Far from the origin, a polynomial's terms nearly cancel, so four digits would not locate its zeros.
"""

from string.templatelib import Template

import numpy as np

from bayes_core.arrays import Array
from bayes_ui.markup.formatting import format_point
from bayes_ui.playground.state import PlaygroundState

MAX_ORIGIN_SIGMAS = 50


def choose_polynomial_origin(state: PlaygroundState) -> Array:
    """Return the pair's first mean if both classes are far from (0, 0), and otherwise (0, 0)."""
    pair = [state.model.gaussians[index] for index in state.focused_pair]
    distance = min(np.abs(gaussian.mean / gaussian.sigma).max() for gaussian in pair)
    return np.zeros(2) if distance < MAX_ORIGIN_SIGMAS else pair[0].mean


def describe_polynomial_origin(state: PlaygroundState, origin: Array) -> Template:
    """Return a phrase for `render_inline_math` that names a nonzero `origin`."""
    point_text = format_point(origin, 15).replace(" ", "\u00a0")
    return t"$x$ and $y$ from $*m_{state.focused_pair[0] + 1}$ = {point_text}"
