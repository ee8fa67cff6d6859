"""Formulas as plain HTML, which can be patched in place and which wraps on a phone.

A formula is a t-string. Letters are italic, *x is a vector, and _ and ^ apply to one character or
to a group in braces. It can interpolate numbers and other formulas but no `str`, so a user's text
is never parsed as a formula.
"""

import math
import re
from functools import lru_cache
from string.templatelib import Interpolation, Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayes_core import Quadratic
from bayes_core.arrays import Array
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import count_digits, format_number
from bayes_ui.markup.html import Html, join_html, render_html

# A value this much smaller than the largest one beside it is rounding error, and is shown as 0.
ENTRY_TOLERANCE = 1e-12
COEFFICIENT_TOLERANCE = 1e-10  # larger, because a coefficient comes from two matrix inverses
_TOKEN = re.compile(
    r"\*(?P<vector>\w)|(?P<script>[_^])(?:\{(?P<group>[^}]*)\}|(?P<character>\w))"
    r"|ln|exp|min|(?P<variable>[A-Za-z])|.",
    re.DOTALL,
)


def render_math(formula: Template) -> Html:
    return _render_source(_get_source(formula))


def _get_source(part: Template | Interpolation[Any] | str) -> str:
    """Return a formula's source text. Raise TypeError if it interpolates a `str`."""
    if isinstance(part, Interpolation):
        is_nested = isinstance(part.value, Template)
        return _get_source(part.value) if is_nested else _format_value(part.value)
    return part if isinstance(part, str) else "".join(map(_get_source, part))


@lru_cache(maxsize=256)
def _render_source(source: str) -> Html:
    return render_html(
        t'<span class="be-math">{map(_render_token, _TOKEN.finditer(source))}</span>'
    )


def _render_token(token: re.Match[str]) -> Template | str:
    if token["vector"]:
        return t"<b>{token['vector']}</b>"
    if token["script"]:
        tag = "sub" if token["script"] == "_" else "sup"
        source = token["group"] or token["character"]
        content = source if source == "T" else _render_source(source)  # a transpose is upright
        return t"<{tag}>{content}</{tag}>"
    return t"<i>{token[0]}</i>" if token["variable"] else token[0]


def render_inline_math(text: Template) -> Html:
    """Render text that has formulas between dollar signs. An interpolated $ is only text."""
    segments: list[list[str | Interpolation[Any]]] = [[]]
    for part in text:
        first, *others = part.split("$") if isinstance(part, str) else [part]
        segments[-1].append(first)
        segments += ([other] for other in others)
    return join_html(
        render_math(Template(*segment)) if index % 2 else Template(*segment)
        for index, segment in enumerate(segments)
    )


def render_prose(text: Template) -> Html:
    return render_paragraph(render_inline_math(text))


def render_equation(*parts: Template | Html) -> Html:
    """Render formulas, fractions and matrices side by side, on a line of their own."""
    rendered = (part if isinstance(part, Html) else render_math(part) for part in parts)
    return render_html(t'<div class="be-formula">{join_html(rendered, " ")}</div>')


def render_fraction(numerator: Template, denominator: Template) -> Html:
    return render_html(
        t'<span class="be-fraction" role="math">{render_math(numerator)}<s> / </s>'
        t"{render_math(denominator)}</span>"
    )


def render_matrix(values: ArrayLike, sigma: float = math.inf) -> Html:
    """Render a square matrix, or a vector as a column. A point's digits resolve `sigma`."""
    array = np.asarray(values, dtype=float)
    sizes = np.abs(array)
    # Two variances can differ by more than `ENTRY_TOLERANCE`, so each entry has its own scale.
    scales = np.sqrt(np.outer(*[sizes.diagonal()] * 2)) if array.ndim == 2 else sizes.max()
    is_significant = sizes > ENTRY_TOLERANCE * scales
    matrix = np.where(is_significant, array, 0).reshape(len(array), -1)
    texts = (format_number(entry, count_digits(entry, sigma, 4)) for entry in matrix.ravel())
    cells = join_html((t"<span>{text}</span>" for text in texts), " ")
    return render_html(
        t'<span class="be-matrix be-brackets" style="--columns:{matrix.shape[1]}">{cells}</span>'
    )


def remove_rounding_error(quadratic: Quadratic, sigma: Array) -> Quadratic:
    """Set each negligible coefficient to 0. Coefficients are compared in units of `sigma`."""
    scaled_A, scaled_b = np.abs(quadratic.A) * np.outer(sigma, sigma), np.abs(quadratic.b) * sigma
    largest = max(scaled_A.max(), scaled_b.max())
    A = np.where(scaled_A > COEFFICIENT_TOLERANCE * scaled_A.max(), quadratic.A, 0)
    b = np.where(scaled_b > COEFFICIENT_TOLERANCE * largest, quadratic.b, 0)
    return Quadratic(A, b, np.where(abs(quadratic.c) > ENTRY_TOLERANCE, quadratic.c, 0))


def build_polynomial(quadratic: Quadratic) -> Template:
    """Return the formula of a quadratic in x and y, without its zero terms."""
    A = quadratic.A
    coefficients = A[0, 0] / 2, A[0, 1], A[1, 1] / 2, *quadratic.b, float(quadratic.c)
    terms = []
    for coefficient, monomial in zip(coefficients, ["x^2", "xy", "y^2", "x", "y", ""], strict=True):
        if coefficient:
            factor = _format_value(abs(coefficient))
            term = monomial if factor == "1" and monomial else f"{factor}\u202f{monomial}".strip()
            terms.append(f"{'−' if coefficient < 0 else '+'}\u00a0{term}")
    # The first term has no plus sign, and no space after a minus sign.
    return Template(re.sub("^\\+\u00a0|(?<=^−)\u00a0", "", " ".join(terms)) or "0")


def _format_value(value: float) -> str:
    return ("−∞" if value < 0 else "∞") if math.isinf(value) else format_number(value, 4)
