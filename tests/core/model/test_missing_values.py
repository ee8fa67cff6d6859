import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from bayes_core import fit
from bayes_core.model.fitting import COVARIANCES
from tests.scenes import create_model


def generate_correlated_dataset(feature_count, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(900) % 3
    mixing = rng.normal(size=(3, feature_count, feature_count)) / 4 + np.eye(feature_count)
    return np.matvec(mixing[y], rng.normal(size=(900, feature_count))) + rng.normal(
        size=(3, feature_count)
    )[y] / 3, y


def insert_missing_values(X):
    """Set cells to NaN, with a probability that rises from 0 in the first row to 1 in the last."""
    rng = np.random.default_rng(1)
    return np.where(rng.random(X.shape) < np.linspace(0, 1, len(X))[:, None], np.nan, X)


def compute_scipy_posterior(model, X):
    scores = np.tile(np.log(model.priors), (len(X), 1))
    for row, x in zip(scores, X, strict=True):
        if (is_observed := ~np.isnan(x)).any():
            for k, gaussian in enumerate(model.gaussians):
                row[k] += multivariate_normal.logpdf(
                    x[is_observed],
                    gaussian.mean[is_observed],
                    gaussian.cov[is_observed][:, is_observed],
                )
    return softmax(scores, axis=1)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("feature_count", [1, 2, 5, 20])
def test_posterior_with_missing_values_matches_scipy(covariance, feature_count):
    X, y = generate_correlated_dataset(feature_count)
    model, rows = fit(X, y, covariance, [1, 2, 3]), insert_missing_values(X[:60])
    expected = compute_scipy_posterior(model, rows)
    assert model.posterior(rows) == pytest.approx(expected, abs=1e-10)
    assert (model.predict(rows) == expected.argmax(axis=1)).all()
    # Repeat some rows more than MIN_GROUP_SIZE times, so that they use a marginal model.
    row_indices = np.random.default_rng(0).permutation(
        np.r_[np.arange(60), np.repeat([0, 20, 59], 300)]
    )
    assert model.posterior(rows[row_indices]) == pytest.approx(expected[row_indices], abs=1e-10)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_posterior_with_missing_values_is_scale_invariant(covariance):
    X, y = generate_correlated_dataset(6)
    units = np.geomspace(1e-40, 1e40, 6)
    expected = fit(X, y, covariance).posterior(insert_missing_values(X))
    rescaled = (X + 1000) * units
    actual = fit(rescaled, y, covariance).posterior(insert_missing_values(rescaled))
    assert actual == pytest.approx(expected, abs=1e-9)


def test_posterior_precision_with_missing_collinear_column():
    X, y = generate_correlated_dataset(5)
    X[:, 1] = X[:, 0] + 1e-5 * X[:, 1]
    model = fit(X, y)
    X[:, 1], X[::2, 0] = np.nan, np.nan
    assert model.posterior(X[:20]) == pytest.approx(
        compute_scipy_posterior(model, X[:20]), abs=1e-10
    )


def test_posterior_with_missing_values_and_distant_diagonal_class():
    model = create_model(
        [(0, 0, 0), (1, 1, 0), (1e9, 0, 0)], [np.diag([1, 2, k]) for k in (1, 2, 3)]
    )
    rows = insert_missing_values(generate_correlated_dataset(3)[0][:30])
    assert model.posterior(rows) == pytest.approx(compute_scipy_posterior(model, rows), abs=1e-6)


@pytest.mark.parametrize("covariance", ["shared", "full"])
@pytest.mark.parametrize(("noise", "shrinkage"), [(0, 0.1), (0, 1e-7), (1e-3, 0)])
def test_posterior_with_missing_values_and_total_column(covariance, noise, shrinkage):
    X, y = generate_correlated_dataset(12)
    X[:, -1] = X[:, :-1].sum(axis=1) + noise * X[:, -1]
    model, rows = fit(X, y, covariance, shrinkage=shrinkage), insert_missing_values(X[:80])
    assert model.posterior(rows) == pytest.approx(compute_scipy_posterior(model, rows), abs=1e-7)
