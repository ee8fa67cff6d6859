import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bayes_core import InputError, fit_logistic
from bayes_core.model.fitting import TrainingData
from bayes_core.model.logistic.validation import (
    compute_logistic_leave_one_out,
    estimate_leave_one_out_seconds,
)
from tests.scenes import generate_dataset


def test_compute_logistic_leave_one_out_matches_sklearn():
    X, y = generate_dataset(0, 30)
    estimator = LogisticRegression(alpha=1e-4, solver="newton-cholesky", tol=1e-12)
    pipeline = make_pipeline(StandardScaler(), estimator)
    expected = cross_val_predict(pipeline, X, y, cv=LeaveOneOut(), method="predict_proba")
    result = compute_logistic_leave_one_out(TrainingData.from_arrays(X, y), fit_logistic(X, y))
    assert np.exp(result) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("shape", [(200, 2, 2), (24, 30, 3), (45, 25, 7)], ids=str)
def test_compute_logistic_leave_one_out_with_priors_matches_refits(shape):
    X, y = generate_dataset(1, *shape)
    priors = np.arange(shape[2]) + (shape[2] == 2)
    model = fit_logistic(X, y).with_priors(priors)
    result = compute_logistic_leave_one_out(TrainingData.from_arrays(X, y), model, priors)
    assert result.shape == (len(X), shape[2])
    for row in [*range(0, len(X), 9), len(X) - 1]:
        refit = fit_logistic(np.delete(X, row, 0), np.delete(y, row)).with_priors(priors)
        assert np.exp(result[row]) == pytest.approx(refit.posterior(X[[row]])[0], abs=1e-4)


def test_compute_logistic_leave_one_out_rejects_class_with_one_row():
    X, y = [[0], [1], [2]], ["a", "a", "b"]
    with pytest.raises(InputError, match="Class 'b' has one row"):
        compute_logistic_leave_one_out(TrainingData.from_arrays(X, y), fit_logistic(X, y))


def test_estimate_leave_one_out_seconds_separates_examples_from_large_tables():
    examples = (342, 4, 3), (178, 13, 3), (569, 30, 2)
    assert all(0 < estimate_leave_one_out_seconds(*shape) < 1 for shape in examples)
    large_tables = (200_000, 2, 2), (10_000, 10, 3), (1000, 100, 30)
    assert all(estimate_leave_one_out_seconds(*shape) > 10 for shape in large_tables)
