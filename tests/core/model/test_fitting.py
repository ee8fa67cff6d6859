import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from bayes_core import InputError, fit, leave_one_out, load_penguins
from bayes_core.model.fitting import COVARIANCES
from tests.scenes import generate_dataset

MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
PENGUINS = load_penguins().dropna(subset=MEASUREMENTS)


def create_table_with_invalid_column(compute_column):
    X, y = generate_dataset(0)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    return frame.assign(c=compute_column(frame, y)), np.array(["x", "y", "z"])[y]


def test_fit_matches_reference_penguin_parameters():
    model = fit(PENGUINS[MEASUREMENTS], PENGUINS.species, "diagonal")
    adelie, _, gentoo = model.gaussians
    assert (len(load_penguins()), len(PENGUINS)) == (344, 342)
    assert model.labels == ("Adelie", "Chinstrap", "Gentoo")
    assert model.priors == pytest.approx(np.array([151, 68, 123]) / 342)
    assert (adelie.mean[2], adelie.sigma[2], gentoo.mean[3], gentoo.sigma[3]) == pytest.approx(
        (189.95364238410596, 6.517767614763347, 5076.016260162602, 502.0628014961637), rel=1e-13
    )


def test_fit_matches_reference_penguin_posteriors():
    model = fit(PENGUINS[MEASUREMENTS], PENGUINS.species, "diagonal", "uniform")
    posterior = model.posterior([[np.nan, np.nan, 193, np.nan], [48, np.nan, 193, np.nan]])
    expected = [
        [0.5129670276270746, 0.48651288781448715, 0.0005200845584382924],
        [0.003297190719649734, 0.9955319128234549, 0.0011708964568953224],
    ]
    assert posterior == pytest.approx(np.array(expected), rel=1e-11)


@pytest.mark.parametrize(
    ("covariance", "correct_counts"),
    [
        ("diagonal", [331, 331, 332, 332]),
        ("shared", [338, 338, 338, 337]),
        ("full", [339, 338, 338, 338]),
    ],
)
def test_fit_and_leave_one_out_match_reference_penguin_accuracy(covariance, correct_counts):
    X, y = PENGUINS[MEASUREMENTS], PENGUINS.species
    predictions = [
        predicted
        for priors in ("uniform", "empirical")
        for predicted in (
            fit(X, y, covariance, priors).predict(X),
            leave_one_out(X, y, covariance, priors),
        )
    ]
    assert [(predicted == y).sum() for predicted in predictions] == correct_counts


@pytest.mark.parametrize(
    ("seed", "row_count", "feature_count"),
    [(0, 60, 1), (1, 60, 3), (2, 300, 8), (3, 70_000, 4), (4, 900, 53)],
)
@pytest.mark.parametrize(
    ("covariance", "reference"),
    [
        ("diagonal", GaussianNB(var_smoothing=0)),
        ("shared", LinearDiscriminantAnalysis(solver="lsqr")),
        ("full", QuadraticDiscriminantAnalysis()),
    ],
)
def test_fit_matches_sklearn(covariance, reference, seed, row_count, feature_count):
    X, y = generate_dataset(seed, row_count, feature_count)
    np.testing.assert_allclose(
        fit(X, y, covariance).posterior(X), reference.fit(X, y).predict_proba(X), atol=1e-10
    )


def test_fit_with_ddof_matches_unbiased_covariance():
    X, y = generate_dataset(0)
    covs = [np.cov(X[y == k].T) for k in range(3)]
    pooled = np.average(covs, axis=0, weights=np.bincount(y) - 1)
    assert fit(X, y, "full", ddof=1).gaussians[1].cov == pytest.approx(covs[1])
    assert fit(X, y, "shared", ddof=1).gaussians[1].cov == pytest.approx(pooled)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_fit_is_scale_invariant(covariance):
    X, y = generate_dataset(4)
    rescaled = (X + np.array([1e6, 0, -3])) * [1e-40, 1, 1e40]
    expected = fit(X, y, covariance).posterior(X)
    assert fit(rescaled, y, covariance).posterior(rescaled) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("compute_column", "message"),
    [
        (lambda frame, y: frame.c.where(y != 1, 0.1), "class 'y', column 'c' is constant"),
        (lambda frame, y: (frame.c + 0.3) - frame.c, "column 'c' is constant"),
        (lambda frame, y: frame.a * 0.1 + frame.b / 3, "column 'c' is collinear"),
        (lambda frame, y: frame.a + frame.b + 1e12, "column 'c' is collinear"),
        (lambda frame, y: (frame.a * 2.54).astype("float32"), "column 'c' is collinear"),
        (lambda frame, y: frame.c.where(frame.index != 7), "Row 7, column 'c' is NaN"),
        (lambda frame, y: frame.c.where(frame.index != 7, np.inf), "Row 7, column 'c' is infinite"),
        (lambda frame, y: "word", "Column 'c' of `X` must contain real numbers"),
    ],
)
def test_fit_error_names_invalid_column(compute_column, message):
    with pytest.raises(InputError, match=message):
        fit(*create_table_with_invalid_column(compute_column))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1], [2], [3]], ["a", "a", "b"]), "Class 'b' has too few rows"),
        (([[1, 2], [2, 4], [5, 5]], ["a", "a", "b"], "shared"), "needs 4 rows"),
        (([[1], [2]], ["a", "b"], "shared"), "Every class has one row"),
        (([[1], [2]], ["a", "a"]), "at least two"),
        (([[1], [2]], ["a", None]), "Row 1 of `y` has no label"),
        (([[1], [2]], ["a"]), "one label per row"),
        (([[1], [2]], ["a", "b"], "tied"), "`covariance` must be .* got 'tied'"),
        (([[1], [2]], ["a", "b"], "full", "equal"), "`priors` must be .* got 'equal'"),
    ],
)
def test_fit_error_names_invalid_argument(arguments, message):
    with pytest.raises(InputError, match=message):
        fit(*arguments)


@pytest.mark.parametrize("labels", [[0, 1, 2], [3, 7, 59], [-1, 0, 1], [0, 60, 2**62]])
def test_fit_encodes_integer_labels(labels):
    X, y = generate_dataset(0)
    model = fit(X, np.array(labels)[y])
    assert model.labels == tuple(labels)
    assert model.means == pytest.approx(np.array([X[y == k].mean(axis=0) for k in range(3)]))


def test_fit_error_names_first_collinear_column_of_wide_table():
    X, y = generate_dataset(0, row_count=400, feature_count=70)
    X[y == 2, 41], X[y == 2, 60] = X[y == 2, 3], X[y == 2, 4]
    with pytest.raises(InputError, match="class 2, column 41 is collinear"):
        fit(X, y)
