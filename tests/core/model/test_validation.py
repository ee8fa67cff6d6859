import numpy as np
import pytest

from bayes_core import InputError, fit, leave_one_out
from bayes_core.model.fitting import COVARIANCES, TrainingData
from bayes_core.model.validation import compute_leave_one_out_log_likelihoods
from tests.scenes import generate_dataset


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_leave_one_out_matches_refitting(covariance, ddof, seed):
    X, y = generate_dataset(seed, row_count=30)
    X[0, 0] += 1e7 * (seed == 3)
    priors = np.bincount(y)
    refits = (
        fit(np.delete(X, i, 0), np.delete(y, i), covariance, priors, ddof) for i in range(len(y))
    )
    expected = [model.predict([x])[0] for model, x in zip(refits, X, strict=True)]
    assert leave_one_out(X, y, covariance, ddof=ddof).tolist() == expected


def test_leave_one_out_error_names_singular_class():
    X, y = generate_dataset(0, row_count=22)
    with pytest.raises(InputError, match="Leaving out a row of class 1"):
        leave_one_out(X, y)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("ddof", "shrinkage"), [(0, 0), (1, 0), (1, 1e-9), (0, 0.1), (0, 1)])
def test_leave_one_out_log_likelihoods_with_sentinels_match_definition(covariance, ddof, shrinkage):
    X, y = generate_dataset(1, row_count=60, feature_count=8)
    X[np.flatnonzero(y == 0)[:5], range(5)] = X[np.flatnonzero(y == 1)[:3], range(4, 7)] = -9999
    data = TrainingData.from_arrays(X, y)
    model = fit(X, y, covariance, [0, 1, 2], ddof, shrinkage)
    target = sum((y == k).sum() * X[y == k].var(axis=0) for k in range(3)) / (len(y) - 3 * ddof)
    expected = np.empty((len(y), 3))
    for i, x in enumerate(X):
        groups = [X[(y == k) & (np.arange(len(y)) != i)] for k in range(3)]
        covs = np.array([np.cov(rows.T, ddof=ddof) for rows in groups])
        if covariance == "shared":
            covs[:] = np.average(covs, axis=0, weights=[len(rows) - ddof for rows in groups])
        covs *= np.eye(8) if covariance == "diagonal" else 1
        for k, cov in enumerate((1 - shrinkage) * covs + shrinkage * np.diag(target)):
            residual = x - groups[k].mean(axis=0)
            expected[i, k] = (
                -(residual @ np.linalg.solve(cov, residual) + np.linalg.slogdet(cov)[1]) / 2
            )
    actual = compute_leave_one_out_log_likelihoods(data, model, covariance, ddof, shrinkage)
    assert actual == pytest.approx(expected - expected.max(axis=1)[:, None], rel=1e-7, abs=1e-7)
    for priors in [1, 1, 1], [0, 1, 50]:
        predicted = (actual + model.with_priors(priors).log_priors).argmax(axis=1)
        assert (leave_one_out(X, y, covariance, priors, ddof, shrinkage) == predicted).all()
