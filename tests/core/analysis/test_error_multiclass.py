import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from bayes_core import bayes_error, class_errors
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    create_model,
    create_rotation_matrix,
    generate_covariance,
    generate_multiclass_model,
    transform_model,
)


def integrate_polar_errors(true_model, rule, ray_count=100_000):
    """Integrate exactly along each ray from a class's mean, and average over the rays."""
    angles = (np.arange(ray_count) + 0.5) * 2 * np.pi / ray_count
    errors = []
    for k, true_gaussian in enumerate(true_model.gaussians):
        steps = np.c_[np.cos(angles), np.sin(angles)] @ np.linalg.cholesky(true_gaussian.cov).T
        terms = []
        for gaussian, prior in zip(rule.gaussians, rule.priors, strict=True):
            P, mean_difference = np.linalg.inv(gaussian.cov), true_gaussian.mean - gaussian.mean
            constant = (
                np.log(prior)
                - np.linalg.slogdet(gaussian.cov)[1] / 2
                - mean_difference @ P @ mean_difference / 2
            )
            terms.append(
                [
                    -((steps @ P) * steps).sum(1) / 2,
                    -steps @ P @ mean_difference,
                    np.full(ray_count, constant),
                ]
            )
        a, b, c = np.delete(np.array(terms) - terms[k], k, axis=0).transpose(1, 0, 2)
        with np.errstate(all="ignore"):
            q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
            radii = np.nan_to_num(np.vstack([q / a, c / q, np.full((2, ray_count), [[0], [9]])]))
        radii = np.sort(radii.clip(0, 9), axis=0)
        r = (radii[1:] + radii[:-1])[:, None] / 2
        is_misclassified = ((a * r + b) * r + c > 0).any(axis=1)
        errors.append(
            (is_misclassified * -np.diff(np.exp(-(radii**2) / 2), axis=0)).sum(axis=0).mean()
        )
    return true_model.priors * errors


@pytest.mark.parametrize("seed", [0, 1, 2, 6, 8, 18])
def test_class_errors_match_polar_integration(seed):
    model = generate_multiclass_model(seed)
    assert class_errors(model) == pytest.approx(integrate_polar_errors(model, model), abs=1e-7)


def test_class_errors_with_other_model_as_rule():
    true_model, rule = (generate_multiclass_model(seed).subset([0, 1, 2]) for seed in (0, 18))
    assert class_errors(true_model, rule) == pytest.approx(
        integrate_polar_errors(true_model, rule), abs=1e-7
    )


@pytest.mark.parametrize("seed", range(10))
def test_class_errors_with_shared_covariance_match_bivariate_normal_cdf(seed):
    rng = np.random.default_rng(seed)
    means, cov = rng.normal(size=(3, 2)), generate_covariance(rng, 0.3)
    model = create_model(means, [cov] * 3, rng.random(3))
    for k, error in enumerate(class_errors(model)):
        mean_differences = np.delete(means - means[k], k, axis=0)
        log_odds_cov = mean_differences @ np.linalg.solve(cov, mean_differences.T)
        mean_log_odds = np.diag(log_odds_cov) / 2 + np.delete(
            np.log(model.priors[k] / model.priors), k
        )
        accuracy = multivariate_normal(cov=log_odds_cov, abseps=1e-11, releps=0).cdf(mean_log_odds)
        assert error == pytest.approx(model.priors[k] * (1 - accuracy), abs=1e-9)


@pytest.mark.parametrize("side", [2, 5])
def test_bayes_error_of_square_lattice(side):
    model = create_model(list(np.ndindex(side, side)), [0.25 * IDENTITY] * side**2)
    axis_accuracy = 1 - 2 * (side - 1) / side * norm.cdf(-1)
    assert bayes_error(model) == pytest.approx(1 - axis_accuracy**2, abs=1e-9)


def test_class_errors_of_concentric_classes():
    variances = np.array([1e-4, 1, 4, 900])
    model = create_model([(3, 1)] * 4, [v * IDENTITY for v in variances])
    squared_radii = np.r_[0, 2 * np.diff(np.log(variances)) / -np.diff(1 / variances), np.inf]
    accuracy = np.exp(-squared_radii[:-1] / variances / 2) - np.exp(
        -squared_radii[1:] / variances / 2
    )
    assert class_errors(model) == pytest.approx((1 - accuracy) / 4, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_bayes_error_in_1d_matches_numerical_integral(seed):
    rng = np.random.default_rng(seed)
    means, sigmas = rng.normal(size=5), rng.uniform(0.2, 2, 5)
    model = create_model(means, sigmas**2, rng.random(5))
    x = np.linspace(-16, 16, 400_001)
    max_joint = (model.priors * norm.pdf(x[:, None], means, sigmas)).max(axis=1)
    assert bayes_error(model) == pytest.approx(1 - np.trapezoid(max_joint, x), abs=1e-8)


@pytest.mark.parametrize("name", TWO_CLASS_MODELS)
def test_class_errors_with_zero_prior_or_duplicate_class(name):
    pair = TWO_CLASS_MODELS[name]
    means, covs = (
        [getattr(gaussian, attribute) for gaussian in pair.gaussians]
        for attribute in ("mean", "cov")
    )
    with_zero_prior = create_model([(0, 0), *means], [IDENTITY, *covs], [0, *pair.priors])
    assert class_errors(with_zero_prior) == pytest.approx([0, *class_errors(pair)], abs=1e-9)
    priors = [*pair.priors, pair.priors[1]]
    with_duplicate = create_model([*means, means[1]], [*covs, covs[1]], priors)
    expected = [*class_errors(pair), pair.priors[1]]  # a tie resolves to the lower index
    assert class_errors(with_duplicate) * sum(priors) == pytest.approx(expected, abs=1e-9)


def test_bayes_error_is_invariant_to_class_order_and_scale():
    for seed in range(200):
        model = generate_multiclass_model(seed)
        reversed_model = model.subset(range(len(model.labels))[::-1])
        transformed = transform_model(
            reversed_model, np.diag([1e-3, 1e4]) @ create_rotation_matrix(seed)
        )
        assert bayes_error(transformed) == pytest.approx(bayes_error(model), abs=2e-8), seed
