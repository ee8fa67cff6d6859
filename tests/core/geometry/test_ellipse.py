import numpy as np
import pytest

from bayes_core.geometry.ellipse import compute_covariance_from_axes, compute_principal_axes
from tests.scenes import (
    create_rotation_matrix,
    generate_covariance,
)


@pytest.mark.parametrize("seed", range(20))
def test_compute_principal_axes_returns_eigenvectors(seed):
    rng = np.random.default_rng(seed)
    cov, reference_angle = generate_covariance(rng, 1), rng.uniform(-7, 7)
    angle, sigmas = compute_principal_axes(cov, reference_angle)
    assert abs(angle - reference_angle) <= np.pi / 4
    assert cov @ create_rotation_matrix(angle) == pytest.approx(
        create_rotation_matrix(angle) * np.square(sigmas)
    )
    assert compute_covariance_from_axes(angle, sigmas) == pytest.approx(cov)


def test_compute_principal_axes_keeps_reference_angle_for_circle():
    angle, sigmas = compute_principal_axes([[4, 0], [0, 4]], 0.3)
    assert (angle, *sigmas) == pytest.approx((0.3, 2, 2))
