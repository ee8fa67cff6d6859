"""The probability that a quadratic of a standard normal point is negative, in any dimension.

Along its principal axes the quadratic is Q = Σ (aᵢzᵢ² + bᵢzᵢ) + c, with the moment-generating
function M(s) = exp(cs) Π (1 − 2aᵢs)^(−½) exp(bᵢ²s² / (2 − 4aᵢs)). P(Q < 0) is the integral of
M(s) / (−2πi s) along any upward contour that crosses the real axis between 0 and the nearest
singularity to its left. The contour here is a hyperbola through the integrand's saddle point. On
it the integrand decays with little oscillation, and the trapezoid rule converges geometrically.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array

type Complex = NDArray[np.complex128]

# The contour's asymptotes lean this far from the vertical. A normal term grows beyond twice this.
TILT = math.pi / 8
# The step of the hyperbola's parameter. The error is about exp(−2π · TILT / STEP).
STEP, MAX_HALVING_COUNT = 0.08, 4
# Nodes are evaluated in blocks. The slowest decay, as |s|^(−½), needs the parameter to reach 66.
BLOCK_SIZE, MAX_PARAMETER = 64, 80.0
# Relative to the integrand at the saddle point: where it is truncated, and how far it may grow.
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-14, 1e3
# The sums over all nodes and over alternate nodes must agree to this. The former's error is then
# far smaller.
HALF_RULE_TOLERANCE = 1e-8
MIN_PROBABILITY = 1e-100  # a smaller one is returned as 0
# Squares are completed up to this noncentrality. Beyond it, M vanishes before |s| is large.
MAX_NONCENTRALITY = 1e3
# Candidates for the saddle point, in units of 1 / (the standard deviation of Q).
_SADDLE_GRID = np.r_[0.5 * 1.2 ** np.arange(28), 80 * 2.0 ** np.arange(24)]


class _Terms(NamedTuple):
    """Q scaled to unit variance, with ln M(s) = s·(c + Σ (p + q·s) / (1 − 2as)) − ½ Σ ln(1 − 2as).

    For an axis, either q = b²/2, or p = b²/4a and `c` is reduced by p. The second form completes
    the square, and avoids cancellation at large |s|.
    """

    a: Array
    p: Array
    q: Array
    c: float

    def compute_rational_part(self, s: NDArray[Any], factors: NDArray[Any]) -> NDArray[Any]:
        """Return the first term of ln M at each `s`, given `factors` = 1 − 2as, (n, n_features)."""
        reciprocals = 1 / factors
        # Unlike a matrix product, this starts no BLAS threads.
        p_sums, q_sums = np.vecdot(self.p, reciprocals), np.vecdot(self.q, reciprocals)
        return s * (self.c + p_sums + s * q_sums)


def compute_generalized_chi_square_cdf(a: Array, b: Array, c: float) -> float:
    """Compute P(Σ (aᵢzᵢ² + bᵢzᵢ) + c < 0) for independent standard normal zᵢ.

    Parameters
    ----------
    a, b : ndarray of shape (n_features,)
    c : float
        It may be infinite.

    Returns
    -------
    float
        With an absolute error below 1e-9, and usually about 1e-13.
    """
    curvatures, slope = a.tolist(), math.hypot(*b.tolist())
    low, high, mean = min(curvatures), max(curvatures), sum(curvatures) + c
    sigma = math.hypot(math.sqrt(2) * math.hypot(*curvatures), slope)
    if not abs(mean) < 1e4 * sigma:  # the tail beyond 10,000 σ underflows
        return float(mean < 0)
    if low == high == 0:
        return math.erfc(mean / sigma / math.sqrt(2)) / 2
    if high - low <= 1e-13 * abs(low) and slope < 2 * math.sqrt(MAX_NONCENTRALITY) * abs(low):
        from scipy.special import chndtr  # Q is a scaled and shifted noncentral χ²

        noncentrality = (slope / (2 * low)) ** 2
        cdf = float(chndtr(max(0.0, noncentrality - c / low), len(a), noncentrality))
        return cdf if low > 0 else 1 - cdf
    # The contour passes left of 0 only for the tail that excludes the mean, so negate Q if needed.
    scale = math.copysign(sigma, mean)
    tail = _integrate_lower_tail(_create_terms(a / scale, b / scale, c / scale))
    return tail if scale > 0 else 1 - tail


def _create_terms(a: Array, b: Array, c: float) -> _Terms:
    is_completed = b * b < 4 * MAX_NONCENTRALITY * a * a
    p = np.divide(b * b, 4 * a, out=np.zeros_like(a), where=is_completed)
    return _Terms(a, p, np.where(is_completed, 0, b * b / 2), c - float(p.sum()))


def _integrate_lower_tail(terms: _Terms) -> float:
    if terms.c >= 0 and terms.a.min() >= 0 and not terms.q.any():  # Q is never negative
        return 0.0
    saddle, log_peak, width, preferred_tilt = _find_saddle(terms)
    if log_peak + math.log(-saddle) < math.log(MIN_PROBABILITY):  # Chernoff's bound
        return 0.0
    for halving_count in range(MAX_HALVING_COUNT + 1):
        step = STEP / 2**halving_count
        # The side on which M decays can change with |s|. A contour that leans to the wrong side at
        # first grows too much, and one that leans wrongly later is truncated before it grows.
        for tilt in (preferred_tilt, -preferred_tilt):
            values = _evaluate_contour(terms, saddle, log_peak, width, tilt, step)
            if values is None:
                continue
            total = values.sum()
            if abs(total - 2 * values[::2].sum()) * step <= HALF_RULE_TOLERANCE:
                return max(0.0, float(total) * step * width * math.exp(log_peak) / math.pi)
    raise ArithmeticError(f"The contour integral did not converge for {terms}.")


def _find_saddle(terms: _Terms) -> tuple[float, float, float, float]:
    """Return the s < 0 near the minimum of ln |M(s) / s|, that value, its width, and a tilt."""
    a, p, q, _ = terms
    s = -1 / (1 / _SADDLE_GRID + 2 * max(0.0, -a.min()))
    factors = 1 - s[:, None] * (2 * a)
    log_values = terms.compute_rational_part(s, factors) - np.log(-s)
    log_values -= np.log(factors).sum(axis=1) / 2
    index = log_values.argmin()
    saddle, ratios = float(s[index]), a / factors[index]
    variances = (4 * a * p + 2 * q) / factors[index] ** 3
    second_derivative = 2 * ratios @ ratios + variances.sum() + saddle**-2
    # The path of steepest descent curves toward the sign of the third derivative.
    third_derivative = ratios @ (8 * ratios * ratios + 6 * variances)
    tilt = math.copysign(TILT, third_derivative)
    return saddle, float(log_values[index]), second_derivative**-0.5, tilt


def _evaluate_contour(
    terms: _Terms, saddle: float, log_peak: float, width: float, tilt: float, step: float
) -> Array | None:
    """Return the terms of the trapezoid rule on the upper half, or None if they grow too much."""
    blocks = []
    for block_index in range(math.ceil(MAX_PARAMETER / step / BLOCK_SIZE)):
        offsets, weights = _get_hyperbola(tilt, step, block_index)
        s = saddle + width * offsets
        factors = 1 - s[:, None] * (2 * terms.a)
        real, imaginary = factors.real, factors.imag
        # The real functions are several times faster than the complex logarithm.
        log_moduli = np.log(real * real + imaginary * imaginary).sum(axis=1) / 4
        phases = np.arctan2(imaginary, real).sum(axis=1) / 2
        exponents = terms.compute_rational_part(s, factors) - (log_moduli + 1j * phases)
        exponents -= log_peak
        log_magnitudes = exponents.real - math.log(-saddle)
        (negligible,) = (log_magnitudes < math.log(MIN_MAGNITUDE)).nonzero()
        stop = negligible[0] + 1 if len(negligible) else BLOCK_SIZE
        if log_magnitudes[:stop].max() > math.log(MAX_MAGNITUDE):
            return None
        blocks.append((np.exp(exponents[:stop]) * weights[:stop] / -s[:stop]).imag)
        if len(negligible):
            return np.concatenate(blocks)
    return None


@lru_cache(maxsize=128)
def _get_hyperbola(tilt: float, step: float, block_index: int) -> tuple[Complex, Complex]:
    """Return one block of nodes on a unit hyperbola through 0, and its derivative at each."""
    u = step * (block_index * BLOCK_SIZE + np.arange(BLOCK_SIZE))
    offsets = math.sin(tilt) * (np.cosh(u) - 1) + 1j * math.cos(tilt) * np.sinh(u)
    derivatives = math.sin(tilt) * np.sinh(u) + 1j * math.cos(tilt) * np.cosh(u)
    return offsets, np.where(u == 0, 0.5, 1) * derivatives
