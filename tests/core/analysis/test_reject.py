import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

from bayes_core import reject_option
from bayes_core.analysis.reject import compute_reject_band
from tests.scenes import (
    TWO_CLASS_MODELS,
    compute_distance_to_curves,
    compute_scipy_log_joint,
    is_enclosed,
)

LIMITS = (-6.1, 6.3), (-5.2, 5.1)
POINTS = np.random.default_rng(0).uniform(*np.transpose(LIMITS), (1000, 2))


@pytest.mark.parametrize("threshold", [0.5000001, 0.8, 0.999])
def test_reject_option_with_shared_covariance(threshold):
    model, distance, margin = (
        TWO_CLASS_MODELS["Shifted"],
        np.sqrt(8),
        np.log(threshold / (1 - threshold)),
    )
    mean_log_odds = distance * distance / 2 + np.log([3 / 8, 8 / 3])
    misclassified, not_correct = (
        model.priors @ norm.cdf(m, mean_log_odds, distance) for m in (-margin, margin)
    )
    option = reject_option(model, threshold)
    assert (option.rejected, option.error) == pytest.approx(
        (not_correct - misclassified, misclassified), abs=1e-10
    )


@pytest.mark.parametrize("threshold", [0, 0.5, 0.6, 0.7, 0.95, 1])
@pytest.mark.parametrize("name", TWO_CLASS_MODELS)
def test_reject_option_and_compute_reject_band_match_scipy_posteriors(name, threshold):
    model = TWO_CLASS_MODELS[name]

    def is_rejected(X):
        if threshold == 1:  # a posterior below 1 can round to 1
            return np.full(len(X), model.priors.all())
        return softmax(compute_scipy_log_joint(model, X), axis=1).max(axis=1) < threshold - 1e-13

    X, y = model.sample(20_000, 0)
    misclassified = compute_scipy_log_joint(model, X).argmax(axis=1) != y
    option = reject_option(model, threshold)
    assert option.rejected == pytest.approx(is_rejected(X).mean(), abs=0.012)
    assert option.error == pytest.approx((misclassified & ~is_rejected(X)).mean(), abs=0.012)
    band = compute_reject_band(model, threshold, *LIMITS)
    mismatches = POINTS[is_enclosed(band.loops, POINTS) != is_rejected(POINTS)]
    assert (
        not len(mismatches) or compute_distance_to_curves(band.edges, mismatches).max() < 2e-3
    )  # sagitta
    for edge in band.edges:
        assert model.posterior(edge).max(axis=1) == pytest.approx(threshold, abs=1e-6)
