"""Unequal costs: the minimum-risk boundary, the cost's control, and the ROC curve."""

import math
from functools import lru_cache

from bayes_core import decision_boundary, decision_regions, roc_curve
from bayes_core.analysis.error import (
    compute_miss_rates,
    compute_roc_thresholds,
    create_min_risk_rule,
    roc_area,
)
from bayes_core.arrays import Array
from bayes_core.text import format_list
from bayes_ui.markup.controls import render_slider
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import format_number, format_percent, format_subscript
from bayes_ui.markup.html import Html
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.playground.actions import SetMissCost
from bayes_ui.playground.class_parameters import ClassParameters
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.views.field_controls import render_slider_field
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.playground.views.reject_option import get_class_costs, is_multiclass_reject
from bayes_ui.plotting.chart import Axis, Chart
from bayes_ui.plotting.svg import create_outline_marker
from bayes_ui.plotting.theme import ACCENT, CIRCLE, DIAMOND, GREY

MIN_RISK_DASH = "9 5"
_EQUAL_COSTS_MARKER = create_outline_marker(CIRCLE, 8)
_UNEQUAL_COSTS_MARKER = create_outline_marker(DIAMOND, 5, ACCENT, ACCENT)


def add_min_risk_boundary(builder: PlotBuilder) -> None:
    """Add the borders of the summary table's last rule: for the focused pair, or all classes."""
    state, limits = builder.state, builder.plot.limits
    if is_multiclass_reject(state):
        rule = create_min_risk_rule(state.model, get_class_costs(state))
        curves = decision_regions(rule, *limits).border_curves
    else:
        curves = decision_boundary(state.decision_problem.min_risk_rule).curves(*limits)
    builder.add_curves(
        curves, "min-risk", "With costs", stroke=ACCENT, width=3.5, dash=MIN_RISK_DASH
    )


def render_cost_control(thresholds: ThresholdModel) -> Html:
    state = thresholds.state
    first, second = shorten_names(list(map(state.get_class_name, state.focused_pair)), 14)
    label = f"Cost of missing {first}"
    slider = render_slider(
        SetMissCost(),
        math.log10(state.miss_cost),
        (-2, 2),
        0.1,
        aria_label=f"{label}, slider",
        aria_valuetext=format_number(state.miss_cost),
    )
    note = f"Missing {second} costs 1."
    if positions := thresholds.format_visible_crossings():
        noun = "thresholds" if len(positions) > 1 else "threshold"
        note += f" Best {noun}: {format_list(positions)}."
    return render_slider_field(state, label, "cost", label, slider) + render_paragraph(note)


def describe_roc_curve(state: PlaygroundState) -> str:
    i, j = (format_subscript(index + 1) for index in state.focused_pair)
    first, second = map(state.get_class_name, state.focused_pair)
    rule = state.decision_problem.min_risk_rule
    # A Gaussian has mass on both sides of any boundary, so a rate of 0 or 1 there is underflow.
    min_rate = 0 if decision_boundary(rule).absence else 1e-9
    rates = compute_miss_rates(state.pair_model, rule).clip(min_rate, 1 - min_rate)
    false_negative_rate, false_positive_rate = rates
    if state.use_costs:
        decision = f"cheapest rule chooses {first} where {format_number(state.miss_cost)} ×"
    else:
        decision = f"Bayes rule chooses {first} where"
    condition = "" if state.reject_threshold is None else ", with nothing rejected"
    area = _compute_roc(state.classes, state.focused_pair)[1]
    return (
        f"In the plane{condition}, the {decision} p{i}f{i} ≥ p{j}f{j}. "
        f"It does so for {format_percent(1 - false_negative_rate)} of {first} and "
        f"{format_percent(false_positive_rate)} of {second}. The area under the curve is "
        f"{'over 0.9999' if area > 0.9999 else f'{area:.4f}'}."
    )


def build_roc_chart(state: PlaygroundState) -> Chart:
    scale = -0.03, 1.03, {rate: format_percent(rate, 0) for rate in (0, 0.25, 0.5, 0.75, 1)}
    chart = Chart(Axis("False positive rate", *scale), Axis("True positive rate", *scale), 14)
    curve = _compute_roc(state.classes, state.focused_pair)[0]
    chart.add_line([0, 1], [0, 1], "Guessing", GREY, "3 3", width=1.5)
    chart.add_line(curve[:, 0], curve[:, 1], "ROC curve in the plane", width=2.5)
    rules = [(state.pair_model, "Equal costs", _EQUAL_COSTS_MARKER)]
    if state.use_costs:
        rules.append((state.decision_problem.min_risk_rule, "These costs", _UNEQUAL_COSTS_MARKER))
    for rule, label, marker in rules:
        false_negative_rate, false_positive_rate = compute_miss_rates(state.pair_model, rule)
        chart.add_marker(false_positive_rate, 1 - false_negative_rate, marker, label)
    return chart


@lru_cache(maxsize=256)  # the curve does not depend on the cost
def _compute_roc(classes: ClassParameters, pair: tuple[int, int]) -> tuple[Array, float]:
    """Return the ROC curve and the area under it."""
    model = classes.model.subset(pair)
    return roc_curve(model, compute_roc_thresholds(model)), roc_area(model)
