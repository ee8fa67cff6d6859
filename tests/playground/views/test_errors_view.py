from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetProjection, ShiftThreshold
from bayes_ui.playground.thresholds import ThresholdModel
from tests.support.playground import (
    apply_actions,
    create_preset_state,
    get_rendered_text,
    parse_state,
)


def test_errors_view_matches_closed_form_bounds_and_risks():
    details = get_rendered_text(parse_state("m1=-1,0&tab=errors"), "details")
    assert f"Bhattacharyya bound, in the plane{50 * np.exp(-0.5):.2f} %" in details
    assert "Minimum-distance rule, in the plane15.87 %" in details
    assert f"area under the curve is {norm.cdf(np.sqrt(2)):.4f}" in details
    state = parse_state("m1=-1,0&tab=errors&costs=1&cost=3")
    details = get_rendered_text(state, "details")
    assert f"Bhattacharyya bound, in the plane{np.sqrt(1.5 * 0.5) * np.exp(-0.5):.3f}" in details
    assert f"Minimum-distance rule, in the plane{2 * norm.cdf(-1):.3f}" in details
    assert f"Best threshold: {np.log(3) / 2:.3f}" in get_rendered_text(state, "panel-bottom")


def test_errors_view_marks_only_threshold_outside_chart():
    state = apply_actions(
        replace(create_preset_state("Ellipse"), tab="errors"),
        SetProjection("x"),
        ShiftThreshold(1, -3.0),
    )
    assert ThresholdModel(state).positions[1] == pytest.approx(1.94, abs=0.01)
    assert "off the chart" not in get_rendered_text(state)
    assert "Right threshold (off the chart)" in get_rendered_text(
        apply_action(state, ShiftThreshold(1, 3.0)), "panel-bottom"
    )
