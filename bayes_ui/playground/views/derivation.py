"""The step-by-step derivation of the boundary, with the current parameters."""

from dataclasses import replace
from string.templatelib import Template

import numpy as np

from bayes_core import Boundary, Case, Quadratic, log_odds
from bayes_core.geometry.cases import Absence
from bayes_core.geometry.conic import subtract_points
from bayes_core.geometry.quadratic import compute_discriminant
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import format_number, format_point
from bayes_ui.markup.html import EMPTY_HTML, Html, join_html
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.views import headline
from bayes_ui.playground.views.formulas import (
    build_polynomial,
    remove_rounding_error,
    render_equation,
    render_fraction,
    render_inline_math,
    render_matrix,
    render_prose,
)
from bayes_ui.playground.views.polynomial_origin import (
    choose_polynomial_origin,
    describe_polynomial_origin,
)


def _render_step(title: str, text: Template) -> Html:
    return render_paragraph(t"<strong>{title}</strong> {render_inline_math(text)}")


_SQUARED_DISTANCE = t"(*x − *m_i)^T Σ_i^{{−1}} (*x − *m_i)"
_GENERAL_STEPS = (
    _render_step(
        "1. The classes.",
        t"Class $C_i$ has a prior probability $p_i$, a mean $*m_i$ and a covariance matrix "
        t"$Σ_i$. Its density $f_i$ at the point $*x = (x, y)$ is Gaussian. The plane shows its "
        t"contours at 1σ and 2σ.",
    ),
    render_equation(
        t"f_i(*x) =", render_fraction(t"1", t"2π |Σ_i|^{{1/2}}"), t"exp(−½ {_SQUARED_DISTANCE})"
    ),
    _render_step(
        "2. Bayes' rule.",
        t"The posteriors have one denominator, so the class with the largest $p_if_i$ wins.",
    ),
    render_equation(t"P(C_i | *x) =", render_fraction(t"p_i f_i(*x)", t"∑_k p_k f_k(*x)")),
    _render_step(
        "3. Take logarithms.", t"This gives each class's discriminant, $g_i = ln p_if_i$."
    ),
    render_equation(t"g_i = −½ {_SQUARED_DISTANCE} − ½ ln |Σ_i| − ln 2π + ln p_i"),
)


def render_derivation(state: PlaygroundState) -> Html:
    boundary, (i, j) = state.boundary, (index + 1 for index in state.focused_pair)
    centered, origin_note = _center_distant_pair(state)
    discriminants = (_render_discriminant(centered, index) for index in state.focused_pair)
    parts = [*_GENERAL_STEPS, origin_note, *discriminants]
    explanation = headline.explain_case(state)
    if boundary.absence is Absence.ZERO_PRIOR:
        comparison = _render_step("4. Compare.", t"$g_{i} = g_{j}$ has no solution.")
        return join_html([*parts, comparison, render_paragraph(explanation)])
    g = log_odds(centered.pair_model)
    g = Quadratic(np.zeros((2, 2)), g.b, g.c) if boundary.is_straight else g
    min_sigma = np.minimum(*(gaussian.sigma for gaussian in state.pair_model.gaussians))
    g = remove_rounding_error(g, min_sigma)
    definition = t"The boundary, $p_{i}f_{i} − p_{j}f_{j} = 0$, is where $g = g_{i} − g_{j}$ is 0. "
    parts += [
        _render_step("4. Subtract.", definition + _describe_cancellations(boundary, i, j)),
        render_equation(t"g = {build_polynomial(g)}"),
    ]
    if not boundary.is_straight:
        parts += _render_conic_step(boundary, g, i, j)
    elif boundary.absence:
        parts.append(_render_step("5. Nothing varies.", t"{explanation}"))
    else:
        parts += _render_line_step(state, i, j)
    return join_html(parts)


def _center_distant_pair(state: PlaygroundState) -> tuple[PlaygroundState, Html]:
    """Move a distant pair's first mean to the origin, and return a note that says so."""
    origin = choose_polynomial_origin(state)
    if not origin.any():
        return state, EMPTY_HTML
    means = tuple(tuple(subtract_points(mean, origin).tolist()) for mean in state.model.means)
    note = render_prose(
        t"The classes are far from the origin, so the polynomials below measure "
        + describe_polynomial_origin(state, origin)
        + t"."
    )
    return replace(state, classes=replace(state.classes, means=means)), note


