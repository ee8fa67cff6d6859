import numpy as np
import pytest
from scipy.special import expit, softmax
from scipy.stats import norm

from bayes_core import bayes_error, reject_option
from bayes_core.analysis.decision_problem import DecisionProblem
from bayes_core.analysis.error import expected_risk
from bayes_core.analysis.reject import compute_reject_band
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    compute_distance_to_curves,
    create_model,
    generate_multiclass_model,
    is_enclosed,
)

LIMITS = (-6.1, 6.3), (-5.2, 5.1)
POINTS = np.random.default_rng(0).uniform(*np.transpose(LIMITS), (2000, 2))
THRESHOLDS = 0.3, 0.38, 0.47, 0.5, 0.62, 0.9, 0.999
# A Fibonacci lattice of standard normal points integrates an indicator to about 3e-5.
LATTICE = norm.ppf((np.outer([1, 196_418], np.arange(317_811)) % 317_811 + 0.5) / 317_811)
NEEDLE = [[1, 0.999999], [0.999999, 1]]
MODELS = {
    "overlapping": create_model(
        [(-1, 0), (1, 0.5), (0, 1), (0.3, -1)],
        [IDENTITY, [[2, 1], [1, 1]], 0.3 * IDENTITY, np.diag([0.2, 3])],
        [3, 2, 1, 2],
    ),
    "collinear": create_model([(-1, 0), (0, 0), (1, 0)], [IDENTITY] * 3),
    "concentric": create_model([(0, 0)] * 3, [v * IDENTITY for v in (0.5, 1, 3)]),
    "tiny": create_model([(0, 0), (1, 0), (0.4, 0.3)], [IDENTITY, IDENTITY, 1e-3 * IDENTITY]),
    "near-singular": create_model([(0, 0), (1, 0), (0.1, 0)], [NEEDLE, IDENTITY, 2 * IDENTITY]),
    "far apart": create_model(
        [(1e6, 0), (1e6, 1e-3), (1e6 + 1e-3, 0), (-1e6, 0)],
        [1e-6 * IDENTITY] * 3 + [1e8 * IDENTITY],
    ),
    "zero prior": create_model([(0, 0), (9, 9), (1, 0), (0, 1)], [IDENTITY] * 4, [1, 0, 2, 1]),
    **{f"random {seed}": generate_multiclass_model(seed) for seed in (0, 7, 10)},
}


def compute_lattice_posteriors(model, k):
    offsets = np.linalg.cholesky(model.covs[k]) @ LATTICE
    scores = []
    for mean, cov, log_prior in zip(model.means, model.covs, model.log_priors, strict=True):
        whitening = np.linalg.inv(np.linalg.cholesky(cov))
        z = whitening @ (offsets + (model.means[k] - mean)[:, None])
        scores.append(log_prior - ((z * z).sum(axis=0) + np.linalg.slogdet(cov)[1]) / 2)
    return softmax(scores, axis=0)


@pytest.mark.parametrize("name", MODELS)
def test_reject_option_matches_lattice_integral(name):
    model, costs = MODELS[name], np.array([1, 4, 0.5, 2])[: len(MODELS[name].labels)]
    expected = np.zeros((len(THRESHOLDS), 3))
    for k, prior in enumerate(model.priors):
        posteriors = compute_lattice_posteriors(model, k)
        highest, weighted = posteriors.max(axis=0), posteriors * costs[:, None]
        is_missed, is_costly = posteriors[k] < highest, weighted[k] < weighted.max(axis=0)
        for row, threshold in zip(expected, THRESHOLDS, strict=True):
            is_accepted = highest >= threshold - 2.5e-13
            events = ~is_accepted, is_accepted & is_missed, is_accepted & is_costly
            row += prior * np.count_nonzero(events, axis=1) / len(highest)
    for row, threshold in zip(expected, THRESHOLDS, strict=True):
        option, with_costs = reject_option(model, threshold), reject_option(model, threshold, costs)
        assert (option.rejected, option.error, with_costs.error) == pytest.approx(row, abs=1e-4)
        assert with_costs.rejected == pytest.approx(option.rejected, abs=5e-5)


