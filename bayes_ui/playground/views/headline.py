"""The text that describes the boundary and the Bayes error.

Each sentence is derived from the solved conic, never from the preset or the constraint.
"""

import numpy as np

from bayes_core import Boundary, Case
from bayes_core.geometry.boundary import compute_chord_deviation
from bayes_core.geometry.cases import Absence
from bayes_core.text import format_list
from bayes_ui.markup.controls import render_button
from bayes_ui.markup.elements import render_class_name, render_paragraph
from bayes_ui.markup.formatting import format_number, format_percent, format_point
from bayes_ui.markup.html import EMPTY_HTML, Html, join_html, render_html
from bayes_ui.playground.actions import FitViewport
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.viewport_fitting import is_boundary_tiny

# A curve that deviates from its chord by less than this fraction of the viewport looks straight.
MAX_STRAIGHT_DEVIATION = 0.004
MAX_VISIBLE_COORDINATE = 1e10

_NO_BOUNDARY_TITLE = "None: no boundary"
# {Loser} is the class's title, for the start of a sentence, and {loser} is its name.
_ABSENCE_EXPLANATIONS = {
    Absence.ZERO_PRIOR: "{Loser} has a prior of 0, so {wins} everywhere.",
    Absence.IDENTICAL: "The classes are identical and equally likely, so they tie everywhere.",
    Absence.PRIOR_ONLY: "The densities are identical, and {loser} has the smaller prior, so {wins} "
    "everywhere.",
    Absence.OUTWEIGHED: "{Loser} has too small a prior to win anywhere, so {wins} everywhere.",
    Absence.TIE_AT_POINT: "{Loser} only just ties, at one point, so {wins} everywhere else.",
    Absence.TIE_ON_LINE: "{Loser} only just ties, along one line, so {wins} everywhere else.",
}
_CONIC_EXPLANATIONS = {
    Case.ELLIPSE: "{Loser} is narrower in every direction, so it wins only inside a closed curve.",
    Case.HYPERBOLA: "Each class is the wider one in some direction, so the boundary splits into "
    "two branches.",
    Case.CROSSING_LINES: "Each class is the wider one in some direction, and they tie exactly at "
    "the centre, where the two branches meet.",
    Case.PARABOLA: "The classes are equally wide in just one direction, so the curve around the "
    "narrower {loser} never closes.",
    Case.PARALLEL_LINES: "The classes differ in width in only one direction, so the narrower "
    "{loser} wins only in a strip.",
}
_CURVED_CASES = Case.ELLIPSE, Case.HYPERBOLA, Case.PARABOLA
_SHOW_BOUNDARY_BUTTON = render_button("Show it", FitViewport(to_boundary=True))


def describe_boundary(state: PlaygroundState) -> tuple[str, str]:
    """Return the case's title and its explanation, as plain text.

    With three or four classes, the title is their count, and the explanation names the pair's case.
    """
    if state.is_answer_hidden:
        return "Where is the boundary?", "Picture its shape, and who wins on each side."
    count_title, focus = f"{len(state.classes)} classes", f"{format_pair_names(state)} in focus"
    if not state.pair_has_prior:
        return count_title, f"{focus}: no boundary, as each has a prior of 0."
    sentences = [explain_case(state)]
    if _is_almost_straight(state):
        sentences.append("In this view it is almost straight.")
    case_title = _get_case_title(state.boundary)
    if not state.is_multiclass:
        return case_title, " ".join(sentences)
    case_name = case_title.lower().removeprefix("none: ").replace(":", ",")
    sentences = [f"{focus}: {case_name}.", *sentences, _describe_hidden_part(state)]
    return count_title, " ".join(filter(None, sentences))


def _get_case_title(boundary: Boundary) -> str:
    if boundary.case is Case.NONE:
        return _NO_BOUNDARY_TITLE
    if boundary.case is Case.ROTATED and not boundary.passes_through_centre:
        return "Rotated and shifted"
    return "Ellipse: a circle" if boundary.is_circle else boundary.case.capitalize()


def explain_case(state: PlaygroundState) -> str:
    boundary, absence = state.boundary, state.boundary.absence
    if absence or not boundary.is_straight:
        text = _ABSENCE_EXPLANATIONS[absence] if absence else _CONIC_EXPLANATIONS[boundary.case]
        winner = state.focused_pair[boundary.outer_class_index]
        loser = state.focused_pair[1 - boundary.outer_class_index]
        return text.format(
            wins=f"{state.get_class_name(winner)} {'beats it' if state.is_multiclass else 'wins'}",
            loser=state.get_class_name(loser),
            Loser=state.get_class_title(loser),
        )
    if boundary.case is Case.LINEAR:
        return (
            "Equal priors and one covariance, symmetric about the mean line, give the "
            "perpendicular bisector of the means."
        )
    distance = format_number(compute_midpoint_offset(boundary))
    offset = f"{distance} from the midpoint, toward the rarer {get_rarer_class_name(state)}"
    if boundary.case is Case.SHIFTED:
        cause = "The covariances are equal but the priors are not"
        return f"{cause}, so the line lies a distance of {offset}."
    angle = _format_angle(boundary.crossings[0].angle)
    rotation = f"One covariance, slanted to the mean line, gives a line at {angle}"
    if boundary.passes_through_centre:
        return f"{rotation}, not 90°."
    return f"{rotation}. It crosses the mean line {offset}."


