import numpy as np
import pytest
from scipy.stats import ks_2samp

from bayes_core import InputError, bayes_error, class_errors, decision_regions, fit, fit_logistic
from bayes_core.analysis.sample_errors import compute_sample_errors
from bayes_core.analysis.sampling import (
    MODEL_KINDS,
    compute_fitted_curves,
    draw_sample,
    find_best_models,
    fit_sample,
    simulate_true_errors,
)
from bayes_core.analysis.standard_samples import (
    compute_moments,
    draw_standard_moments,
    draw_with_moments,
)
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    compute_distance_to_curves,
    create_model,
    generate_multiclass_model,
)

LIMITS = (-6, 6), (-5, 5)
MODEL = create_model(
    [(-1, 2), (1, 0), (3, 3), (0, -3)],
    [[[1, 0.3], [0.3, 0.5]], np.diag([0.3, 0.4]), [[2, -1], [-1, 1]], IDENTITY],
    [1, 2, 3, 4],
)
MODELS = {
    "four classes": MODEL,
    "zero prior": MODEL.with_priors([1, 0, 1, 1]),
    "one prior": MODEL.with_priors([0, 0, 1, 0]),
    **{f"random {seed}": generate_multiclass_model(seed) for seed in (1, 4, 12)},
    **{
        name: TWO_CLASS_MODELS[name]
        for name in (
            "Rotated and shifted",
            "Hyperbola",
            "identical",
            "prior 0",
            "vertical",
            "speck",
        )
    },
}


def fit_points(model, kind, X, y):
    if kind == "logistic":
        return fit_logistic(X, y).with_priors(model.priors)
    return fit(X, y, kind, model.priors)


# The first and last point of each class of `model.subset(pair)`, as release 3.0.0 draws them.
@pytest.mark.parametrize(
    ("pair", "seed", "expected_x", "expected_y"),
    [
        (
            (0, 1),
            0,
            [-0.874269778907, -1.661528021815, 1.350773931985, 1.026868318542],
            [1.953130681126, 2.400265717666, 0.066344659404, 1.26642426683],
        ),
        (
            (1, 3),
            7,
            [1.000673782743, 0.820777828626, -0.274137855362, -0.250195400518],
            [0.188943267868, -0.233107863198, -3.890591838757, -1.476470599544],
        ),
        (
            (2, 0),
            999_999,
            [1.6994436806, 3.318912840819, -1.980523119407, -2.510915387942],
            [2.930384198885, 2.617917479862, 1.480298264273, -0.094691727343],
        ),
    ],
)
def test_draw_sample_keeps_released_points(pair, seed, expected_x, expected_y):
    points = draw_sample(MODEL, 20, seed, 0, pair=pair)[0].reshape(4, 20, 2)[list(pair)]
    assert points[:, [0, -1]].reshape(4, 2) == pytest.approx(
        np.c_[expected_x, expected_y], abs=1e-11
    )
    assert np.array_equal(points.reshape(40, 2), draw_sample(MODEL.subset(pair), 20, seed, 0)[0])


def test_simulate_true_errors_keeps_released_values():
    errors = simulate_true_errors(MODEL.subset([0, 1]), 5, 7, 2, MODEL_KINDS[::-1])
    assert errors["diagonal"] == pytest.approx([0.034774031, 0.011824997], abs=1e-7)
    assert errors["shared"] == pytest.approx([0.021028554, 0.012219158], abs=1e-7)
    assert errors["full"] == pytest.approx([0.025119302, 0.034384992], abs=1e-7)


def test_draw_sample_has_independent_extensible_streams():
    X, y = draw_sample(MODEL, 5000, 3, 0)
    Z = np.hstack([gaussian.whiten(X[y == k]) for k, gaussian in enumerate(MODEL.gaussians)])
    assert pytest.approx(np.eye(8), abs=0.06) == Z.T @ Z / 5000
    smaller = draw_sample(MODEL.subset([0, 1, 2]), 10, 3, 0)[0]
    assert smaller.reshape(3, 10, 2) == pytest.approx(X.reshape(4, 5000, 2)[:3, :10])


