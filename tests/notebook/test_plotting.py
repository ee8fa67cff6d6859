import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bayes_core import BayesClassifier, InputError, LinearClassifier, fit, load_dataset
from bayes_ui import plot
from bayes_ui.plotting.theme import get_class_color
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    compute_scipy_log_joint,
    create_model,
    generate_multiclass_model,
)

CONCENTRIC_CLASSES = create_model([(0, 0)] * 4, [v * IDENTITY for v in (0.05, 0.5, 2, 8)])
# Class 1's region is two wedges between crossing lines. Each encloses another class's region.
NESTED_REGIONS = create_model(
    [(0, 0), (0, 0), (0, 3), (0, -3)], [np.diag([1, 2]), np.diag([2, 1]), *[0.03 * IDENTITY] * 2]
)


def create_axes():
    return FigureCanvasAgg(Figure(figsize=(2, 2))).figure.add_axes((0, 0, 1, 1))


@pytest.mark.parametrize(
    "model",
    [
        *TWO_CLASS_MODELS.values(),
        CONCENTRIC_CLASSES,
        NESTED_REGIONS,
        *map(generate_multiclass_model, range(24)),
    ],
)
def test_plot_fills_pixels_with_predicted_class_color(model):
    ax = create_axes()
    ax.set(xlim=(-6.1, 6.3), ylim=(-5.2, 5.1))
    assert plot(model, ax=ax) is ax
    ax.set_axis_off()
    for artist in [*ax.lines, *ax.collections, ax.get_legend()]:
        artist.remove()
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255
    rows, columns = np.indices(pixels.shape[:2]).reshape(2, -1)
    points = ax.transData.inverted().transform(np.c_[columns, rows] + 0.5)
    expected_indices = (
        compute_scipy_log_joint(model, points).argmax(axis=1).reshape(pixels.shape[:2])
    )
    shifted = [np.roll(expected_indices, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    is_interior = np.ptp(shifted, axis=0) == 0
    expected_colors = 0.83 + 0.17 * np.array(
        [to_rgb(get_class_color(k)) for k in range(len(model.labels))]
    )
    is_mismatch = np.abs(pixels - expected_colors[expected_indices]).max(axis=2) > 0.02
    assert is_mismatch[is_interior].mean() < 0.004  # a thin region can miss every pixel centre


def test_plot_matches_points_by_name_and_includes_them_in_limits():
    X, y = BayesClassifier(TWO_CLASS_MODELS["Ellipse"].gaussians, labels=["b", "a"]).sample(50, 0)
    frame = pd.DataFrame(X, columns=["u", "v"])
    model = fit(frame, y)
    frame.iloc[0], frame.iloc[1] = (40, -40), (np.nan, 0)
    ax = plot(model, frame[["v", "u"]], y, create_axes())
    assert np.array_equal(ax.lines[0].get_xydata(), frame[y == "a"].dropna())
    assert ax.get_xlim()[1] > 40 > -40 > ax.get_ylim()[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("u", "v")


@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_plot_matches_data_frame_columns_by_name(convert):
    X, y = BayesClassifier(TWO_CLASS_MODELS["Ellipse"].gaussians, labels=["b", "a"]).sample(50, 0)
    labels = convert({"label": y.tolist()})["label"]
    model = fit(convert({"u": X[:, 0], "v": X[:, 1]}), labels)
    ax = plot(model, convert({"v": X[:, 1], "u": X[:, 0]}), labels, create_axes())
    assert np.array_equal(ax.lines[0].get_xydata(), X[y == "a"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("u", "v")


def test_plot_rejects_invalid_axes():
    with pytest.raises(InputError, match="`ax` must be"):
        plot(TWO_CLASS_MODELS["Linear"], ax=Figure())


def test_plot_draws_labels_literally():
    names = [r"$\oops$", "_hidden"]
    ax = plot(
        BayesClassifier(TWO_CLASS_MODELS["Linear"].gaussians, None, names, names), ax=create_axes()
    )
    ax.figure.canvas.draw()  # raises if a label is parsed as math
    assert [text.get_text() for text in ax.get_legend().get_texts()] == names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((create_model([0, 1], [1, 1]),), "needs 2 features"),
        ((LinearClassifier(np.eye(2), [0, 0]),), "Give the points `X`"),
        ((LogisticRegression(),), "unfitted LogisticRegression"),
        (("model",), "needs a BayesClassifier or a LinearClassifier"),
        ((TWO_CLASS_MODELS["Linear"], None, [0]), "without `X`"),
        ((TWO_CLASS_MODELS["Linear"], [[0, 0]], [0, 1]), "one label per row"),
        ((TWO_CLASS_MODELS["Linear"], [[0, 0]], ["cat"]), "`y` contains 'cat'"),
        ((TWO_CLASS_MODELS["Linear"], [[0, 0]], [[0]]), "one label per row"),
        ((TWO_CLASS_MODELS["Linear"], [[0, 0]], 5), "one label per row"),
        ((TWO_CLASS_MODELS["Linear"], [[0, np.inf]]), "infinite"),
    ],
)
def test_plot_error_messages(arguments, message):
    with pytest.raises(InputError, match=message):
        plot(*arguments, ax=create_axes())


@pytest.mark.parametrize(
    "estimator",
    [
        LinearDiscriminantAnalysis(),
        make_pipeline(StandardScaler(), LogisticRegression()),
        GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 0.1]}, cv=2),
    ],
)
def test_plot_regions_match_scikit_learn_estimator(estimator):
    iris = load_dataset("iris")
    X, y = iris.iloc[:, :2], iris.iloc[:, -1]
    ax = plot(estimator.fit(X, y), X, y, create_axes())
    regions = [patch.get_path().contains_points(X.to_numpy()) for patch in ax.patches]
    assert estimator.classes_[np.argmax(regions, axis=0)].tolist() == estimator.predict(X).tolist()
    assert [text.get_text() for text in ax.get_legend().get_texts()] == list(estimator.classes_)
    assert ax.get_xlabel() == X.columns[0]


def test_plot_linear_classifier_uses_limits_of_axes_or_single_point():
    model, ax = LinearClassifier(np.eye(2), [0, 0]), create_axes()
    ax.set(xlim=(-1, 1), ylim=(-2, 2))
    (border,) = plot(model, ax=ax).collections[0].get_segments()
    assert np.sort(border[[0, -1]], axis=0) == pytest.approx(np.array([[-1, -1], [1, 1]]))
    assert plot(model, [[0, 0]], ax=create_axes()).get_xlim() == (-0.05, 0.05)


def test_plot_creates_figure_without_importing_streamlit():
    script = """
import sys, matplotlib
matplotlib.use("agg")
from bayes_core import BayesClassifier, Gaussian
from bayes_ui import plot
ax = plot(BayesClassifier([Gaussian([x, 0], [[1, 0], [0, 1]]) for x in (0, 2)]), [[0, 1]])
print(len(ax.patches), "streamlit" in sys.modules)
"""
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).split() == [
        b"2",
        b"False",
    ]
