import numpy as np
import pytest

from bayes_core import decision_regions, fit
from bayes_core.model.fitting import COVARIANCES
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    compute_scipy_log_joint,
    create_model,
    generate_covariance,
    generate_multiclass_model,
    generate_two_class_model,
    is_enclosed,
    transform_model,
)

LIMITS = (-6.1, 6.3), (-5.2, 5.1)
POINTS = np.random.default_rng(0).uniform(*np.transpose(LIMITS), (500, 2))


def generate_many_class_model(seed):
    rng = np.random.default_rng(seed)
    class_count = rng.integers(3, 12)
    covs = (
        [generate_covariance(rng, 0.3) for _ in range(class_count)]
        if seed % 3
        else [IDENTITY] * class_count
    )
    return create_model(rng.uniform(-4, 4, (class_count, 2)), covs, rng.random(class_count))


def assert_outlines_enclose(regions, expected_indices, points=POINTS):
    for k, loops in enumerate(regions.outlines):
        # A point may fall between a chord and its arc.
        assert (is_enclosed(loops, points) != (expected_indices == k)).sum() <= 1


@pytest.mark.parametrize(
    "model",
    [
        *TWO_CLASS_MODELS.values(),
        *(generate_two_class_model(seed, 0.8) for seed in range(30)),
        *map(generate_many_class_model, range(25)),
        *map(generate_multiclass_model, range(72)),
        create_model([(-1, -1), (-1, 1), (1, -1), (1, 1)], [IDENTITY] * 4),
        create_model([(-1, 0), (0, 2), (1, 0)], [IDENTITY] * 3, [0, 1, 0]),
    ],
)
def test_decision_regions_match_scipy_predictions(model):
    regions = decision_regions(model, *LIMITS)
    assert_outlines_enclose(regions, compute_scipy_log_joint(model, POINTS).argmax(axis=1))
    for (i, j), curves in regions.borders.items():
        for curve in curves:
            scores = compute_scipy_log_joint(model, curve)
            assert np.abs(scores[:, i] - scores[:, j]).max() < 4e-6
            assert (scores.max(axis=1) - scores[:, i]).max() < 4e-6


@pytest.mark.parametrize("seed", range(12))
def test_decision_regions_borders_end_on_perimeter_or_triple_point(seed):
    borders = decision_regions(generate_many_class_model(seed), *LIMITS).borders.values()
    curves = [c for pair_curves in borders for c in pair_curves if not np.allclose(c[0], c[-1])]
    endpoints = np.vstack([curve[[0, -1]] for curve in curves])
    interior_endpoints = endpoints[np.abs(endpoints[:, :, None] - LIMITS).min(axis=(1, 2)) > 1e-6]
    coincident_counts = (
        np.linalg.norm(interior_endpoints[:, None] - interior_endpoints, axis=2) < 1e-9
    ).sum(axis=1)
    assert set(coincident_counts) <= {2, 3}  # a closed ellipse has two coincident endpoints


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 0, 1)])
@pytest.mark.parametrize("step", [(1, 0), (0.6, 0.8)])
def test_decision_regions_with_three_classes_tied_on_line(order, step):
    model = create_model(np.outer([-1, 0, 1], step), [IDENTITY] * 3, [1, np.exp(-0.5), 1]).subset(
        order
    )
    assert_outlines_enclose(
        decision_regions(model, *LIMITS), compute_scipy_log_joint(model, POINTS).argmax(axis=1)
    )


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_decision_regions_with_near_duplicate_class(covariance):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows, others = rng.integers(-5, 6, (2, 7, 2))
        y = np.repeat(rng.permutation(3), 7)
        model = fit(np.vstack([rows, rng.permutation(rows), others]), y, covariance)
        third_class = y[-1]
        expected_indices = compute_scipy_log_joint(model, POINTS).argmax(axis=1)
        expected_indices = np.where(expected_indices == third_class, third_class, min(y[0], y[7]))
        assert_outlines_enclose(decision_regions(model, *LIMITS), expected_indices)


@pytest.mark.parametrize("seed", range(6))
def test_decision_regions_are_scale_invariant(seed):
    model, scale, shift = (
        generate_many_class_model(seed),
        np.array([1e-3, 1e3]),
        np.array([1, -1e6]),
    )
    regions = decision_regions(
        transform_model(model, np.diag(scale), shift), *(LIMITS * scale[:, None] + shift[:, None])
    )
    assert_outlines_enclose(regions, model.predict_indices(POINTS), POINTS * scale + shift)


def test_decision_regions_precision_in_very_large_window():
    model = create_model([(-1, 0), (1, 0), (0, 2)], [IDENTITY] * 3)
    regions = decision_regions(model, *np.multiply(LIMITS, 1e11))
    means = np.array([gaussian.mean for gaussian in model.gaussians])
    assert_outlines_enclose(regions, (POINTS @ means.T).argmax(axis=1), POINTS * 1e11)
