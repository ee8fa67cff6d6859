import re

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetProjection
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.thresholds import ThresholdModel
from bayes_ui.playground.views.projection_charts import (
    build_overlap_chart,
    build_posterior_chart,
    describe_crossings,
)
from tests.support.charts import measure_chart_areas, parse_chart_lines
from tests.support.playground import STATES_BY_NAME, get_rendered_text, parse_state


def test_build_posterior_chart_matches_sigmoid():
    thresholds = ThresholdModel(parse_state("onto=x&p1=0.2&shift=0.5,0"))
    (x, first), (_, second), (crossing, _), (threshold, _) = parse_chart_lines(
        build_posterior_chart(thresholds)
    )
    assert first == pytest.approx(1 / (1 + 4 * np.exp(2 * x)), abs=1e-3)
    assert first + second == pytest.approx(1, abs=1e-3)
    assert [crossing[0], threshold[0]] == pytest.approx([-np.log(2), 0.5 - np.log(2)], abs=1e-3)


@pytest.mark.parametrize("offset", [3, 10, 30, 100])
def test_build_posterior_chart_resolves_steep_posterior(offset):
    thresholds = ThresholdModel(parse_state(f"m1={-offset},0&m2={offset},0"))
    x, drawn = parse_chart_lines(build_posterior_chart(thresholds))[0]
    grid = np.linspace(-offset, offset, 200)
    assert np.interp(grid, x, drawn) == pytest.approx(expit(-2 * offset * grid), abs=0.01)


def test_build_overlap_chart_areas_match_table():
    state, half_distance = PlaygroundState(threshold_shifts=(1, 0), tab="errors"), np.sqrt(2)
    chart = build_overlap_chart(ThresholdModel(state))
    first, second, reducible = measure_chart_areas(chart, 3)
    total = (norm.cdf(-half_distance - 1) + norm.cdf(1 - half_distance)) / 2
    assert [first, second] == pytest.approx(
        norm.cdf([-half_distance - 1, 1 - half_distance]) / 2, abs=2e-4
    )
    assert reducible == pytest.approx(total - norm.cdf(-half_distance), abs=2e-4)
    assert f"Error{100 * total:.2f} %" in get_rendered_text(state, "panel-bottom")
    assert "the posterior is a sigmoid." in get_rendered_text(state, "details")
    along_x = get_rendered_text(apply_action(state, SetProjection("x")), "details")
    assert re.search(r"best rule on the line15\.87 %.*The Bayes rule, in the plane7\.86 %", along_x)


@pytest.mark.parametrize("name", STATES_BY_NAME)
def test_describe_crossings_matches_drawn_crossings(name):
    thresholds = ThresholdModel(STATES_BY_NAME[name])
    chart = build_overlap_chart(thresholds)
    described = re.findall(
        r"−?\d[\d.]*(?:×10\S+)?", describe_crossings(thresholds).partition(", at ")[2]
    )
    assert len(described) == chart.render("").count('stroke-dasharray="3 3"')


@pytest.mark.parametrize(
    ("query", "is_identical"),
    [
        ("m1=0,0&m2=0,0", True),
        ("m1=0,1&m2=0,-1&onto=x", True),
        ("m1=0,0&m2=0,0&p1=0.6", False),
        ("p1=0", False),
    ],
)
def test_describe_crossings_distinguishes_identical_curves(query, is_identical):
    sentence = describe_crossings(ThresholdModel(parse_state(query)))
    assert ("are the same" in sentence, "never cross" in sentence) == (
        is_identical,
        not is_identical,
    )
