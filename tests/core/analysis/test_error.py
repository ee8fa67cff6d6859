import numpy as np
import pytest
from scipy.integrate import quad, trapezoid
from scipy.stats import ncx2, norm
from sklearn.metrics import roc_auc_score

import bayes_core as core
from bayes_core import (
    BayesClassifier,
    Gaussian,
    InputError,
    Quadratic,
    bayes_error,
    class_errors,
    roc_curve,
)
from bayes_core.analysis.error import (
    compute_roc_thresholds,
    expected_risk,
    minimum_distance_rule,
    roc_area,
)
from tests.scenes import (
    EDGE_CASE_SCENES,
    IDENTITY,
    REFERENCE_SCENES,
    TWO_CLASS_MODELS,
    create_rotation_matrix,
    create_two_class_model,
    generate_five_feature_model,
    generate_multiclass_model,
    generate_two_class_model,
    transform_model,
)

TWO_CLASS_MODEL = TWO_CLASS_MODELS["Hyperbola"]


def integrate_polar_miss_rate(true_model, k, rule):
    """Integrate exactly along each ray from the mean, and adaptively over the angle."""
    true_gaussian = true_model.gaussians[k]
    L = np.linalg.cholesky(true_gaussian.cov)
    A, b, c = np.zeros((2, 2)), np.zeros(2), 0.0
    for j, (gaussian, prior) in enumerate(zip(rule.gaussians, rule.priors, strict=True)):
        sign, P, mean_difference = (
            (1 if j == k else -1),
            np.linalg.inv(gaussian.cov),
            true_gaussian.mean - gaussian.mean,
        )
        A, b = A - sign * L.T @ P @ L / 2, b - sign * mean_difference @ P @ L
        c += sign * (
            np.log(prior)
            - np.linalg.slogdet(gaussian.cov)[1] / 2
            - mean_difference @ P @ mean_difference / 2
        )

    def integrate_ray(angle):
        u = np.array([np.cos(angle), np.sin(angle)])
        qa, qb = u @ A @ u, b @ u
        if qb * qb <= 4 * qa * c:
            return float(c < 0)
        q = -(qb + np.copysign(np.sqrt(qb * qb - 4 * qa * c), qb)) / 2
        radii = sorted(r for r in [c / q] + ([q / qa] if qa else []) if r > 0)
        tails = np.exp(-np.square([0, *radii, np.inf]) / 2)
        return -np.diff(tails)[int(c >= 0) :: 2].sum()

    # The integrand is not smooth where a ray is tangent to the conic or parallel to an asymptote.
    breakpoints = [np.arctan2(b[0], -b[1])]
    for M in (np.outer(b, b) - 4 * c * A, A):
        breakpoints += [np.arctan(t.real) for t in np.roots([M[1, 1], 2 * M[0, 1], M[0, 0]])]
    points = np.r_[breakpoints, np.add(breakpoints, np.pi)] % (2 * np.pi)
    return (
        quad(integrate_ray, 0, 2 * np.pi, points=points, epsabs=1e-11, epsrel=0, limit=500)[0]
        / 2
        / np.pi
    )


@pytest.mark.parametrize("mean_difference", [0, 1e-6, 0.3, 3, 12, 1e4])
def test_roc_area_with_shared_covariance(mean_difference):
    assert roc_area(
        create_two_class_model((0, 0), IDENTITY, (mean_difference, 0), IDENTITY)
    ) == pytest.approx(norm.cdf(mean_difference / 2**0.5), abs=1e-11)


@pytest.mark.parametrize("ratio", [1 + 1e-6, 2, 1e8])
def test_roc_area_with_concentric_classes(ratio):
    model = create_two_class_model((0, 0), IDENTITY, (0, 0), ratio * IDENTITY)
    assert roc_area(model) == pytest.approx(ratio / (1 + ratio), abs=1e-11)


@pytest.mark.parametrize("model", TWO_CLASS_MODELS.values())
def test_roc_area_matches_integral_of_roc_curve(model):
    false_positive_rates, true_positive_rates = roc_curve(
        model, compute_roc_thresholds(model, 400)
    ).T
    assert roc_area(model) == pytest.approx(
        trapezoid(true_positive_rates, false_positive_rates), abs=1e-4
    )


def test_roc_area_matches_sklearn_in_five_dimensions():
    model = generate_five_feature_model()
    X, y = model.sample(100_000, 0)
    assert roc_area(model) == pytest.approx(roc_auc_score(y, model.posterior(X)[:, 1]), abs=2e-3)


@pytest.mark.parametrize("model", TWO_CLASS_MODELS.values())
def test_minimum_distance_rule_error_matches_closed_form(model):
    mean_difference = model.gaussians[1].mean - model.gaussians[0].mean
    rates = [0, 1]  # equal means tie, and a tie resolves to class 1
    if mean_difference.any():
        rates = [
            norm.cdf(
                -mean_difference
                @ mean_difference
                / 2
                / np.sqrt(mean_difference @ gaussian.cov @ mean_difference)
            )
            for gaussian in model.gaussians
        ]
    errors = class_errors(model, minimum_distance_rule(model))
    assert errors == pytest.approx(model.priors * rates, abs=1e-11)


