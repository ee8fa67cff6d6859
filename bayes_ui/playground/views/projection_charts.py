"""The charts of the focused pair projected onto a line, and their descriptions."""

from itertools import chain

import numpy as np

from bayes_core.analysis.projection import compute_1d_boundary
from bayes_core.arrays import Array
from bayes_core.geometry.cases import Absence
from bayes_core.text import format_list
from bayes_ui.markup.formatting import format_number, format_subscript
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import ROUNDING_ERROR, ThresholdModel
from bayes_ui.plotting.chart import Axis, Chart, Hatch
from bayes_ui.plotting.theme import FOREGROUND, GREY, get_class_color, get_class_dash

BEST_THRESHOLD_DASH = "3 3"
_CLASS_HATCHES: tuple[Hatch, Hatch] = "/", "\\"


def build_overlap_chart(thresholds: ThresholdModel) -> Chart:
    """Chart both weighted densities. The two classes' hatched areas add up to the user's loss."""
    state, problem, x = thresholds.state, thresholds.decision_problem, _build_grid(thresholds)
    densities = np.exp(problem.model.compute_log_joint(x[:, None])) * problem.costs
    decisions = problem.predict_decisions(x, thresholds.positions, thresholds.left_class_index)
    # Column i is class i's density where the other class is predicted, and 0 elsewhere.
    class_losses = np.where(decisions[:, None] == [1, 0], densities, 0)
    total_loss = class_losses.sum(axis=1)
    chart = _create_chart(thresholds, Axis.from_zero(get_density_title(state), densities.max()))
    titles = shorten_names(list(map(state.get_class_title, state.focused_pair)), 14)
    colors = [get_class_color(state.color_indices[index]) for index in state.focused_pair]
    for loss, title, color, hatch in zip(
        class_losses.T, titles, colors, _CLASS_HATCHES, strict=True
    ):
        chart.add_area(x, 0, loss, f"{title} misclassified", color, hatch)
    min_loss = np.minimum(densities.min(axis=1), total_loss)
    chart.add_area(x, min_loss, total_loss, f"Reducible {get_loss_name(state)}", FOREGROUND, "x")
    for pair_index, color in enumerate(colors):
        chart.add_line(x, densities[:, pair_index], "", color, get_class_dash(pair_index))
    _add_threshold_lines(chart, thresholds)
    return chart


def get_density_title(state: PlaygroundState) -> str:
    return "Cost × prior × density" if state.use_costs else "Prior × density"


def get_loss_name(state: PlaygroundState) -> str:
    return "risk" if state.use_costs else "error"


def build_posterior_chart(thresholds: ThresholdModel) -> Chart:
    state, x = thresholds.state, _build_grid(thresholds)
    posteriors = thresholds.projection.model.posterior(x[:, None])
    tick_labels = {tick: format_number(tick) for tick in (0, 0.25, 0.5, 0.75, 1)}
    chart = _create_chart(thresholds, Axis("Posterior", -0.02, 1.02, tick_labels))
    for pair_index, class_index in enumerate(state.focused_pair):
        label = f"P(C{format_subscript(class_index + 1)} | position)"
        color = get_class_color(state.color_indices[class_index])
        chart.add_line(x, posteriors[:, pair_index], label, color, get_class_dash(pair_index))
    _add_threshold_lines(chart, thresholds)
    return chart


def describe_crossings(thresholds: ThresholdModel) -> str:
    if not thresholds.crossings:
        state, rule = thresholds.state, thresholds.decision_problem.min_risk_rule
        if compute_1d_boundary(rule).absence is Absence.IDENTICAL:
            return "On this line the two curves are the same, so every rule is equally good."
        winner = state.get_class_name(state.focused_pair[thresholds.left_class_index])
        return f"On this line the curves never cross, so no rule beats always choosing {winner}."
    if not (positions := thresholds.format_visible_crossings()):
        return "The curves cross only off the chart, where almost no case falls."
    return (
        "On this line the best rule changes class where the curves cross, "
        f"at {format_list(positions)} (dotted)."
    )


def describe_posterior(thresholds: ThresholdModel) -> str:
    boundary = thresholds.projection.boundary
    if boundary.absence is Absence.ZERO_PRIOR:
        return "A prior of 0 stays 0, whatever is measured."
    if not boundary.is_straight:
        return (
            "The variances on this line differ, so the log-odds are quadratic, and the posterior "
            "is not a sigmoid."
        )
    if not thresholds.crossings:
        return "Both classes look the same on this line, so the posterior stays at the prior."
    return (
        "The variances on this line are equal, so the log-odds are linear, and the posterior is a "
        "sigmoid."
    )


def _build_grid(thresholds: ThresholdModel) -> Array:
    """Return x values that are dense at each class, each discontinuity and each steep posterior."""
    (low, high), projection = thresholds.chart_limits, thresholds.projection
    class_grids = [
        gaussian.mean[0] + gaussian.sigma[0] * np.linspace(-4.5, 4.5, 55)
        for gaussian in projection.model.gaussians
    ]
    signed_widths = np.array([-1, 1]) * (high - low)
    rejection_edges = chain(*thresholds.decision_problem.rejected_intervals)
    discontinuities = [*thresholds.crossings, *thresholds.positions, *rejection_edges]
    edge_offset = max(1e-9 * (high - low), ROUNDING_ERROR * abs(high))
    edge_grid = np.add.outer(discontinuities, [-edge_offset, edge_offset]).ravel()
    crossing_offsets = np.outer(signed_widths, np.geomspace(1e-4, 0.1, 16))
    crossing_grid = np.add.outer(projection.crossings, crossing_offsets).ravel()
    x = np.concatenate([np.linspace(low, high, 30), *class_grids, edge_grid, crossing_grid])
    return np.unique(x.clip(low, high))


def _create_chart(thresholds: ThresholdModel, y_axis: Axis) -> Chart:
    x_title = f"Position along {thresholds.direction_name}"
    chart = Chart(Axis(x_title, *thresholds.chart_limits), y_axis, 14)
    chart.shade_intervals(thresholds.decision_problem.rejected_intervals, "Rejected")
    return chart


def _add_threshold_lines(chart: Chart, thresholds: ThresholdModel) -> None:
    for crossing in thresholds.crossings:
        chart.add_vertical_line(crossing, GREY, BEST_THRESHOLD_DASH)
    for position in thresholds.positions:
        chart.add_vertical_line(position)
