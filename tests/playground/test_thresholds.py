"""The thresholds and their outcomes, with costs and rejection, against SciPy's quadrature."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.stats import norm

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import OptimizeThresholds, ShiftThreshold
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.views.projection_charts import build_overlap_chart
from tests.support.charts import measure_chart_areas, parse_number_label
from tests.support.playground import (
    apply_actions,
    create_preset_state,
    extract_text,
    get_rendered_text,
    parse_state,
    render_state,
)

CORRELATED_QUERY = "m1=-1,0&m2=1,0&s1=1,0.9,1&cov=shared&p1=0.3"
NESTED_QUERY = "m1=0,0&m2=0.5,0&s2=2,0,2"  # the curves cross twice, unless p1 × cost is too small
CLASS_QUERIES = [
    CORRELATED_QUERY,
    "m1=1,0&m2=-1,0&shift=-2,0",
    "m1=-0.25,0&m2=0.25,0",
    "s2=0.3,0,0.4&shift=1.5,-2",
    "s1=0.1,0,0.75&s2=0.7,0,0.1",
    f"{NESTED_QUERY}&shift=-1,0.5",
    f"{NESTED_QUERY}&p1=0.3",
    f"{NESTED_QUERY}&p1=0.3&shift=-1,2",
    "m1=0,1&m2=0,-1&onto=x&p1=0.3",
    "m3=0,-2&p=1,2,3&pair=2,3&onto=fisher",
    "p1=0",
]
OPTION_QUERIES = [
    "",
    "costs=1&cost=4",
    "costs=1&cost=0.05",
    "reject=0.8",
    "reject=1",
    "costs=1&cost=20&reject=0.6",
    "costs=1&cost=0.5&reject=0.9",
]


def find_roots(function, low=-12, high=12):
    grid = np.linspace(low, high, 1601) + 1e-3
    (indices,) = np.diff(function(grid) > 0).nonzero()
    return [brentq(function, grid[index], grid[index + 1]) for index in indices]


def integrate_outcome(thresholds, positions=None):
    """Return the risk and the rejected fraction of `positions`, or of the pointwise best rule."""
    state, unit = thresholds.state, thresholds.projection.direction
    model, min_posterior = state.pair_model, state.reject_threshold or 0
    means = [gaussian.mean @ unit for gaussian in model.gaussians]
    sigmas = [np.sqrt(unit @ gaussian.cov @ unit) for gaussian in model.gaussians]
    costs = state.miss_cost if state.use_costs else 1, 1

    def compute_joint(x, index):
        z = (x - means[index]) / sigmas[index]
        return model.priors[index] * np.exp(-z * z / 2) / (sigmas[index] * np.sqrt(2 * np.pi))

    breakpoints = {-12, 12, *np.clip(positions or [], -12, 12)}
    for a, b in costs, (min_posterior, 1 - min_posterior), (1 - min_posterior, min_posterior):
        breakpoints.update(
            find_roots(lambda x, a=a, b=b: a * compute_joint(x, 0) - b * compute_joint(x, 1))
        )
    risk = rejected = 0
    for low, high in pairwise(np.unique(np.round(list(breakpoints), 10))):
        masses = np.array([quad(compute_joint, low, high, (index,))[0] for index in (0, 1)])
        if model.priors.all() and (
            min_posterior == 1 or masses.max() < min_posterior * masses.sum()
        ):
            rejected += masses.sum()
        elif positions:
            # The wider class is chosen outside two thresholds, and the nearer mean beside one.
            left = np.argmax(sigmas) if len(positions) == 2 else np.argmin(means)
            chosen = (left + sum(t < (low + high) / 2 for t in positions)) % 2
            risk += (costs * masses)[1 - chosen]
        else:
            risk += (costs * masses).min()
    return risk, rejected


@pytest.mark.parametrize("options", OPTION_QUERIES)
@pytest.mark.parametrize("query", CLASS_QUERIES)
def test_threshold_outcomes_and_chart_areas_match_quadrature(query, options):
    thresholds = ThresholdModel(parse_state(f"{query}&{options}"))
    expected = integrate_outcome(thresholds, thresholds.positions)
    expected_best = integrate_outcome(thresholds)
    assert (thresholds.outcome.risk, thresholds.outcome.rejected) == pytest.approx(
        expected, abs=1e-7
    )
    assert (thresholds.best_outcome.risk, thresholds.best_outcome.rejected) == pytest.approx(
        expected_best, abs=1e-7
    )

    chart = build_overlap_chart(thresholds)
    first, second, reducible = measure_chart_areas(chart, 3)
    tolerance = 2e-3 * max(thresholds.decision_problem.costs)  # the chart omits the tails
    assert [first + second, reducible] == pytest.approx(
        [expected[0], expected[0] - expected_best[0]], abs=tolerance
    )

    optimized = ThresholdModel(apply_action(thresholds.state, OptimizeThresholds()))
    assert optimized.is_best
    assert integrate_outcome(optimized, optimized.positions) == pytest.approx(
        expected_best, abs=1e-6
    )
    assert re.search(
        "; 0(.00 %)? is reducible",
        get_rendered_text(replace(optimized.state, tab="errors"), "details"),
    )


@pytest.mark.parametrize("options", OPTION_QUERIES)
def test_best_outcome_in_plane_matches_quadrature(options):
    # Isotropic classes with one mean: r² is sufficient, and exponential with mean 2σ².
    state = parse_state(f"m1=0,0&m2=0,0&s2=4,0,4&p1=0.6&{options}")
    costs = np.array([state.miss_cost if state.use_costs else 1, 1])
    reject_threshold = state.reject_threshold or 0

    def compute_losses(squared_radius, index):
        joint = np.array([0.6, 0.4]) * np.exp(-squared_radius / np.array([2, 8])) / [2, 8]
        is_rejected = reject_threshold == 1 or joint.max() < reject_threshold * joint.sum()
        return ((0, joint.sum()) if is_rejected else ((costs * joint).min(), 0))[index]

    odds = [1 / costs[0]]
    if 0 < reject_threshold < 1:
        odds += reject_threshold / (1 - reject_threshold), (1 - reject_threshold) / reject_threshold
    breakpoints = [max(0, 8 / 3 * np.log(6 / value)) for value in odds]
    expected = [quad(compute_losses, 0, 300, (index,), points=breakpoints)[0] for index in (0, 1)]
    outcome = state.best_outcome
    assert [outcome.risk, outcome.rejected] == pytest.approx(expected, abs=1e-8)


def parse_summary_table(state):
    markup = render_state(state).slots["panel-bottom"]
    rows = re.findall("<tr>(.*?)</tr>", markup)
    return [[extract_text(cell) for cell in re.findall("<t[hd].*?</t[hd]>", row)] for row in rows]


def test_render_summary_table_matches_quadrature_with_costs():
    state = parse_state(f"{CORRELATED_QUERY}&tab=errors&costs=1&cost=3&shift=2,0")
    distance = 2 / np.sqrt(1 - 0.9**2)  # Mahalanobis
    offset = np.log(0.9 / 0.7) / distance
    in_plane = 0.9 * norm.sf(distance / 2 + offset) + 0.7 * norm.cdf(offset - distance / 2)
    expected = integrate_outcome(ThresholdModel(state), [np.log(3 / 7) / 2 + 2])[0]
    assert parse_summary_table(state) == [
        ["Rule", "Yours on the line", "Best on the line", "Best in the plane"],
        [
            "Risk",
            f"{expected:.3g}",
            f"{integrate_outcome(ThresholdModel(state))[0]:.3g}",
            f"{in_plane:.3g}",
        ],
    ]
    assert get_rendered_text(state, "bayes-error").startswith("Bayes error in the plane")
    assert "In the plane, the cheapest rule" in get_rendered_text(state, "details")


@pytest.mark.parametrize(
    ("query", "error", "rejected"),
    [
        ("m1=-1,0&reject=0.9", "1.79 %", "52.14 %"),
        ("m1=-1,0&reject=1", "0.00 %", "100.00 %"),
        ("m1=-1,0&reject=0.5&shift=0,0", "15.87 %", "0.00 %"),
        ("m1=-99,0&m2=99,0&reject=0.9", "< 0.01 %", "< 0.01 %"),
        ("m1=0,0&m2=0,0&p1=0.9&reject=0.9", "10.00 %", "0.00 %"),
        ("m1=0,0&m2=0,0&p1=0.8&reject=0.9", "0.00 %", "100.00 %"),
        ("p1=0&reject=1", "0.00 %", "0.00 %"),
    ],
)
def test_render_summary_table_with_rejection(query, error, rejected):
    rows = parse_summary_table(parse_state(f"{query}&tab=errors"))[1:]
    assert rows == [["Error", *[error] * 3], ["Rejected", *[rejected] * 3]]


@pytest.mark.parametrize("options", OPTION_QUERIES)
def test_positions_are_shifted_from_equal_cost_crossing(options):
    assert ThresholdModel(parse_state(f"{CORRELATED_QUERY}&{options}")).positions == pytest.approx(
        [np.log(3 / 7) / 2 + 0.6]
    )
    assert (
        ThresholdModel(parse_state(f"{NESTED_QUERY}&{options}")).positions
        == ThresholdModel(parse_state(NESTED_QUERY)).positions
    )


@pytest.mark.parametrize("second_mean", [0.5, -0.5])
def test_default_shifts_predict_one_class_if_only_costs_create_crossings(second_mean):
    thresholds = ThresholdModel(parse_state(f"m1=0,0&m2={second_mean},0&s2=2,0,2&p1=0.3&costs=1"))
    assert (len(thresholds.crossings), thresholds.outcome.risk) == (2, pytest.approx(0.3 * 4))
    widened = ThresholdModel(apply_action(thresholds.state, ShiftThreshold(1, 2.0)))
    assert widened.positions == pytest.approx([thresholds.positions[0], -second_mean + 2])


@pytest.mark.parametrize("query", ["m1=-0.5,0&m2=0.5,0", f"{NESTED_QUERY}&p1=0.3", NESTED_QUERY])
@pytest.mark.parametrize("cost", [0.01, 0.3, 100])
def test_compute_slider_limits_include_best_position_and_set_shift_snaps_to_it(query, cost):
    state = apply_action(
        parse_state(f"{query}&tab=errors&costs=1&cost={cost}"), OptimizeThresholds()
    )
    thresholds = ThresholdModel(state)
    pattern = r'"type":"shift_threshold"[^>]* min="(.*?)" max="(.*?)" step=".*?" value="(.*?)"'
    sliders = np.array(re.findall(pattern, render_state(state).slots["panel-bottom"]), float)
    assert len(sliders) == len(thresholds.positions)
    for index, (low, high, value) in enumerate(sliders):
        assert low < min(0, value) <= max(0, value) < high
        assert ThresholdModel(
            apply_action(state, ShiftThreshold(index, value + 0.05, snap=True))
        ).is_best


def test_set_best_positions_with_nearly_identical_classes():
    state = apply_action(parse_state("m1=0,0&m2=1e-8,0&p1=0.3&costs=1"), OptimizeThresholds())
    assert ThresholdModel(state).outcome.risk == pytest.approx(0.7)


def test_format_position_resolves_crossings_of_distant_narrow_class():
    thresholds = ThresholdModel(parse_state("m1=-100,0&m2=100,0&s1=1e-4,0,1e-4&s2=1e4,0,1e4"))
    half_width = 0.01 * np.sqrt(2 * np.log(1e4) + 4)
    rendered = sorted(
        parse_number_label(thresholds.format_position(t)) for t in thresholds.crossings
    )
    assert rendered == pytest.approx([-100 - half_width, -100 + half_width], abs=1e-3)


def test_positions_follow_plot_orientation_and_stored_shift_direction():
    state = parse_state("m1=1,0&m2=-1,0&p1=0.2&tab=errors")
    thresholds = ThresholdModel(state)
    assert thresholds.crossings == pytest.approx([np.log(2)])
    assert thresholds.crossings == pytest.approx([state.boundary.crossings[0].point[0]])
    assert thresholds.positions == pytest.approx([np.log(2) - 0.6])  # the default is toward class 2
    assert ThresholdModel(apply_action(state, ShiftThreshold(0, 1.0))).positions == pytest.approx(
        [np.log(2) + 1]
    )


@pytest.mark.parametrize(("index", "shift"), [(0, 3.0), (1, -3.0)])
def test_set_shift_stops_at_other_threshold(index, shift):
    state = apply_action(
        replace(create_preset_state("Parallel lines"), tab="errors"), ShiftThreshold(1 - index, 0.0)
    )
    actions = ShiftThreshold(1 - index, -shift / 3), ShiftThreshold(index, shift)
    left, right = ThresholdModel(apply_actions(state, *actions)).positions
    assert left == pytest.approx(right)
    left, right = ThresholdModel(replace(state, threshold_shifts=(3, -3))).positions
    assert left <= right
