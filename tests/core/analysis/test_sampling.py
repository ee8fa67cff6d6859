import numpy as np
import pytest

from bayes_core import bayes_error, class_errors, fit
from bayes_core.analysis.sampling import (
    draw_sample,
    find_best_models,
    fit_sample,
    simulate_true_errors,
)
from bayes_core.model.fitting import COVARIANCES
from tests.scenes import (
    EDGE_CASE_SCENES,
    REFERENCE_SCENES,
    TWO_CLASS_MODELS,
    generate_two_class_model,
)


def test_draw_sample_fit_approaches_bayes_error():
    model = EDGE_CASE_SCENES["vertical"][0]
    X, y = draw_sample(model, 10_000, 0)
    fitted = fit(X, y)
    assert bayes_error(model) == pytest.approx(0.1586553, abs=5e-8)
    assert 0 < class_errors(model, fitted).sum() - bayes_error(model) < 1e-3
    assert np.array_equal(draw_sample(model, 100, 0)[0][:100], X[:100])


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_simulate_true_errors_matches_fits_to_samples(covariance):
    model = REFERENCE_SCENES["Rotated and shifted"][0]
    errors = [
        class_errors(model, fit(*draw_sample(model, 6, seed), covariance, model.priors)).sum()
        for seed in range(300)
    ]
    standard_error = np.std(errors) / np.sqrt(len(errors))
    assert simulate_true_errors(model, 6, 0, 1500)[covariance].mean() == pytest.approx(
        np.mean(errors), abs=4 * standard_error
    )


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize(("seed", "class_size"), list(enumerate([3, 4, 20, 20, 10_000])))
def test_fit_sample_matches_moments_of_draw_sample(covariance, seed, class_size):
    model = generate_two_class_model(seed)
    X, y = draw_sample(model, class_size, seed, 7)
    covs = np.array([np.cov(X[y == k].T, ddof=0) for k in (0, 1)])
    covs = {"full": covs, "diagonal": covs * np.eye(2), "shared": [covs.mean(axis=0)] * 2}[
        covariance
    ]
    fitted = fit_sample(model, covariance, class_size, seed, 7)
    assert fitted.priors == pytest.approx(model.priors)
    for k, gaussian in enumerate(fitted.gaussians):
        assert gaussian.mean == pytest.approx(X[y == k].mean(axis=0))
        assert gaussian.cov == pytest.approx(covs[k])


@pytest.mark.parametrize("name", TWO_CLASS_MODELS)
def test_simulate_true_errors_is_at_least_bayes_error(name):
    for class_size in (3, 10_000):
        errors = simulate_true_errors(TWO_CLASS_MODELS[name], class_size, 0, 30)
        assert all(
            model_errors.shape == (30,) and model_errors.max() <= 1
            for model_errors in errors.values()
        )
        assert np.min([*errors.values()]) >= bayes_error(TWO_CLASS_MODELS[name]) - 2e-7
        assert find_best_models(errors)


def test_find_best_models_uses_paired_differences():
    rng = np.random.default_rng(0)
    shared_noise, noise = rng.random(100), np.resize([0.1, -0.1], 100)
    errors = {
        "diagonal": shared_noise + 0.015 + noise,
        "shared": shared_noise,
        "full": shared_noise + 1e-3,
    }
    assert find_best_models(errors) == ["diagonal", "shared"]


@pytest.mark.parametrize("class_size", [3, 5, 10_000])
def test_find_best_models_is_stable_across_seeds(class_size):
    best_model_sets = [
        set(
            find_best_models(
                simulate_true_errors(TWO_CLASS_MODELS["Circle"], class_size, seed, 120)
            )
        )
        for seed in range(30)
    ]
    assert set.intersection(*best_model_sets)
