import re

import numpy as np
import pytest
from scipy.stats import norm

from bayes_core import BayesClassifier, Gaussian, belief_steps
from bayes_ui.penguins.actions import MoveMeasurementEarlier
from bayes_ui.penguins.views.belief_steps import BeliefStepView
from tests.support.charts import parse_chart_lines, parse_chart_paths
from tests.support.penguins import PenguinsDriver


def test_render_belief_steps_matches_reference_in_either_order():
    driver = PenguinsDriver()
    assert re.search(r"^▲ Chinstrap.* 0\.33 %.* 99\.55 %.* 0\.12 %", driver.get_text("posterior"))
    assert re.search(r"Step 1: Flipper.* 51\.30 %.* 48\.65 %.* 0\.05 %", driver.get_text("details"))
    driver.dispatch(MoveMeasurementEarlier("bill_length"))
    assert re.search(
        r"Step 1: Bill.*Step 2.* 0\.33 %.* 99\.55 %.* 0\.12 %", driver.get_text("details")
    )
    assert driver.url_query == "bird=bill_length:48,flipper_length:193"


def build_last_step_chart(gaussians, observation):
    model = BayesClassifier(gaussians, labels=["a", "b"])
    step = belief_steps(model, np.array(observation), list(range(len(observation))))[-1]
    return BeliefStepView(step, model, "x", "x", observation[-1], "").build_chart()


@pytest.mark.parametrize(("mean", "sigma"), [(190, 6), (0, 1e-9), (-3e20, 1e19), (1.7e9, 2)])
def test_build_chart_matches_normal_density_in_any_units(mean, sigma):
    gaussians = [Gaussian([mean + offset * sigma], [[sigma**2]]) for offset in (0, 1)]
    x, y = parse_chart_lines(build_last_step_chart(gaussians, [mean]))[0]
    assert y * sigma == pytest.approx(norm.pdf((x - mean) / sigma), abs=2e-3)


def test_build_chart_is_finite_when_curve_rounds_to_one_value():
    gaussians = [Gaussian([mean, mean], [[1, 0.5], [0.5, 1]]) for mean in (0, 1)]
    curves = parse_chart_paths(build_last_step_chart(gaussians, [1e30, 5e29]))
    assert np.isfinite(np.vstack(curves)).all()