def _render_discriminant(state: PlaygroundState, class_index: int) -> Html:
    if not state.model.priors[class_index]:
        return render_equation(t"g_{class_index + 1} = ln 0 = −∞")
    sigma = state.model.gaussians[class_index].sigma
    discriminant = remove_rounding_error(compute_discriminant(state.model, class_index), sigma)
    return render_equation(t"g_{class_index + 1} = {build_polynomial(discriminant)}")


def _describe_cancellations(boundary: Boundary, i: int, j: int) -> Template:
    """Say which terms of g cancel. Here and below, `i` and `j` are the 1-based class numbers."""
    if boundary.is_straight:
        text = t"The covariances are equal, so the quadratic terms and the determinants cancel."
    elif boundary.has_equal_determinants:
        text = t"The covariances differ, so $g$ stays quadratic; only their determinants cancel."
    else:
        text = t"The covariances differ, so $g$ stays quadratic."
    if boundary.has_equal_priors:
        return text + t" The priors are equal and cancel."
    return text + t" The priors leave $ln(p_{i}/p_{j}) = {boundary.log_prior_odds}$."


def _render_line_step(state: PlaygroundState, i: int, j: int) -> list[Html]:
    boundary, mean_difference = state.boundary, t"(*m_{i} − *m_{j})"
    if boundary.has_equal_priors:
        location = "That is the midpoint. Unequal priors would move it toward the rarer class."
    else:
        location = (
            f"That is a distance of {format_number(headline.compute_midpoint_offset(boundary))} "
            "from the midpoint along the mean line, toward the rarer "
            f"{headline.get_rarer_class_name(state)}."
        )
    return [
        _render_step(
            "5. A line,",
            t"$*w^T(*x − *x_0) = 0$, at right angles to $*w$. It crosses the mean line at $*x_0$.",
        ),
        render_equation(t"*w = Σ^{{−1}}{mean_difference} =", render_matrix(boundary.normal)),
        render_equation(
            t"*x_0 =",
            render_fraction(t"*m_{i} + *m_{j}", t"2"),
            t"−",
            render_fraction(t"ln(p_{i}/p_{j})", t"*w^T{mean_difference}"),
            t"{mean_difference} =",
            render_matrix(boundary.crossings[0].point.round(9), state.classes.min_sigma),
        ),
        render_paragraph(location),
    ]


def _render_conic_step(boundary: Boundary, g: Quadratic, i: int, j: int) -> list[Html]:
    low, high = boundary.eigenvalues
    text = t"$g = ½ *x^TA*x + *b^T*x + c$. The eigenvalues $λ$ of $A$ decide which. "
    return [
        _render_step("5. A conic,", text + _describe_eigenvalues(boundary)),
        render_equation(t"A = Σ_{j}^{{−1}} − Σ_{i}^{{−1}} =", render_matrix(g.A)),
        render_equation(t"λ_1 = {low},\u2003λ_2 = {high}"),
    ]


def _describe_eigenvalues(boundary: Boundary) -> Template:
    saddle = t"Their signs differ, so $g$ is a saddle. "
    centre = format_point(boundary.centre, sigma=boundary.model.gaussians[0].sigma.min())
    trough = t"One is 0, so $g$ is a trough or a ridge. "
    return {
        Case.ELLIPSE: (
            t"They have the same sign, so $g$ is a bowl or a dome. It is 0 on an ellipse."
        ),
        Case.HYPERBOLA: saddle + t"It is 0 on a hyperbola.",
        Case.CROSSING_LINES: (
            saddle + t"At the saddle's centre, {centre}, $g$ is exactly 0, "
            t"so the hyperbola collapses into two lines that cross there."
        ),
        Case.PARABOLA: trough + t"It slopes along its length, so it is 0 on a parabola.",
        Case.PARALLEL_LINES: (
            trough + t"It is level along its length, so it is 0 on two parallel lines."
        ),
        Case.NONE: (
            t"They do not have opposite signs, so $g$ has a lowest or a highest value. Here that "
            t"value does not pass 0, so $g$ never changes sign."
        ),
    }[boundary.case]
