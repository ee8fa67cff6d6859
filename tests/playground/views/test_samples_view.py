import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bayes_core import class_errors, fit, fit_logistic, log_odds
from bayes_ui.playground.actions import SetRepeatedModel, ToggleModel, ToggleOption
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.url_keys import serialize_url_query
from tests.support.playground import (
    apply_actions,
    create_preset_state,
    export_svg,
    extract_text,
    get_rendered_text,
    parse_state,
    render_state,
)


def list_drawn_models(state):
    """Return the fitted boundaries on screen, which must be those of the download."""
    on_screen, downloaded = (
        re.findall(r'data-layer="fitted-(\w+)"', svg)
        for svg in (render_state(state).slots["plot"], export_svg(state, "plane"))
    )
    assert on_screen == downloaded
    return on_screen


def test_score_table_has_errors_of_fits_to_all_classes():
    state = parse_state("tab=samples&m3=0,-1&s3=2,0.5,1&p=1,2,3&moved=3,1,4,4")
    (X, y), model = TrainingSample(state).rows, state.model
    fits = {"naive": fit(X, y, "diagonal"), "shared": fit(X, y, "shared"), "full": fit(X, y)}
    panel = render_state(state).slots["panel-bottom"]
    for keyword, fitted in (fits | {"logistic": fit_logistic(X, y)}).items():
        row = re.search(f'data-model="{keyword}".*?</tr>', panel)[0]
        cell = re.search('data-score="true">(.*?)</td>', row)[1]
        expected = class_errors(model, fitted.with_priors(model.priors)).sum()
        assert extract_text(cell) == f"{100 * expected:.2f} %"
    bayes_error = re.search(r"[\d.]+ %", get_rendered_text(state, "bayes-error"))[0]
    assert f"the true boundary{bayes_error}" in extract_text(panel)


def test_toggle_model_shows_and_hides_boundary():
    state = parse_state("tab=samples")
    assert list_drawn_models(state) == ["diagonal", "shared", "full"]
    state = apply_actions(state, *map(ToggleModel, ["logistic", "diagonal", "full"]))
    assert list_drawn_models(state) == ["shared", "logistic"]
    assert serialize_url_query(state)["models"] == "shared,logistic"
    state = apply_actions(state, ToggleModel("shared"), ToggleModel("logistic"))
    assert state == parse_state("tab=samples&models=none")
    assert list_drawn_models(apply_actions(state, SetRepeatedModel("logistic"))) == ["logistic"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("", "full"), ("fit=logistic", "logistic"), ("models=logistic,shared", "shared")],
)
def test_three_classes_show_regions_of_one_model(query, expected):
    state = parse_state(f"tab=samples&m3=0,-2&{query}")
    assert list_drawn_models(state) == [expected]
    assert render_state(state).slots["plot"].count('data-layer="region-') == 3
    assert list_drawn_models(apply_actions(state, ToggleModel("diagonal"))) == ["diagonal"]
    assert list_drawn_models(apply_actions(state, ToggleModel(expected))) == []


@pytest.mark.parametrize(
    ("query", "phrase", "is_present"),
    [
        ("m2=9,0", "linearly separable", True),
        ("m2=9,0&curve=1&present=1", "linearly separable", True),
        ("m2=9,0&moved=2,1,-1,2", "linearly separable", False),
        ("", "from one training set", True),
        ("present=1", "from one training set", False),
        ("p1=0&many=1", "Only class 2 has a prior above 0", True),
        ("p1=1&many=1", "Thin lines", False),
        ("many=1&fit=logistic", "Logistic on 19 more", True),
        ("many=1&fit=logistic&n=10000", "Logistic on 3 more", True),
        ("n=3&moved=1,1,0,0,1,2,1,1,1,3,2,2", "No fit for QDA", True),
    ],
)
def test_notes_describe_sample(query, phrase, is_present):
    panel = render_state(parse_state(f"tab=samples&{query}"), (), 0).slots["panel-bottom"]
    assert (phrase in panel) == is_present


def test_notes_name_fit_without_boundary():
    state = replace(create_preset_state("One class wins"), tab="samples", sample_size=10_000)
    assert "The QDA fit has no boundary" in get_rendered_text(state, "panel-bottom")
    assert "fitted-full" not in render_state(state).slots["plot"]


def test_render_estimates_match_numpy():
    state = parse_state("tab=samples&m3=0,-2&s3=1,0.5,2&seed=3")
    points, details = TrainingSample(state).points[2], get_rendered_text(state, "details")
    for values in (points.mean(axis=0), np.cov(points.T, ddof=0).ravel()):
        assert " ".join(f"{v:.4g}" for v in values).replace("-", "−") in details


def test_render_linear_equations_gives_log_odds_of_focused_pair():
    state = parse_state("tab=samples&m3=0,-1&p=1,2,3&pair=2,3&models=logistic")
    X, y = TrainingSample(state).rows
    text = get_rendered_text(state, "panel-bottom").replace("−", "-").replace(" ", "")
    for name, fitted in ("LDA", fit(X, y, "shared")), ("Logistic", fit_logistic(X, y)):
        q = log_odds(fitted.with_priors([1, 2, 3]).subset([1, 2]))
        assert f"{name}{q.b[0]:.4g}x{q.b[1]:+.4g}y{q.c:+.4g}" in text


def test_render_linear_equations_locates_line_of_distant_classes():
    state = parse_state("tab=samples&m1=999990,-130.1&m2=999992,-129&models=logistic")
    (X, y), origin = TrainingSample(state).rows, (999990, -130.1)
    text = get_rendered_text(state, "panel-bottom").replace("−", "-").replace(" ", "")
    assert "measuringxandyfromm1=(999990,-130.1)" in text
    for name, fit_model in ("LDA", partial(fit, covariance="shared")), ("Logistic", fit_logistic):
        q = log_odds(fit_model(X - origin, y))
        coefficients = re.search(rf"{name}(-?[\d.]+)x([-+][\d.]+)y([-+][\d.]+)", text).groups()
        assert list(map(float, coefficients)) == pytest.approx([*q.b, q.c], rel=1e-3)


@pytest.mark.parametrize(
    ("query", "expected"), [("", "QDA"), ("models=shared,logistic", "LDA"), ("models=none", "QDA")]
)
def test_repeated_fits_start_with_drawn_model(query, expected):
    state = apply_actions(parse_state(f"tab=samples&{query}"), ToggleOption("repeated_fits"))
    assert f"Thin lines: {expected} on" in get_rendered_text(state, "panel-bottom")


def test_drag_hint_is_omitted_over_sample_points():
    for tab, expected in ("errors", True), ("samples", False):
        handles = render_state(parse_state(f"tab={tab}")).handles
        assert any(handle.hint_side for handle in handles) == expected
