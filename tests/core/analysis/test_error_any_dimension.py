import gx2
import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.stats import chi2, f, ncx2, norm, ortho_group

from bayes_core import Quadratic, bayes_error, class_errors, fit, load_dataset, log_odds
from bayes_core.analysis.generalized_chi_square import compute_generalized_chi_square_cdf
from bayes_core.analysis.quadrature import compute_negative_probability
from tests.scenes import TWO_CLASS_MODELS, create_model, generate_two_class_model, transform_model


def generate_model(seed, feature_count):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(2, feature_count, 4 * feature_count))
    means = rng.normal(size=(2, feature_count))
    return create_model(means, factors @ factors.mT / 4, rng.uniform(0.2, 1, 2))


def add_noise_features(model, count):
    means = np.pad(model.means, ((0, 0), (0, count)))
    return create_model(means, [block_diag(cov, np.eye(count)) for cov in model.covs], model.priors)


def test_bayes_error_of_fukunaga_sets():
    identity, origin = np.eye(8), np.zeros(8)
    shifted = bayes_error(create_model([origin, 2.56 * identity[0]], [identity] * 2))
    scaled = bayes_error(create_model([origin] * 2, [identity, 4 * identity]))
    assert (shifted, scaled) == pytest.approx((0.1002726, 0.0900133), abs=5e-8)
    squared_radius = 8 * np.log(4) / 0.75
    expected = (chi2.sf(squared_radius, 8) + chi2.cdf(squared_radius / 4, 8)) / 2
    assert (shifted, scaled) == pytest.approx((norm.cdf(-1.28), expected), abs=1e-13)


@pytest.mark.parametrize("count", [1, 2, 7, 100])
@pytest.mark.parametrize("ratio", [1e-9, 0.3, 1.01, 40])
def test_cdf_of_indefinite_form_matches_f_distribution(count, ratio):
    a = np.r_[np.ones(count), np.full(3, -ratio)]
    expected = f.cdf(3 * ratio / count, count, 3)
    assert compute_generalized_chi_square_cdf(a, 0 * a, 0) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("quantile", [1e-8, 0.3, 0.999])
@pytest.mark.parametrize("offset", [0, 1, 300])
def test_cdf_with_flat_axis_matches_noncentral_chi_square(offset, quantile):
    c = 4 * offset**2 - ncx2.ppf(quantile, 4, 4 * offset**2)
    a = np.array([1.0, 1, 1, 1, 0])
    assert compute_generalized_chi_square_cdf(a, 2 * offset * a, c) == pytest.approx(quantile)


@pytest.mark.parametrize("offset", [0.3, 20, 34, 1e3])
def test_cdf_at_minimum_of_square_is_negligible(offset):
    a, b = np.array([1.0, 0]), np.array([2.0 * offset, 0])
    assert compute_generalized_chi_square_cdf(a, b, offset**2 * (1 + 1e-12)) < 1e-80


def test_cdf_matches_planar_quadrature_over_16_decades():
    rng = np.random.default_rng(0)
    for _ in range(400):
        a, b = rng.normal(size=(2, 2)) * 10 ** (rng.uniform(-1, 1, (2, 2)) * rng.choice([1, 8]))
        b *= rng.random(2) < 0.7
        sigma, vertex = np.sqrt(2 * a @ a + b @ b), (b * b / (4 * a)).sum()
        c = rng.choice([-a.sum(), vertex]) + sigma * rng.normal() * rng.choice([1e-5, 1, 3])
        expected = compute_negative_probability(Quadratic(np.diag(2 * a), b, [c]), 64)
        assert compute_generalized_chi_square_cdf(a, b, c) == pytest.approx(expected, abs=2e-10)


# With fewer features, the integral in gx2 does not converge to 1e-9.
@pytest.mark.parametrize("feature_count", [10, 16, 40])
@pytest.mark.parametrize("is_bayes_rule", [True, False])
def test_class_errors_match_gx2(feature_count, is_bayes_rule):
    model = generate_model(0, feature_count)
    rule = model if is_bayes_rule else generate_model(1, feature_count)
    q = gx2.norm_class_opt_bd(
        rule.means[0], rule.covs[0], rule.means[1], rule.covs[1], *rule.priors
    )
    second_rates = [
        gx2.cdf(0, *gx2.norm_quad_to_gx2_params(mean, cov, q), AbsTol=1e-11, RelTol=1e-11)
        for mean, cov in zip(model.means, model.covs, strict=True)
    ]
    expected = model.priors * [second_rates[0], 1 - second_rates[1]]
    assert class_errors(model, rule) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", TWO_CLASS_MODELS)
def test_noise_features_do_not_change_class_errors(name):
    model = TWO_CLASS_MODELS[name]
    extended = add_noise_features(model, 3)
    assert bayes_error(extended) == pytest.approx(bayes_error(model), abs=1e-9)
    if not name.startswith("tie"):  # rounding decides which class a tangent boundary favours
        assert class_errors(extended) == pytest.approx(class_errors(model), abs=1e-9)


def test_bayes_error_is_invariant_to_rotation_and_units():
    for seed in range(100):
        model = generate_two_class_model(seed, 1.0)
        matrix = np.logspace(-6, 6, 4)[:, None] * ortho_group.rvs(4, random_state=seed)
        transformed = transform_model(add_noise_features(model, 2), matrix, 0)
        assert bayes_error(transformed) == pytest.approx(bayes_error(model), abs=1e-9), seed


def test_class_errors_of_breast_cancer_fit_agree_between_methods():
    table = load_dataset("cancer")
    model = fit(table.iloc[:, :-1], table.iloc[:, -1])
    assert class_errors(model) == pytest.approx(class_errors(model, log_odds(model)), abs=1e-9)
