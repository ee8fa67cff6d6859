"""The map on discriminant axes, against scikit-learn."""

import re

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from bayes_core import load_dataset
from bayes_ui.framework.actions import DownloadFigure, DragHandle
from bayes_ui.penguins.actions import SelectAxisFeature, SelectModel, SelectTab, SetMeasurement
from tests.support.penguins import SINGULAR_CSV, PenguinsDriver, encode_csv, generate_frame


def read_error_count(driver):
    return int(re.search(r'"map-errors" data-error-count="(\d+)"', driver.markup)[1])


def load_arrays(name):
    frame = load_dataset(name)
    return frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy()


@pytest.mark.parametrize("name", ["penguins", "iris", "wine", "cancer"])
def test_lda_map_matches_scikit_learn_on_all_features(name):
    X, y = load_arrays(name)
    expected = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    driver = PenguinsDriver(f"data={name}&model=shared&priors=empirical&map=ld1,ld2")
    snapshot = driver.snapshot
    posteriors = snapshot.map_model.posterior(snapshot.axes.project_rows(X))
    assert posteriors == pytest.approx(expected.predict_proba(X), abs=1e-6)
    assert read_error_count(driver) == (expected.predict(X) != y).sum()
    assert "exactly as the model does" in driver.get_text("map-caption")
    percent = 100 * expected.explained_variance_ratio_[0]
    assert f"LD1 explains {percent:.2f} %" in driver.get_text("axis-weights")
    assert f"{percent / 100:.6f} (LD1)" in driver.get_text("axis-weights")
    assert ("widest remaining" in driver.get_text("map-caption")) == (name == "cancer")


def test_naive_map_is_refitted_and_reports_both_error_counts():
    (X, y), driver = load_arrays("cancer"), PenguinsDriver("data=cancer")
    map_count, full_count = (
        (GaussianNB(var_smoothing=0).fit(rows, y).predict(rows) != y).sum()
        for rows in (driver.snapshot.axes.project_rows(X), X)
    )
    assert read_error_count(driver) == map_count
    assert f"against {full_count} on all 30 features" in driver.get_text("map-caption")


@pytest.mark.parametrize(
    "url_query", ["data=cancer", "map=ld2,ld1&model=full", "map=ld1&bird=none"]
)
def test_drag_moves_handle_by_offset_and_sets_every_field(url_query):
    driver = PenguinsDriver(url_query, use_worker=True)
    (start,) = driver.render_result["handles"]
    request = driver.build_request(DragHandle("bird", 40, -25))
    reply = driver.send_to_worker(request)
    assert reply == driver.send_to_server(request)
    driver.apply_reply(reply)
    (end,) = PenguinsDriver(driver.url_query).render_result["handles"]
    assert (end["x"] - start["x"], end["y"] - start["y"]) == pytest.approx((40, -25), abs=1.5)
    assert set(dict(driver.state.settings.observation)) == set(driver.snapshot.feature_keys)


def test_select_axis_feature_keeps_both_axes_of_one_kind():
    driver = PenguinsDriver("data=iris&model=shared")
    assert read_error_count(driver) == 30
    for axis_index, key, expected_keys in [
        (0, "ld1", ("ld1", "ld2")),
        (1, "ld1", ("ld2", "ld1")),
        (1, "ld3", ("ld2", "ld1")),
        (1, "petal_width", ("sepal_length", "petal_width")),
    ]:
        driver.dispatch(SelectAxisFeature(axis_index, key))
        assert driver.snapshot.axes.keys == expected_keys


@pytest.mark.parametrize(("feature_count", "expected_names"), [(4, "x0 x1"), (5, "LD1 LD2")])
def test_upload_opens_on_discriminant_axes_above_four_features(feature_count, expected_names):
    frame = generate_frame(feature_count=feature_count, classes=[*"abcd"])
    driver = PenguinsDriver().upload_file(encode_csv(frame))
    driver.dispatch(SelectModel("shared"))
    assert " ".join(driver.snapshot.axes.names) == expected_names
    assert "alone, the map" in driver.get_text("map-caption")
    assert "ld3" in driver.get_menu_options("Up").values()
    driver.dispatch(SelectTab("naive"))
    assert "ld1" not in driver.get_menu_options("Up").values()
    assert "Model" not in driver.get_text("tab-bar")


@pytest.mark.parametrize(
    "content",
    [
        SINGULAR_CSV,
        "x,z,class / 1,2,a / 3,4,a / 2,6,a / 2,6,b / 1,2,b / 3,4,b",  # equal means
        "x,z,class / 1,2,a / 2,4,a / 3,6,a / 4,8,b / 6,12,b / 7,14,b",  # collinear
        "x,z,class / 1,2,a / 1,2,a / 4,8,b / 6,1,b / 7,4,b",  # a class of equal rows
        "x,z,class / 1e-140,2,a / 2e-140,1,a / 4e-140,8,b / 6e-140,4,b",
        "x,z,class / 1,2e140,a / 2,1e140,a / 4,8e140,b / 6,4e140,b",
    ],
)
def test_discriminant_map_of_degenerate_table(content):
    driver = PenguinsDriver().upload_file(content)
    driver.dispatch(SelectAxisFeature(0, "ld1"))
    for covariance in ("diagonal", "shared", "full"):
        driver.dispatch(SelectModel(covariance), DragHandle("bird", 9, 9))
        assert driver.snapshot.axes.keys == ("ld1", "ld2")
        driver.dispatch(SetMeasurement(driver.list_feature_keys()[0], "1e30"))
        svg = driver.dispatch(DownloadFigure("map", "svg", True))["text"]
        assert "<svg" in driver.slots["plot"]
        assert not re.search(r"\b(nan|inf)\b", driver.markup + svg)
        assert np.isfinite([driver.render_result["handles"][0][axis] for axis in "xy"]).all()


def test_crowded_map_omits_ellipses_and_rings_and_names_every_class():
    classes = [f"vowel {number}" for number in range(11)]
    driver = PenguinsDriver().upload_file(encode_csv(generate_frame(440, 2, classes)))
    assert read_error_count(driver) > 80
    assert "<ellipse" not in driver.slots["plot"]
    assert "Misclassified" not in [entry.label for entry in driver.snapshot.map_fragment.legend]
    text = driver.get_text("plot", "map-caption")
    assert not re.search("Ellipses|ringed", text)
    assert all(re.search(rf"{name}\b", text) for name in classes)
