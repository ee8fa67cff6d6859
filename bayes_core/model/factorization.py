"""Cholesky factorization of covariances, and the tests for constant and collinear columns."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array

# A column is collinear if the other columns explain all but this fraction of its variance.
MIN_RESIDUAL_VARIANCE_RATIO = 1e-11
# A standard deviation below this fraction of the mean is rounding error.
RELATIVE_ROUNDING_ERROR = 8 * np.finfo(float).eps
MAX_DIRECT_INVERSE_SIZE = 32
# Cached, because building the mask takes longer than inverting a small matrix.
_get_lower_mask = lru_cache(maxsize=8)(np.tri)


def is_constant(sigma: Array, magnitude: Array) -> NDArray[np.bool_]:
    """Return whether each `sigma` is within the rounding error of values of that `magnitude`."""
    return sigma <= RELATIVE_ROUNDING_ERROR * magnitude


def factorize_covariances(
    covs: Array, magnitudes: Array
) -> tuple[Array, Array, Array, Array] | None:
    """Compute Cholesky factors. Singularity is tested on the correlations, so units do not matter.

    Parameters
    ----------
    covs : ndarray of shape (n_classes, n_features, n_features)
    magnitudes : ndarray of shape (n_classes, n_features)
        The size of the data, which bounds their rounding error.

    Returns
    -------
    tuple of four read-only ndarrays, or None
        `covs`, L, L⁻¹ and the log-determinants. None if any covariance is singular.
    """
    sigma = np.sqrt(covs.diagonal(axis1=1, axis2=2))
    if is_constant(sigma, magnitudes).any():
        return None
    if np.count_nonzero(covs) == sigma.size:
        correlation_factor = inverse_factor = np.eye(sigma.shape[1])[None]
    else:
        try:
            correlation_factor = np.linalg.cholesky(covs / (sigma[:, :, None] * sigma[:, None, :]))
        except np.linalg.LinAlgError:
            return None
        inverse_factor = _invert_lower_triangular(correlation_factor)
        # Each column's variance divided by its residual variance given the other columns.
        variance_inflation = np.einsum("kij,kij->kj", inverse_factor, inverse_factor)
        min_ratios = (
            MIN_RESIDUAL_VARIANCE_RATIO + (RELATIVE_ROUNDING_ERROR * magnitudes / sigma) ** 2
        )
        if (variance_inflation * min_ratios >= 1).any():
            return None
    log_det = 2 * np.log(sigma * correlation_factor.diagonal(axis1=1, axis2=2)).sum(axis=1)
    factors = (
        covs,
        correlation_factor * sigma[:, :, None],
        inverse_factor / sigma[:, None, :],
        log_det,
    )
    for factor in factors:
        factor.flags.writeable = False
    return factors


def _invert_lower_triangular(factors: Array) -> Array:
    """Invert `factors`, (n, d, d), by blocks: numpy's general inverse takes 8 times the work."""
    size = factors.shape[1]
    if size <= MAX_DIRECT_INVERSE_SIZE:
        return np.linalg.inv(factors) * _get_lower_mask(size)
    half, inverses = size // 2, np.zeros_like(factors)
    inverses[:, :half, :half] = top = _invert_lower_triangular(factors[:, :half, :half])
    inverses[:, half:, half:] = bottom = _invert_lower_triangular(factors[:, half:, half:])
    inverses[:, half:, :half] = -bottom @ (factors[:, half:, :half] @ top)
    return inverses


def find_first_dependent_column(cov: Array, magnitude: Array) -> int:
    """Return the first index j for which the leading block of `cov` through j is singular."""

    def is_singular_through(j: int) -> bool:
        return factorize_covariances(cov[None, : j + 1, : j + 1], magnitude[None, : j + 1]) is None

    return bisect_left(range(len(cov) - 1), True, key=is_singular_through)
