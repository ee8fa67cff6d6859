"""The Errors tab's tables of losses. A loss is a risk, or with equal costs an error rate."""

from functools import cache

from bayes_core.analysis.bounds import error_bounds
from bayes_core.analysis.decision_problem import Outcome
from bayes_core.analysis.error import expected_risk, minimum_distance_rule
from bayes_ui.markup.elements import render_class_name, render_strong, render_table
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import Html, join_html, render_html
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.views.costs import MIN_RISK_DASH
from bayes_ui.playground.views.headline import format_error
from bayes_ui.playground.views.projection_charts import BEST_THRESHOLD_DASH, get_loss_name
from bayes_ui.playground.views.reject_option import evaluate_multiclass_reject, is_multiclass_reject
from bayes_ui.plotting.svg import render_icon, render_line_swatch, render_stroke_attributes
from bayes_ui.plotting.theme import ACCENT, FOREGROUND, GREY

MIN_PRINTED_RISK = 1e-4  # a smaller risk is printed as a bound, as a small error is


def _get_rule_names(state: PlaygroundState) -> tuple[tuple[str, str], ...]:
    scope = (
        f"for all {len(state.classes)} classes" if is_multiclass_reject(state) else "in the plane"
    )
    return ("Yours", "on the line"), ("Best", "on the line"), ("Best", scope)


def render_summary_table(thresholds: ThresholdModel) -> Html:
    """Render a column for each rule."""
    state, columns = thresholds.state, _format_outcomes(thresholds)
    rows = [[name, *(render_strong(column[name]) for column in columns)] for name in columns[0]]
    header = ["Rule", *_render_rule_headers(_get_rule_names(state), state.use_costs)]
    return render_html(
        t'<div class="be-outcomes">{render_table(header, rows, "Three rules")}</div>'
    )


@cache
def _render_rule_headers(rule_names: tuple[tuple[str, str], ...], use_costs: bool) -> list[Html]:
    """Render each of `rule_names` after a swatch of the line that shows that rule."""
    threshold_swatches = (
        render_html(t'<path d="M0,-11V11" {render_stroke_attributes(color, 3, dash)}/>')
        for color, dash in ((FOREGROUND, "none"), (GREY, BEST_THRESHOLD_DASH))
    )
    color, dash = (ACCENT, MIN_RISK_DASH) if use_costs else (FOREGROUND, "none")
    swatches = *threshold_swatches, render_line_swatch(render_stroke_attributes(color, 4, dash))
    return [
        render_html(t"{render_icon(swatch)}{rule}<br> {space}")
        for swatch, (rule, space) in zip(swatches, rule_names, strict=True)
    ]


def describe_outcomes(thresholds: ThresholdModel) -> list[str]:
    """Return the summary table as sentences, for a caption."""
    rule_names = _get_rule_names(thresholds.state)
    return [
        f"{rule} {space}: {', '.join(f'{name.lower()} {text}' for name, text in column.items())}."
        for (rule, space), column in zip(rule_names, _format_outcomes(thresholds), strict=True)
    ]


def render_rule_table(thresholds: ThresholdModel) -> Html:
    """Render the rules of the summary table with the minimum-distance rule and the bounds."""
    state = thresholds.state
    model, problem = state.pair_model, state.decision_problem
    loss_name = get_loss_name(state).capitalize()
    user_loss, best_line_loss, best_plane_loss = (
        column[loss_name] for column in _format_pair_outcomes(thresholds)
    )
    min_distance_risk = expected_risk(model, problem.costs, minimum_distance_rule(model))
    # The rule's priors are cost × prior / `mean_cost`, so its error bounds scale to risk bounds.
    bounds, mean_cost = error_bounds(problem.min_risk_rule), float(model.priors @ problem.costs)
    chernoff, bhattacharyya = (
        _format_loss(state, mean_cost * bound, bool(model.priors.all()))
        for bound in (bounds.chernoff, bounds.bhattacharyya)
    )
    best_rule = "cheapest" if state.use_costs else "pair's best" if state.is_multiclass else "Bayes"
    reject_note = "" if state.reject_threshold is None else "; nothing is rejected"
    rows = [
        ("Your rule, on the line", user_loss, _render_loss_breakdown(thresholds)),
        ("The best rule on the line", best_line_loss, "uses only the position along it"),
        (
            "Minimum-distance rule, in the plane",
            _format_loss(state, min_distance_risk, True),
            f"chooses the nearer mean{reject_note}",
        ),
        (f"The {best_rule} rule, in the plane", best_plane_loss, "exact, and the least possible"),
        (
            "Chernoff bound, in the plane",
            chernoff,
            f"an upper bound, at s = {format_number(bounds.s)}{reject_note}",
        ),
        ("Bhattacharyya bound, in the plane", bhattacharyya, "the same bound, at s = ½"),
    ]
    cells = [[name, render_strong(loss), note] for name, loss, note in rows]
    return render_table(["Rule", loss_name, "Note"], cells, f"{loss_name}s and bounds")


