"""Precision with outliers and distant classes, against exact rational arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.naive_bayes import GaussianNB

from bayes_core import BayesClassifier, Gaussian, InputError, fit, leave_one_out
from bayes_core.model.fitting import COVARIANCES, TrainingData
from bayes_core.model.validation import compute_leave_one_out_log_likelihoods
from tests.scenes import generate_dataset

convert_to_fractions = np.vectorize(Fraction, otypes=[object])


def fit_exactly(X, y, covariance):
    """Return the class means and covariances, as fractions."""
    groups = [convert_to_fractions(X[y == k]) for k in np.unique(y)]
    means = [rows.sum(axis=0) / len(rows) for rows in groups]
    scatters = [(rows - mean).T @ (rows - mean) for rows, mean in zip(groups, means, strict=True)]
    if covariance == "shared":
        return means, [sum(scatters) / len(X)] * len(groups)
    mask = np.eye(X.shape[1], dtype=int) if covariance == "diagonal" else 1
    return means, [mask * S / len(rows) for S, rows in zip(scatters, groups, strict=True)]


def compute_exact_posterior(means, covs, x):
    """Return the posterior of `x` with uniform priors, by Gaussian elimination on fractions."""
    observed, terms = np.flatnonzero(~np.isnan(x)), []
    for mean, cov in zip(means, covs, strict=True):
        residual = convert_to_fractions(x[observed]) - mean[observed]
        matrix, term = np.c_[cov[np.ix_(observed, observed)], residual], Fraction(0)
        while len(matrix):
            pivot = matrix[0, 0]
            term += matrix[0, -1] ** 2 / pivot + Fraction(math.log(pivot))
            matrix = matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / pivot
        terms.append(term)
    return softmax([float(min(terms) - term) / 2 for term in terms])


def generate_extreme_dataset(kind, magnitude):
    X, y = generate_dataset(0, row_count=34, feature_count=4)
    if kind == "cell":
        X[0, 1] = magnitude
    elif kind == "cell in each class":
        X[np.unique(y, return_index=True)[1], [0, 1, 1]] = magnitude
    elif kind == "cells in one class":
        X[np.flatnonzero(y == 0)[:3], [0, 1, 2]] = magnitude, -magnitude, 3 * magnitude
    else:  # a distant class, whose σ stays above the rounding error of its mean
        X[y == 2, 1] += min(magnitude, 1e6)
    return X, y


EXTREME_KINDS = "cell", "cell in each class", "cells in one class", "distant class"


@pytest.mark.parametrize("magnitude", [1e6, 1e12, 1e18, -1e30, 1e140])
def test_naive_posterior_with_outlier_matches_sklearn(magnitude):
    X, y = generate_dataset(0, row_count=300)
    X[5, 1] = magnitude
    expected = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X)
    assert fit(X, y, "diagonal").posterior(X) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("kind", EXTREME_KINDS)
@pytest.mark.parametrize("magnitude", [1e18, 1e30])
def test_posterior_with_extreme_values_is_exact(covariance, kind, magnitude):
    X, y = generate_extreme_dataset(kind, magnitude)
    model, parameters = fit(X, y, covariance, "uniform"), fit_exactly(X, y, covariance)
    incomplete = np.where(np.random.default_rng(0).random(X.shape) < 0.4, np.nan, X)
    for rows in X[:12], incomplete[:24]:
        expected = np.array([compute_exact_posterior(*parameters, x) for x in rows])
        assert model.posterior(rows) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("kind", EXTREME_KINDS)
@pytest.mark.parametrize("magnitude", [-999999, 1e30])
def test_leave_one_out_with_extreme_values_is_exact(covariance, kind, magnitude):
    X, y = generate_extreme_dataset(kind, magnitude)
    data, model = TrainingData.from_arrays(X, y), fit(X, y, covariance)
    actual = softmax(compute_leave_one_out_log_likelihoods(data, model, covariance, 0), axis=1)
    for index in np.argsort(-np.abs(X).max(axis=1))[[0, 1, 2, 15, 30]]:
        parameters = fit_exactly(np.delete(X, index, 0), np.delete(y, index), covariance)
        expected = compute_exact_posterior(*parameters, X[index])
        assert actual[index] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize("correlation", [0, 0.5, 1 - 1e-6])
@pytest.mark.parametrize("distance", [1e3, 1e18, 1e100])
def test_posterior_with_distant_classes_is_exact(is_shared, correlation, distance):
    means = np.array([[0, 0, 0, 0], [0, 1, 1, 1], [distance, 0, 0, 1], [distance, 1, 1, 0]], float)
    cov = np.eye(4)
    cov[1, 2] = cov[2, 1] = correlation
    cov[0, 3] = cov[3, 0] = correlation / 2
    covs = [cov * (1 if is_shared else 1 + k / 4) for k in range(4)]
    model = BayesClassifier([*map(Gaussian, means, covs, strict=True)])
    rows = np.array([[0, 0.3, 0.3, 1], [distance, 0.6, 0.6, 0]]).repeat(5, axis=0)
    incomplete = np.where(np.tile(np.tri(5, 4, -1)[:, [1, 0, 3, 2]], (2, 1)), np.nan, rows)
    parameters = convert_to_fractions(means), convert_to_fractions(covs)
    for X in rows[::5], incomplete:
        expected = np.array([compute_exact_posterior(*parameters, x) for x in X])
        assert model.posterior(X) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_shared_posterior_with_distant_row_is_exact(correlation):
    cov = np.array([[1, 0, 0], [0, 1, correlation], [0, correlation, 1]])
    means = np.array([[0, 0, 0], [0, 1, 1], [0, 1e9, 0]], float)
    model = BayesClassifier([Gaussian(mean, cov) for mean in means])
    X = np.array([[1e30, 0.3, 0.1], [1e30, 0.3, np.nan], [1e30, np.nan, np.nan]])
    parameters = convert_to_fractions(means), convert_to_fractions([cov] * 3)
    expected = np.array([compute_exact_posterior(*parameters, x) for x in X])
    assert model.posterior(X) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_leave_one_out_with_overflowing_distance(covariance):
    X, y = generate_dataset(0)
    X[:, 0] *= 1e-30
    X[7, 0] = 1e140
    if covariance == "shared":  # its scores are linear in the row
        X[:, 0] *= np.where(np.arange(len(X)) == 7, 1e9, 1e-120)
        assert len(leave_one_out(X, y, covariance)) == len(X)
    else:
        with pytest.raises(InputError, match="row 7 lies over 1e150 σ"):
            leave_one_out(X, y, covariance)