def compute_midpoint_offset(boundary: Boundary) -> float:
    """Return the distance from the midpoint to where a straight boundary crosses the mean line."""
    return float(np.hypot(*(boundary.crossings[0].point - boundary.midpoint)))


def get_rarer_class_name(state: PlaygroundState) -> str:
    return state.get_class_name(state.focused_pair[state.pair_model.priors.argmin()])


def format_pair_names(state: PlaygroundState) -> str:
    first, second = state.focused_pair
    return f"{state.get_class_title(first)} and {state.get_class_name(second)}"


def _format_angle(degrees: float) -> str:
    """Use enough decimals that an angle near 90° does not print as 90°."""
    decimals = next((count for count in range(1, 9) if round(degrees, count) != 90), 0)
    return f"{degrees:.{decimals}f}°"


def describe_mean_line(state: PlaygroundState) -> str:
    """Give the midpoint, and the boundary's crossings of the mean line within the viewport."""
    boundary, sigma = state.boundary, state.classes.min_sigma
    if boundary.has_equal_means:
        return "The means coincide, so there is no mean line."
    text = f"The midpoint is {format_point(boundary.midpoint, sigma=sigma)}."
    crossings = ", and at ".join(
        f"{format_point(crossing.point, sigma=sigma)}, at {_format_angle(crossing.angle)}"
        for crossing in boundary.crossings
        if state.viewport.contains(crossing.point)
    )
    return f"{text} The boundary crosses the mean line at {crossings}." if crossings else text


def format_error(error: float, is_positive: bool = True) -> str:
    """Format as a percentage. If `is_positive`, an `error` of 0 is underflow: print "< 0.01 %"."""
    return format_percent(max(error, 1e-300) if is_positive else 0, 2)


def format_pair_error(state: PlaygroundState, error: float) -> str:
    """Format an error on the focused pair. Gaussians overlap, so only a prior of 0 makes it 0."""
    return format_error(error, bool(state.pair_model.priors.all()))


def format_bayes_errors(state: PlaygroundState) -> list[str]:
    """Format the Bayes error, followed by each class's contribution to it."""
    errors, priors = state.class_errors, state.model.priors
    if state.is_multiclass:
        # The integral is too coarse to tell 0 from a tiny error, and "< 0.01 %" is true of both.
        is_positive = [bool(prior and np.count_nonzero(priors) > 1) for prior in priors]
    else:
        is_positive = [not state.boundary.absence or error > 1e-12 for error in errors]
    total = format_error(errors.sum(), any(is_positive))
    return [total, *map(format_error, errors, is_positive, strict=True)]


def render_bayes_error(state: PlaygroundState) -> Html:
    total, *class_errors = format_bayes_errors(state)
    detail = join_html(map(render_class_name, state.color_indices, class_errors, strict=False), " ")
    if not state.is_multiclass:
        detail = render_html(t"whatever the rule" if state.is_tied_everywhere else t"from {detail}")
    label = get_error_label(state)
    if state.is_multiclass and state.tab == "errors":  # that tab also has errors of the pair alone
        label = f"Bayes error, all {len(state.classes)} classes"
    return render_html(t"{label} <strong>{total}</strong> <small>{detail}</small>")


def get_error_label(state: PlaygroundState) -> str:
    """The Errors tab also shows errors on a line, so there the label names the plane."""
    return "Bayes error in the plane" if state.tab == "errors" else "Bayes error"


def render_boundary_notice(state: PlaygroundState) -> Html:
    """Render a notice if the boundary is tiny, or if a branch of it is outside the viewport."""
    if all(state.curves_by_branch):
        if not is_boundary_tiny(state):
            return EMPTY_HTML
        return render_paragraph(t"The boundary is very small. {_SHOW_BOUNDARY_BUTTON}")
    subject = "One branch" if any(state.curves_by_branch) else "The boundary"
    if np.abs(state.boundary.find_nearest_points()).max() > MAX_VISIBLE_COORDINATE:
        return render_paragraph(f"{subject} is too far out to show.")
    return render_paragraph(t"{subject} is out of view. {_SHOW_BOUNDARY_BUTTON}")


def _is_almost_straight(state: PlaygroundState) -> bool:
    """Return whether a curved boundary looks straight within the viewport."""
    if state.boundary.case not in _CURVED_CASES or not state.boundary_curves:
        return False
    max_deviation = MAX_STRAIGHT_DEVIATION * state.viewport.width
    # A curve that starts inside the viewport is closed, so it is not straight, however small.
    return not any(
        compute_chord_deviation(curve) > max_deviation or state.viewport.contains(curve[0])
        for curve in state.boundary_curves
    )


def _describe_hidden_part(state: PlaygroundState) -> str:
    """Name the other classes that win on the focused pair's boundary, within the viewport."""
    if state.boundary.absence is Absence.IDENTICAL:
        return f"The plane gives a tie to {state.get_class_name(state.focused_pair[0])}."
    if not state.boundary_curves:
        return ""
    winners = set(state.model.predict_indices(np.vstack(state.boundary_curves)).tolist())
    others = sorted(winners - set(state.focused_pair))
    if not others:
        return ""
    names = format_list([state.get_class_title(others[0]), *map(state.get_class_name, others[1:])])
    is_partly_visible = state.regions.borders.get(state.focused_pair)
    part = "the dotted part" if is_partly_visible else "all of their boundary in this view"
    return f"{names} {'hides' if len(others) == 1 else 'hide'} {part}."