def test_expected_risk_with_shared_covariance():
    model, distance = TWO_CLASS_MODELS["Linear"], np.sqrt(8)
    miss_rates = norm.cdf(
        [-distance / 2 - np.log(3) / distance, -distance / 2 + np.log(3) / distance]
    )
    assert expected_risk(model, [3, 1]) == pytest.approx(miss_rates @ [1.5, 0.5])
    assert expected_risk(model, [3, 1], model) == pytest.approx(2 * norm.cdf(-distance / 2))


@pytest.mark.parametrize(
    "model", [*TWO_CLASS_MODELS.values(), *map(generate_multiclass_model, range(6))]
)
def test_expected_risk_default_rule_minimizes_risk(model):
    class_count = len(model.labels)
    assert expected_risk(model, np.ones(class_count)) == pytest.approx(bayes_error(model))
    for costs in (
        np.arange(class_count),
        np.arange(class_count)[::-1],
        np.arange(class_count) * 5 + 1,
        np.zeros(class_count),
    ):
        assert 0 <= expected_risk(model, costs) <= expected_risk(model, costs, model) + 1e-9


def test_class_errors_accepts_asymmetric_quadratic_from_lists():
    asymmetric, symmetric = (
        Quadratic(A, [1, 0], 0.5) for A in ([[0, 2], [0, 0]], [[0, 1], [1, 0]])
    )
    assert core.class_errors(TWO_CLASS_MODEL, asymmetric) == pytest.approx(
        core.class_errors(TWO_CLASS_MODEL, symmetric)
    )


@pytest.mark.parametrize("name", REFERENCE_SCENES)
def test_bayes_error_matches_reference_and_is_affine_invariant(name):
    model, _, error = REFERENCE_SCENES[name]
    assert bayes_error(model) == pytest.approx(error, abs=5e-8)
    skewed = transform_model(model, np.diag([1e-6, 1e5]) @ create_rotation_matrix(1), (1e-4, -1e7))
    assert bayes_error(skewed) == pytest.approx(bayes_error(model), abs=1e-10)


@pytest.mark.parametrize("seed", range(40))
def test_class_errors_match_polar_integration(seed):
    model = generate_two_class_model(seed, decades=0.7)
    rule = model if seed % 2 else generate_two_class_model(seed + 1000, decades=0.7)
    if np.array_equal(*(gaussian.mean for gaussian in rule.gaussians)):
        rule = REFERENCE_SCENES["Crossing lines"][0]
    expected = [model.priors[k] * integrate_polar_miss_rate(model, k, rule) for k in (0, 1)]
    assert class_errors(model, rule) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("variance", [1e-8, 1e-3, 0.5, 0.99])
@pytest.mark.parametrize("mean_difference", [0, 0.3, 4])
def test_class_errors_match_noncentral_chi_square(variance, mean_difference):
    centre = mean_difference / (1 - variance)
    squared_radius = (mean_difference * centre - 2 * np.log(variance)) * variance / (1 - variance)
    first = ncx2.cdf(squared_radius, 2, centre**2)
    second = ncx2.sf(squared_radius / variance, 2, (centre - mean_difference) ** 2 / variance)
    model = create_two_class_model((0, 0), IDENTITY, (mean_difference, 0), variance * IDENTITY)
    assert class_errors(model) == pytest.approx([first / 2, second / 2], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("identical", 0.5),
        ("prior only", 0.3),
        ("prior 0", 0),
        ("prior 1", 0),
        ("tie at a point", 0.2),
        ("tie on a line", 1 / 3),
        ("far apart", 0),
        ("a trillionth", norm.cdf(-np.sqrt(2))),
        ("cross at the mean", 2 / np.pi * np.arctan(np.sqrt(0.5))),
    ],
)
def test_bayes_error_of_degenerate_scenes(name, error):
    assert bayes_error(EDGE_CASE_SCENES[name][0]) == pytest.approx(error, abs=1e-9)


def test_bayes_error_is_symmetric_and_bounded_for_extreme_parameters():
    for seed in range(300):
        model = generate_two_class_model(seed)
        swapped = BayesClassifier(model.gaussians[::-1], model.priors[::-1])
        assert 0 <= bayes_error(model) <= model.priors.min() + 1e-9
        assert bayes_error(transform_model(swapped, IDENTITY[::-1])) == pytest.approx(
            bayes_error(model), abs=1e-9
        )


def test_class_errors_with_quadratic_rule():
    rule = Quadratic(np.zeros((2, 2)), np.array([1.0, 0]), -0.5)
    assert class_errors(EDGE_CASE_SCENES["vertical"][0], rule) == pytest.approx(
        norm.cdf([-0.5, -1.5]) / 2
    )


def test_bayes_error_rejects_three_classes_on_three_features():
    with pytest.raises(InputError, match="1-D or 2-D"):
        bayes_error(BayesClassifier([Gaussian([0, 0, 0], np.eye(3))] * 3))


def test_roc_curve_with_shared_covariance_is_binormal():
    model = REFERENCE_SCENES["Shifted"][0]
    t, distance = compute_roc_thresholds(model), np.sqrt(8)
    expected = np.c_[norm.sf(t / distance + distance / 2), norm.sf(t / distance - distance / 2)]
    assert roc_curve(model, t) == pytest.approx(expected, abs=1e-9)
