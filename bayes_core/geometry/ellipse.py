"""Conversion between a 2 × 2 covariance and the angle and σ of its principal axes."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array
from bayes_core.geometry.conic import RELATIVE_TOLERANCE


def compute_principal_axes(
    cov: ArrayLike, reference_angle: float = 0.0
) -> tuple[float, tuple[float, float]]:
    """Compute the orientation and standard deviations of a covariance's principal axes.

    Parameters
    ----------
    cov : array_like of shape (2, 2)
    reference_angle : float
        In radians. The axis nearest to this angle is the first.

    Returns
    -------
    angle : float
        The angle of the first axis, in radians. For an isotropic `cov`, it is `reference_angle`.
    sigmas : tuple of float
        σ along the first axis and perpendicular to it.
    """
    (xx, xy), (_, yy) = np.asarray(cov, dtype=float).tolist()
    angle = reference_angle
    if math.hypot(xx - yy, 2 * xy) > RELATIVE_TOLERANCE * (xx + yy):
        major_angle = math.atan2(2 * xy, xx - yy) / 2
        angle += math.remainder(major_angle - reference_angle, math.pi / 2)

    def compute_sigma(x: float, y: float) -> float:
        return math.sqrt(xx * x * x + 2 * xy * x * y + yy * y * y)

    cos, sin = math.cos(angle), math.sin(angle)
    return angle, (compute_sigma(cos, sin), compute_sigma(-sin, cos))


def compute_eigenvalues(cov: ArrayLike) -> tuple[float, float]:
    """Return the eigenvalues of a 2 × 2 covariance, the larger first."""
    (xx, xy), (_, yy) = np.asarray(cov, dtype=float).tolist()
    larger = (xx + yy + math.hypot(xx - yy, 2 * xy)) / 2
    return larger, (xx * yy - xy * xy) / larger  # the other root would lose digits to cancellation


def compute_covariance_from_axes(angle: float, sigmas: Sequence[float]) -> Array:
    """Compute a covariance from its principal axes: the inverse of `compute_principal_axes`.

    Parameters
    ----------
    angle : float
        The angle of the first axis, in radians.
    sigmas : sequence of float
        σ along the first axis and perpendicular to it.

    Returns
    -------
    ndarray of shape (2, 2)
    """
    cos, sin = math.cos(angle), math.sin(angle)
    parallel_variance, perpendicular_variance = (sigma**2 for sigma in sigmas)
    xy = (parallel_variance - perpendicular_variance) * cos * sin
    return np.array(
        [
            [parallel_variance * cos**2 + perpendicular_variance * sin**2, xy],
            [xy, parallel_variance * sin**2 + perpendicular_variance * cos**2],
        ]
    )
