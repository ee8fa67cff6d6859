import tracemalloc

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from bayes_core import InputError, LinearClassifier, fit_logistic, load_dataset
from bayes_core.model.logistic import implicit_hessian, solver
from tests.scenes import generate_dataset


def fit_with_sklearn(X, y, l2_penalty=1e-4):
    """Return the standardized coefficients of each class, and the posteriors."""
    is_binary, Z = len(set(y)) == 2, StandardScaler().fit_transform(X)
    alpha = l2_penalty / 2 if is_binary else l2_penalty
    estimator = LogisticRegression(alpha=alpha, solver="newton-cholesky", tol=1e-13).fit(Z, y)
    weights = np.vstack([-estimator.coef_, estimator.coef_]) / 2 if is_binary else estimator.coef_
    return weights, estimator.predict_proba(Z)


def assert_matches_sklearn(X, y, l2_penalty=1e-4):
    model = fit_logistic(X, y, l2_penalty)
    weights, posteriors = fit_with_sklearn(X, y, l2_penalty)
    tolerance = 2e-5 * np.abs(weights).max()
    assert model.coefficients * np.std(np.asarray(X), axis=0) == pytest.approx(
        weights, abs=tolerance
    )
    assert model.posterior(X) == pytest.approx(posteriors, abs=2e-5)


def compute_relative_gradient(model, X, y, l2_penalty=1e-4):
    """Return the largest derivative of the objective, relative to the size of its terms."""
    Z = np.c_[StandardScaler().fit_transform(X), np.ones(len(X))]
    residuals = (
        softmax(X @ model.coefficients.T + model.intercepts, axis=1) - np.eye(y.max() + 1)[y]
    )
    gradient = residuals.T @ Z
    gradient[:, :-1] += l2_penalty * model.coefficients * X.std(axis=0)
    return np.abs(gradient).max() / (np.abs(residuals.T) @ np.abs(Z)).max()


@pytest.mark.parametrize("name", ["penguins", "iris", "wine", "cancer", "moons"])
def test_fit_logistic_matches_sklearn_on_example_tables(name):
    table = load_dataset(name)
    assert_matches_sklearn(table.iloc[:, :-1], table.iloc[:, -1])


@pytest.mark.parametrize("l2_penalty", [1e-4, 3, 1e4])
@pytest.mark.parametrize(
    "shape",
    [(40, 1, 2), (60, 3, 3), (500, 2, 12), (30, 80, 2), (40, 60, 5), (900, 20, 8), (3000, 45, 2)],
    ids=str,
)
def test_fit_logistic_matches_sklearn(shape, l2_penalty):
    assert_matches_sklearn(*generate_dataset(0, *shape), l2_penalty)


@pytest.mark.parametrize("offset", [0, 1e5])
@pytest.mark.parametrize("shape", [(20_000, 2, 3), (4000, 30, 5)], ids=str)
def test_fit_logistic_without_caches(monkeypatch, shape, offset):
    monkeypatch.setattr(solver, "DENSE_CACHED_BYTES", 0)
    monkeypatch.setattr(solver, "IMPLICIT_CACHED_BYTES", 0)
    monkeypatch.setattr(implicit_hessian, "MAX_CACHED_BYTES", 0)
    X, y = generate_dataset(1, *shape)
    assert_matches_sklearn(X + offset, y)


@pytest.mark.parametrize("shape", [(400, 2, 4), (1200, 20, 8)], ids=str)
def test_fit_logistic_with_distant_groups_of_overlapping_classes(shape):
    X, y = generate_dataset(2, *shape)
    X[:, 0] += 40 * (y % 2)
    assert_matches_sklearn(X, y)


def test_fit_logistic_with_indicators_that_rare_classes_lack():
    rng = np.random.default_rng(0)
    y = np.r_[np.arange(6), rng.choice(6, 5000, p=[0.6, 0.3, 0.09, 0.005, 0.003, 0.002])]
    assert_matches_sklearn(rng.random((len(y), 25)) < rng.uniform(0, 0.1, (6, 25))[y], y)