def _render_loss_breakdown(thresholds: ThresholdModel) -> Html:
    """Render each class's part of the user's loss, and its excess over the best rule's."""
    state, outcome = thresholds.state, thresholds.outcome
    are_both_positive = bool(thresholds.crossings) and _can_misclassify_both(state)
    class_losses = (
        render_class_name(
            state.color_indices[index], _format_loss(state, risk, bool(risk) or are_both_positive)
        )
        for index, risk in zip(state.focused_pair, outcome.class_risks.tolist(), strict=True)
    )
    excess = outcome.risk - thresholds.best_outcome.risk
    # Two thresholds within the same rejected interval have the same loss.
    has_rejection = thresholds.decision_problem.rejected_intervals
    is_worse = excess > 1e-12 or (not thresholds.is_best and not has_rejection)
    excess_text = _format_loss(state, excess, is_worse)
    return render_html(t"{join_html(class_losses, ' + ')}; {excess_text} is reducible")


def _format_outcomes(thresholds: ThresholdModel) -> list[dict[str, str]]:
    """Return a column for each of `_get_rule_names`, which maps a row's name to its text."""
    state, columns = thresholds.state, _format_pair_outcomes(thresholds)
    if is_multiclass_reject(state):
        has_boundary = len(state.model.active_indices) > 1
        columns[-1] = _format_outcome(state, evaluate_multiclass_reject(state), has_boundary)
    return columns


def _format_pair_outcomes(thresholds: ThresholdModel) -> list[dict[str, str]]:
    state, has_crossing = thresholds.state, bool(thresholds.projection.crossings)
    return [
        _format_outcome(state, thresholds.outcome, has_crossing),
        _format_outcome(state, thresholds.best_outcome, has_crossing),
        _format_outcome(state, state.best_outcome, not state.boundary.absence),
    ]


def _format_outcome(state: PlaygroundState, outcome: Outcome, has_boundary: bool) -> dict[str, str]:
    """`has_boundary` says whether the posteriors are ½ anywhere."""
    has_loss = bool(outcome.risk) or _can_misclassify_both(state)
    if state.reject_threshold is not None and not has_boundary:  # every case may be rejected
        has_loss = bool(outcome.risk)
    column = {get_loss_name(state).capitalize(): _format_loss(state, outcome.risk, has_loss)}
    if state.reject_threshold is not None:
        has_band = bool(outcome.rejected) or (has_boundary and state.reject_threshold > 0.5)
        column["Rejected"] = format_error(outcome.rejected, has_band)
    return column


def _format_loss(state: PlaygroundState, loss: float, is_positive: bool) -> str:
    """`is_positive` says whether the exact loss is above 0, since `loss` may have underflowed."""
    if not state.use_costs:
        return format_error(loss, is_positive)
    if not is_positive:
        return "0"
    return f"<\u00a0{MIN_PRINTED_RISK}" if loss < MIN_PRINTED_RISK else format_number(loss)


def _can_misclassify_both(state: PlaygroundState) -> bool:
    """Return whether both priors are positive, and the reject threshold is below 1."""
    return bool(state.pair_model.priors.all()) and state.reject_threshold != 1
