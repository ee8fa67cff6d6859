import numpy as np
import pytest
from scipy.integrate import trapezoid
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from bayes_core import bayes_error, error_bounds
from tests.scenes import (
    TWO_CLASS_MODELS,
    create_model,
    generate_five_feature_model,
    generate_two_class_model,
)

MODELS = [*TWO_CLASS_MODELS.values(), *map(generate_two_class_model, range(20))]


def compute_textbook_bound(model, s):
    """Evaluate Duda, Hart and Stork, equations 2.73 to 2.75."""
    (first, second), (p1, p2) = model.gaussians, model.priors
    blend, mean_difference = (1 - s) * first.cov + s * second.cov, second.mean - first.mean
    log_dets = [np.linalg.slogdet(cov)[1] for cov in (blend, first.cov, second.cov)]
    k = (
        s * (1 - s) / 2 * mean_difference @ np.linalg.solve(blend, mean_difference)
        + np.dot(log_dets, [1, s - 1, -s]) / 2
    )
    return p1**s * p2 ** (1 - s) * np.exp(-k)


@pytest.mark.parametrize("model", [*MODELS, generate_five_feature_model()])
def test_error_bounds_match_textbook_and_exceed_bayes_error(model):
    bounds = error_bounds(model)
    assert bounds.bhattacharyya == pytest.approx(compute_textbook_bound(model, 0.5), rel=1e-7)
    assert bounds.chernoff == pytest.approx(compute_textbook_bound(model, bounds.s), rel=1e-7)
    optimum = minimize_scalar(lambda s: compute_textbook_bound(model, s), bounds=(0, 1))
    assert bounds.chernoff <= min(optimum.fun * (1 + 1e-7), bounds.bhattacharyya)
    if model.dimension == 2:
        assert bayes_error(model) <= bounds.chernoff + 1e-9


def test_error_bounds_chernoff_matches_numerical_integral():
    model = create_model([0, 2], [1, 9], [0.2, 0.8])
    bounds, x = error_bounds(model), np.linspace(-40, 40, 4001)
    blend = (0.2 * norm.pdf(x)) ** bounds.s * (0.8 * norm.pdf(x, 2, 3)) ** (1 - bounds.s)
    assert bounds.chernoff == pytest.approx(trapezoid(blend, x))


@pytest.mark.parametrize("name", ["Linear", "Rotated", "identical", "cross at the mean"])
def test_error_bounds_s_is_half_for_symmetric_classes(name):
    assert error_bounds(TWO_CLASS_MODELS[name]).s == 0.5
