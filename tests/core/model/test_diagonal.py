"""The naive model, whose Gaussians store variances instead of matrices."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import chi2, norm
from sklearn.naive_bayes import GaussianNB

from bayes_core import Gaussian, belief_steps, fit, leave_one_out, typicality
from tests.scenes import generate_dataset

Y = np.arange(24) % 2
WIDE = np.random.default_rng(0).normal(size=(24, 5000)) + 0.01 * Y[:, None]


@pytest.mark.parametrize("shrinkage", [0, 0.5, 1])
def test_naive_model_memory_is_linear_in_features(shrinkage):
    with_outliers = WIDE + 1e9 * np.eye(*WIDE.shape)
    incomplete = np.where(WIDE > 1, np.nan, WIDE)
    fit(WIDE, Y, "diagonal")  # imports threadpoolctl
    tracemalloc.start()
    try:
        model = fit(with_outliers, Y, "diagonal", shrinkage=shrinkage)
        model.posterior(WIDE), model.posterior(incomplete), model.compute_log_joint(WIDE)
        model.marginal(range(4000)), model.sample(20), typicality(model, incomplete[0])
        leave_one_out(with_outliers, Y, "diagonal", shrinkage=shrinkage)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 10 * WIDE.nbytes  # one covariance matrix would take 200 times


def test_wide_naive_model_matches_sklearn_and_scipy():
    model, estimator = fit(WIDE, Y, "diagonal"), GaussianNB(var_smoothing=0).fit(WIDE, Y)
    rows = np.random.default_rng(1).normal(size=(30, 5000))
    assert model.posterior(rows) == pytest.approx(estimator.predict_proba(rows), rel=1e-8)
    rows[rows > 1] = np.nan
    densities = norm(estimator.theta_, np.sqrt(estimator.var_))
    expected = softmax(np.nansum(densities.logpdf(rows[:, None]), axis=2), axis=1)
    assert model.posterior(rows) == pytest.approx(expected, rel=1e-8)
    x = np.where(np.isnan(rows[0]), np.nan, WIDE[0])
    squared_distances = np.nansum((x - estimator.theta_) ** 2 / estimator.var_, axis=1)
    assert typicality(model, x) == pytest.approx(chi2.sf(squared_distances, np.isfinite(x).sum()))
    estimator.set_params(priors=[0.5, 0.5])
    refits = (estimator.fit(np.delete(WIDE, i, 0), np.delete(Y, i)) for i in range(len(Y)))
    expected = [refit.predict([x])[0] for refit, x in zip(refits, WIDE, strict=True)]
    assert leave_one_out(WIDE, Y, "diagonal").tolist() == expected


def test_diagonal_gaussian_matches_dense_gaussian():
    X, y = generate_dataset(0)
    model = fit(X, y, "diagonal")
    diagonal, dense = model.gaussians[0], Gaussian(X[y == 0].mean(0), np.diag(X[y == 0].var(0)))
    for name in "mean", "cov", "sigma", "precision", "cholesky_factor", "whitening_matrix":
        assert getattr(diagonal, name) == pytest.approx(getattr(dense, name))
    for name in "whiten", "colorize", "mahalanobis", "log_density":
        assert getattr(diagonal, name)(X) == pytest.approx(getattr(dense, name)(X))
    assert diagonal.marginal([2, 0]).cov == pytest.approx(dense.marginal([2, 0]).cov)
    assert belief_steps(model, X[0], [2, 0, 1])[-1].posterior == pytest.approx(
        model.posterior(X[:1])[0]
    )
    with pytest.raises(ValueError, match="read-only"):
        diagonal.cov[0, 0] = 2


def test_diagonal_gaussian_does_not_retain_matrices():
    gaussian = fit(WIDE[:, :100], Y, "diagonal").gaussians[0]
    assert gaussian.cov.shape == gaussian.whitening_matrix.shape == (100, 100)
    assert len(pickled := pickle.dumps(gaussian)) < 3000
    assert np.array_equal(pickle.loads(pickled).cov, gaussian.cov)
