import re

import numpy as np
import pytest

from bayes_core.model.fitting import COVARIANCES
from bayes_ui.playground.views.learning_curve import compute_learning_curve, describe_best_models
from tests.support.playground import STATES_BY_NAME, get_rendered_text, parse_state, render_state


def test_compute_learning_curve_favors_simpler_model_at_small_sample_size():
    first, *_, last = compute_learning_curve(STATES_BY_NAME["Ellipse"])
    assert first["shared"].mean() < first["full"].mean()
    assert last["full"].mean() < last["shared"].mean()
    assert last["full"].mean() == pytest.approx(0.0331610, abs=5e-5)


def test_render_learning_curve_is_incremental_and_keeps_scores():
    state = parse_state("tab=samples&curve=1&present=1&n=50")
    results = [render_state(state, max_step_count=count) for count in (0, 8, 9)]
    assert [result.is_incomplete for result in results] == [True, True, False]
    assert "120 training sets" in get_rendered_text(state, "learning-curve")
    assert "n = 50" in results[-1].slots["learning-curve"]
    assert results[0].slots["panel-bottom"].count("data-model") == 4


@pytest.mark.parametrize(
    ("means", "noise", "expected"),
    [
        ((0.20, 0.15, 0.25), 0.01, "LDA leads"),
        ((0.193, 0.159, 0.5), 0.1, "the lead is too close to call between Naive Bayes and LDA"),
        ((0.193, 0.159, 0.2), 0.1, "the lead is too close to call"),
        ((0.078663, 0.078661, 0.09), 0, "Naive Bayes and LDA are level in the lead"),
        ((0.078663, 0.078661, 0.078665), 0, "all the models are level"),
    ],
)
def test_describe_best_models(means, noise, expected):
    deviations = noise * np.array([[1, -1] * 20, [-1, 1] * 20, [1, -1] * 20])
    errors = dict(zip(COVARIANCES, np.c_[list(means)] + deviations, strict=True))
    assert describe_best_models(errors) == expected


def test_describe_learning_curve_names_no_best_model_by_default():
    text = get_rendered_text(parse_state("tab=samples&curve=1"), "learning-curve")
    assert re.search("With 3 .* too close to call.*; with 10,000, all the models are level", text)
