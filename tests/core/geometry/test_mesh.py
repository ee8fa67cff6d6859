import numpy as np
import pytest
from scipy.special import softmax

from bayes_core.geometry.mesh import build_region_meshes
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    compute_scipy_log_joint,
    create_model,
    generate_multiclass_model,
    generate_two_class_model,
)

LIMITS = (-6.1, 6.3), (-5.2, 5.1)
MODELS = [*TWO_CLASS_MODELS.values(), *(generate_two_class_model(seed, 0.8) for seed in range(12))]
MODELS += map(generate_multiclass_model, range(18))
NARROW_CLASSES = create_model(
    [(-2, 2), (2, 2), (-2, -2), (2, -2)],
    [[[1, 0.999], [0.999, 1]], [[1, -0.99], [-0.99, 1]], np.diag([1e-3, 1]), 1e-3 * IDENTITY],
)


def compute_triangle_areas(mesh):
    vertices = mesh.points[mesh.triangles]
    return np.abs(np.linalg.det(vertices[:, 1:] - vertices[:, :1])) / 2


def compute_interpolation_errors(mesh, compute_height):
    """Return the height error of each triangle at its centroid."""
    centroids = mesh.points[mesh.triangles].mean(axis=1)
    return np.abs(
        compute_height(mesh.points)[mesh.triangles].mean(axis=1) - compute_height(centroids)
    )


@pytest.mark.parametrize("posterior", [False, True])
@pytest.mark.parametrize("model", [*MODELS, NARROW_CLASSES])
def test_build_region_meshes_tiles_window_by_predicted_class(model, posterior):
    meshes = build_region_meshes(model, *LIMITS, posterior)
    assert sum(compute_triangle_areas(mesh).sum() for mesh in meshes) == pytest.approx(
        np.diff(LIMITS).prod()
    )
    misclassified_area = 0
    for k, mesh in enumerate(meshes):
        assert len(mesh.points) < 2**16
        if len(mesh.points):
            scores = compute_scipy_log_joint(model, mesh.points[mesh.triangles].mean(axis=1))
            misclassified_area += compute_triangle_areas(mesh)[
                scores[:, k] < scores.max(axis=1) - 1e-9
            ].sum()
    assert misclassified_area < 2e-3 * np.diff(LIMITS).prod()


@pytest.mark.parametrize("model", TWO_CLASS_MODELS.values())
def test_build_region_meshes_meet_on_boundary(model):
    for k, mesh in enumerate(build_region_meshes(model, *LIMITS)):
        if len(mesh.points):
            scores = compute_scipy_log_joint(model, mesh.points)
            assert (scores[:, k] >= scores[:, 1 - k] - 1e-5).all()


@pytest.mark.parametrize(
    "model",
    [
        NARROW_CLASSES,
        TWO_CLASS_MODELS["speck"],
        TWO_CLASS_MODELS["needle"],
        TWO_CLASS_MODELS["Rotated"],
    ],
)
def test_build_region_meshes_resolves_density_peaks(model):
    meshes = build_region_meshes(model, *LIMITS)
    for gaussian in model.gaussians:

        def compute_relative_density(X, gaussian=gaussian):
            return np.exp(-(gaussian.mahalanobis(X) ** 2) / 2)

        assert max(compute_relative_density(mesh.points).max() for mesh in meshes) == pytest.approx(
            1
        )
        assert (
            max(
                compute_interpolation_errors(mesh, compute_relative_density).max()
                for mesh in meshes
            )
            < 0.07
        )


@pytest.mark.parametrize(
    "model",
    [
        TWO_CLASS_MODELS["tight"],
        TWO_CLASS_MODELS["Linear"],
        create_model([(-2, 0), (2, 0), (0, 3)], [0.05 * IDENTITY] * 3),
    ],
)
def test_build_region_meshes_resolves_posterior_slope(model):
    def compute_max_posterior(X):
        return softmax(compute_scipy_log_joint(model, X), axis=1).max(axis=1)

    for mesh in build_region_meshes(model, *LIMITS, posterior=True):
        assert (
            compute_interpolation_errors(mesh, compute_max_posterior)[
                compute_triangle_areas(mesh) > 1e-4
            ].max()
            < 0.08
        )