@pytest.mark.parametrize("name", TWO_CLASS_MODELS)
def test_distant_third_class_leaves_two_class_result(name):
    pair = TWO_CLASS_MODELS[name]
    model = create_model([*pair.means, (500, 0)], [*pair.covs, IDENTITY], [*pair.priors, 1])
    option, expected = reject_option(model, 0.85, [3, 1, 1]), reject_option(pair, 0.85, [3, 1])
    assert (option.rejected, option.error, *option.class_risks) == pytest.approx(
        np.array([expected.rejected, expected.error, *expected.class_risks, 0]) / 2, abs=5e-5
    )


@pytest.mark.parametrize("threshold", [0.45, 0.8])
def test_reject_option_in_1d_matches_numerical_integral(threshold):
    means, sigmas = np.array([-1, 0, 0.5, 2]), np.array([1, 2, 0.3, 1])
    x = np.linspace(-14, 14, 400_001)
    joints = norm.pdf(x[:, None], means, sigmas) / 4
    total, highest = joints.sum(axis=1), joints.max(axis=1)
    is_rejected = highest < threshold * total
    expected = np.trapezoid([total * is_rejected, (total - highest) * ~is_rejected], x)
    option = reject_option(create_model(means, sigmas**2), threshold)
    assert (option.rejected, option.error) == pytest.approx(expected, abs=5e-5)


def test_reject_option_at_extreme_thresholds():
    model, costs = MODELS["overlapping"], (1, 2, 3, 4)
    assert reject_option(model, 0.25).rejected == 0
    assert reject_option(model, 0.25).error == bayes_error(model)
    assert DecisionProblem(model, costs).evaluate_min_risk_rule().risk == pytest.approx(
        expected_risk(model, costs)
    )
    assert (reject_option(model, 1).rejected, reject_option(model, 1).error) == (1, 0)
    assert is_enclosed(compute_reject_band(model, 1, *LIMITS).loops, POINTS).all()
    certain = reject_option(model.with_priors([0, 0, 1, 0]), 1)
    assert (certain.rejected, certain.error) == (0, 0)


def test_reject_option_with_identical_classes():
    model = create_model([(1, 1)] * 3, [IDENTITY] * 3, [2, 2, 1])
    assert reject_option(model, 0.4).class_risks == pytest.approx((0, 0.4, 0.2))
    assert reject_option(model, 0.401).rejected == 1


def test_reject_option_of_two_classes_in_four_dimensions():
    option = reject_option(create_model([np.zeros(4), np.ones(4)], [np.eye(4)] * 2), expit(2))
    assert (option.rejected, option.error) == pytest.approx((0.5 - norm.cdf(-2), norm.cdf(-2)))


@pytest.mark.parametrize("threshold", THRESHOLDS)
@pytest.mark.parametrize("name", MODELS)
def test_compute_reject_band_matches_posteriors(name, threshold):
    model = MODELS[name]
    band = compute_reject_band(model, threshold, *LIMITS)
    is_rejected = model.posterior(POINTS).max(axis=1) < threshold - 2.5e-13
    mismatches = POINTS[is_enclosed(band.loops, POINTS) != is_rejected]
    assert not len(mismatches) or compute_distance_to_curves(band.edges, mismatches).max() < 6e-3
    assert all(np.array_equal(loop[0], loop[-1]) for loop in band.loops)
    for edge in band.edges:
        inner_points = edge[np.abs(edge[:, 1] + 0.05) < 5.14]
        highest = model.posterior(inner_points).max(axis=1)
        assert highest == pytest.approx(threshold, abs=0.03 if name == "near-singular" else 1e-3)


def test_compute_reject_band_finds_narrow_vertical_band():
    model = create_model([(-3, 0), (0, 0), (3, 0)], [0.02 * IDENTITY] * 3)
    half_width = 0.02 * np.log(9) / 3
    band = compute_reject_band(model, 0.9, *LIMITS)
    x = np.add.outer([-1.5, 1.5], half_width * np.array([-1.3, -0.7, 0.7, 1.3])).ravel()
    assert is_enclosed(band.loops, np.c_[x, x]).tolist() == [False, True, True, False] * 2
