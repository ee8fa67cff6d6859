"""The normal and χ² distribution functions, for the browser's worker, which has no SciPy."""

import math
from functools import cache

import numpy as np

from bayes_core.arrays import Array

LOG_2PI = math.log(2 * math.pi)
# Φ underflows below MIN_Z and rounds to 1 above MAX_Z.
MIN_Z, MAX_Z = -37.5, 8.5
CELLS_PER_UNIT = 256


def compute_normal_cdf(z: Array) -> Array:
    """Compute the standard normal CDF Φ(z), by piecewise cubic interpolation of ln Φ.

    Parameters
    ----------
    z : ndarray
        NaN is treated as −∞.

    Returns
    -------
    ndarray of the shape of `z`
        Accurate to 12 significant digits, in the lower tail too.
    """
    offset = (np.fmin(np.fmax(z, MIN_Z), MAX_Z) - MIN_Z) * CELLS_PER_UNIT
    cell_index = offset.astype(np.intp)
    offset -= cell_index
    leading_coefficients, *lower_coefficients = _compute_log_cdf_coefficients()
    log_cdf = leading_coefficients.take(cell_index)
    for coefficients in lower_coefficients:
        log_cdf *= offset
        log_cdf += coefficients.take(cell_index)
    return np.exp(log_cdf)


@cache
def _compute_log_cdf_coefficients() -> tuple[Array, Array, Array, Array]:
    """Return each cell's Hermite cubic for ln Φ, highest power first, in an offset from 0 to 1."""
    z = MIN_Z + np.arange((MAX_Z - MIN_Z) * CELLS_PER_UNIT + 2) / CELLS_PER_UNIT
    values = np.log([math.erfc(x) / 2 for x in (-z / math.sqrt(2)).tolist()])
    slopes = np.exp(-(z * z + LOG_2PI) / 2 - values) / CELLS_PER_UNIT
    increments, left_slopes, right_slopes = np.diff(values), slopes[:-1], slopes[1:]
    # The first cell receives every z at which Φ underflows.
    constants = np.r_[-np.inf, values[1:-1]]
    return (
        left_slopes + right_slopes - 2 * increments,
        3 * increments - 2 * left_slopes - right_slopes,
        left_slopes,
        constants,
    )


def compute_chi_square_tail(x: float, degrees_of_freedom: int) -> float:
    """Compute the χ² survival function P(χ² > x), as a finite sum.

    Parameters
    ----------
    x : float
    degrees_of_freedom : int

    Returns
    -------
    float

    References
    ----------
    .. [1] Abramowitz and Stegun, "Handbook of Mathematical Functions", 26.4.4 and 26.4.5.
    """
    half_x = x / 2
    if not 0 < half_x < math.inf:
        return float(half_x <= 0)
    powers = [degrees_of_freedom / 2 - step for step in range(1, degrees_of_freedom // 2 + 1)]
    tail = sum(
        math.exp(power * math.log(half_x) - half_x - math.lgamma(power + 1)) for power in powers
    )
    return min(1.0, tail + (math.erfc(math.sqrt(half_x)) if degrees_of_freedom % 2 else 0.0))