@pytest.mark.parametrize("seed", range(120))
def test_fit_logistic_reaches_stationary_point_on_degenerate_data(seed):
    rng = np.random.default_rng(seed)
    class_count, feature_count = rng.choice([2, 3, 4, 8]), rng.choice([1, 2, 2, 20])
    y = np.r_[np.arange(class_count), rng.choice(class_count, rng.choice([0, 6, 40, 300]))]
    means = rng.normal(size=(class_count, feature_count)) * rng.choice([0.3, 3, 1e4])
    X = rng.normal(size=(len(y), feature_count)) + means[y]
    X = [
        X,
        np.c_[X, 3 * X[:, 0], np.full(len(y), 0.1)],  # collinear and constant columns
        X * np.r_[1e4, np.ones(len(y) - 1)][:, None],  # an outlier
        np.c_[X, y == 0],  # an indicator of one class
    ][seed % 4]
    X = X * 10 ** rng.uniform(-9, 9, X.shape[1])
    assert compute_relative_gradient(fit_logistic(X, y), X, y) < 1e-4


def test_fit_logistic_of_two_points_solves_closed_form():
    weight = fit_logistic([[-5], [5]], ["a", "b"]).coefficients[1, 0] * 5
    # The objective is 2 ln(1 + exp(−2w)) + λw².
    assert 4 * expit(-2 * weight) == pytest.approx(2e-4 * weight, rel=1e-6)


def test_fit_logistic_without_information_returns_class_proportions():
    model = fit_logistic(np.full((10, 2), 0.1), [0] * 7 + [1] * 3)
    assert not model.coefficients.any()
    assert model.posterior([[5, 5]])[0] == pytest.approx([0.7, 0.3])
    assert model.priors == pytest.approx([0.7, 0.3])


def test_fit_logistic_is_invariant_to_units():
    X, y = generate_dataset(3)
    converted = np.add(X, [1e6, 0, -3]) * [1e-3, 1e120, 1e-120]
    expected = fit_logistic(X, y).posterior(X)
    assert fit_logistic(converted, y).posterior(converted) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("shape", [(60, 3, 3), (20, 30, 3), (400, 20, 8)], ids=str)
def test_warm_start_does_not_change_fit(shape):
    X, y = generate_dataset(4, *shape)
    expected, similar = fit_logistic(X, y), fit_logistic(X[1:], y[1:])
    distant = LinearClassifier(1e200 * similar.coefficients, similar.intercepts)
    zero_prior = similar.with_priors(np.arange(shape[2]))
    for start in (similar, distant, zero_prior, similar.subset(range(shape[2])[::-1])):
        model = fit_logistic(X, y, warm_start=start)
        assert model.posterior(X) == pytest.approx(expected.posterior(X), abs=1e-5)


def test_warm_start_at_optimum_needs_one_evaluation(monkeypatch):
    table = load_dataset("wine")
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    start = fit_logistic(X, y).with_priors([1, 5, 9])
    monkeypatch.setattr(solver, "MAX_EVALUATION_COUNT", 1)
    assert fit_logistic(X.iloc[:, ::-1], y, warm_start=start).features == start.features[::-1]
    with pytest.raises(InputError, match="did not converge"):
        fit_logistic(X, y)


def test_solve_logistic_batch_matches_separate_fits():
    rng, y = np.random.default_rng(0), np.arange(12) % 3
    batch = rng.normal(size=(40, 12, 2)) + rng.normal(size=(40, 3, 2))[:, y] * 2
    for X, coefficients, _ in zip(batch, *solver.solve_logistic(batch, y, 3, 1e-4), strict=True):
        assert coefficients == pytest.approx(fit_logistic(X, y).coefficients, rel=1e-6)


def test_fit_logistic_memory_with_30_classes_and_100_features():
    rng, y = np.random.default_rng(0), np.arange(6000) % 30
    X = rng.normal(size=(6000, 100)) + rng.normal(size=(30, 100))[y] / 10
    tracemalloc.start()
    fit_logistic(X, y)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 25e6  # the Hessian alone would need 69 MB


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0], [np.nan]], [0, 1]), "Row 1, column 0 is NaN"),
        (({"mass": [0, np.inf]}, [0, 1]), "column 'mass' is infinite"),
        (([[0], [1]], [0, 0]), "at least two classes"),
        (([[0], [1]], [0, 1], 0), "`l2_penalty` must be a number from 1e-06"),
        (([[0], [1]], [0, 1], 1, LinearClassifier(np.eye(2), [0, 0])), "2 classes and 1 features"),
        (([[0], [1]], [0, 2], 1, LinearClassifier([[0], [1]], [0, 0])), "unknown class 1"),
    ],
)
def test_fit_logistic_error_messages(arguments, message):
    with pytest.raises(InputError, match=message):
        fit_logistic(*arguments)


def test_fit_logistic_rejects_column_whose_variance_underflows():
    X = np.c_[np.ones(4), 1e-200 * np.arange(4)]
    with pytest.raises(InputError, match="column 1 varies by only 3e-200"):
        fit_logistic(X, list("aabb"))