@pytest.mark.parametrize("moved", [None, {(0, 0): (40, -7), (3, 9): (1, 1), (2, 10): (0, 0)}])
@pytest.mark.parametrize("kind", MODEL_KINDS)
def test_fit_sample_matches_fit_to_points(kind, moved):
    expected_X, y = draw_sample(MODEL, 10, 5, 0, pair=(1, 3))
    if moved:
        expected_X[[0, 39]] = (40, -7), (1, 1)
    X, _ = draw_sample(MODEL, 10, 5, 0, pair=(1, 3), moved=moved)
    assert np.array_equal(X, expected_X)
    start = fit_sample(MODEL, "logistic", 10, 5, 0, pair=(1, 3))
    fitted = fit_sample(MODEL, kind, 10, 5, 0, pair=(1, 3), moved=moved, warm_start=start)
    expected = fit_points(MODEL, kind, X, y)
    assert fitted.posterior(X) == pytest.approx(expected.posterior(X), abs=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_compute_sample_errors_matches_each_fit(name):
    model = MODELS[name]
    X, y = draw_sample(model, 10, 4)
    fits = [fit_sample(model, kind, 10, 4) for kind in ("full", "logistic", "shared", "diagonal")]
    training_errors, true_errors = compute_sample_errors(model, fits, X.reshape(-1, 10, 2))
    miss_rates = np.array(
        [(fitted.predict(X) != y).reshape(-1, 10).mean(axis=1) for fitted in fits]
    )
    assert training_errors == pytest.approx(miss_rates @ model.priors)
    expected = [class_errors(model, fitted).sum() for fitted in fits]
    assert true_errors == pytest.approx(expected, abs=5e-7)


def test_fit_sample_corrects_logistic_intercept_for_priors():
    model = create_model([(0, 0), (2, 0), (0, 2)], [IDENTITY] * 3, [8, 1, 1])
    excess = class_errors(model, fit_sample(model, "logistic", 10_000, 0)).sum() - bayes_error(
        model
    )
    assert 0 < excess < 2e-4


def test_fit_sample_rejects_points_moved_onto_line():
    moved = {(0, index): (index, index) for index in range(3)}
    with pytest.raises(InputError, match="collinear"):
        fit_sample(MODEL, "full", 3, 0, moved=moved)


@pytest.mark.parametrize("kind", MODEL_KINDS)
@pytest.mark.parametrize("name", MODELS)
def test_compute_fitted_curves_matches_decision_regions(name, kind):
    model = MODELS[name]
    for class_size in (3, 200):
        draws = compute_fitted_curves(model, kind, class_size, 3, 3, *LIMITS, (1, 0))
        assert len(draws) == 3
        for i, curves in enumerate(draws):
            fitted = fit_points(model, kind, *draw_sample(model, class_size, 3, i, pair=(1, 0)))
            borders = decision_regions(fitted, *LIMITS).borders.values()
            expected = [curve for border in borders for curve in border]
            assert bool(curves) == bool(expected)
            for first, second in [(curves, expected), (expected, curves)] * bool(curves):
                assert compute_distance_to_curves(first, np.vstack(second)).max() < 8e-3


@pytest.mark.parametrize("kind", MODEL_KINDS)
def test_simulate_true_errors_matches_distribution_of_fits(kind):
    model = MODEL.subset([0, 1, 3])
    expected = [class_errors(model, fit_sample(model, kind, 6, seed)).sum() for seed in range(150)]
    assert ks_2samp(simulate_true_errors(model, 6, 0, 300, [kind])[kind], expected).pvalue > 0.01


def test_draw_with_moments_has_those_moments_and_normal_points():
    rng = np.random.default_rng(0)
    means, factors = draw_standard_moments(rng, (3000, 2), 4)
    points = draw_with_moments(rng, means, factors, 4)
    sample_means, scatters = compute_moments(points)
    assert np.allclose(sample_means, means)
    assert np.allclose(scatters, factors @ factors.mT)
    assert np.cov(points.reshape(-1, 8).T) == pytest.approx(np.eye(8), abs=0.06)


def test_simulate_true_errors_pairs_logistic_with_gaussian_fits():
    errors = simulate_true_errors(TWO_CLASS_MODELS["vertical"], 4000, 0, 60, MODEL_KINDS)
    assert (len(errors["logistic"]), len(errors["shared"])) == (50, 60)
    assert np.corrcoef(errors["logistic"], errors["shared"][:50])[0, 1] > 0.5
    assert "shared" in find_best_models(errors)


@pytest.mark.parametrize("name", MODELS)
def test_simulate_true_errors_is_between_bayes_error_and_one(name):
    errors = np.array([*simulate_true_errors(MODELS[name], 3, 0, 20, MODEL_KINDS).values()])
    assert bayes_error(MODELS[name]) - 1e-6 <= errors.min() <= errors.max() <= 1
