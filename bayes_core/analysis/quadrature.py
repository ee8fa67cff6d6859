"""The probability that any of several quadratics is negative at a standard normal point.

In 2-D, call the point (t, u). For a fixed t, each quadratic is negative between or outside two
roots in u, so the probability over u is a sum of normal CDFs. That is integrated over t by
Gauss–Legendre quadrature, in panels that end wherever the integrand is not smooth.
"""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.polynomial.legendre import leggauss

from bayes_core.analysis.generalized_chi_square import compute_generalized_chi_square_cdf
from bayes_core.arrays import Array
from bayes_core.chunking import iterate_chunks
from bayes_core.distributions import compute_normal_cdf
from bayes_core.geometry.conic_batch import ConicBatch, find_intersections
from bayes_core.geometry.quadratic import Quadratic, solve_quadratic

# A panel ends where t or a root in u crosses one of these values, which bounds how much either
# varies within a panel. The probability beyond ±7 is 3e-12.
BREAK_LEVELS = np.array([-7.0, -3.0, 0.0, 3.0, 7.0])
INTEGRATION_LIMIT = BREAK_LEVELS[-1]
# This many nodes per panel give an absolute error below 1e-9.
DEFAULT_NODE_COUNT = 32


def compute_negative_probability(q: Quadratic, node_count: int = DEFAULT_NODE_COUNT) -> Array:
    """Compute P(at least one quadratic is negative at z), for z ~ N(0, I).

    Parameters
    ----------
    q : Quadratic
        With batch shape (..., n_quadratics). Above two dimensions, n_quadratics must be 1.
    node_count : int
        Quadrature nodes per panel.

    Returns
    -------
    ndarray of shape (...)
    """
    *batch_shape, quadratic_count = shape = np.shape(q.c)
    d = q.b.shape[-1]
    A = np.broadcast_to(q.A, (*shape, d, d)).reshape(-1, quadratic_count, d, d)
    b = np.broadcast_to(q.b, (*shape, d)).reshape(-1, quadratic_count, d)
    c = np.reshape(q.c, (-1, quadratic_count))
    with np.errstate(all="ignore"):
        if d == 1:
            result = _integrate_1d(A[..., 0, 0].T / 2, b[..., 0].T, c.T)
        elif quadratic_count == 1 and not A.any():  # a linear function is 1-D along its gradient
            result = _integrate_1d(np.zeros_like(c.T), np.hypot.reduce(b.T), c.T)
        elif d > 2:
            result = _integrate_any_dimension(A[:, 0], b[:, 0], c[:, 0])
        else:
            result = _integrate_2d(
                _rotate_to_principal_axes(A, b, c), *_compute_quadrature_rule(node_count)
            )
    return result.reshape(batch_shape)


def _integrate_1d(a: Array, b: Array, c: Array) -> Array:
    """Return P(any a·u² + b·u + c < 0) for u ~ N(0, 1). Axis 0 indexes the quadratics."""
    # Complex roots are NaN, and so give an empty interval.
    low, high = compute_normal_cdf(np.array(solve_quadratic(a, b, c)))
    is_negative_outside = a < 0  # negative outside its roots, rather than between them
    is_constant = ((a == 0) & (b == 0)) | np.isinf(c)
    if is_constant.any():
        low = np.where(is_constant, 0, low)
        high = np.where(is_constant, (c < 0) != is_negative_outside, high)
    if len(a) == 1:
        return np.abs(is_negative_outside - (high - low))[0]
    # The concave quadratics are all non-negative on one interval, from start to stop. Each other
    # quadratic is negative on one gap within it.
    start = np.where(is_negative_outside, low, 0).max(axis=0)
    stop = np.maximum(np.where(is_negative_outside, high, 1).min(axis=0), start)
    gap_starts, gap_stops = np.sort(
        np.where(is_negative_outside, 0, [low, high]).clip(start, stop), axis=1
    )
    # Sorting starts and stops separately preserves the union of the gaps, and makes overlapping
    # gaps adjacent, so that they can be trimmed.
    gap_starts[1:] = np.maximum(gap_starts[1:], gap_stops[:-1])
    return start + (1 - stop) + (gap_stops - gap_starts).sum(axis=0)


def _integrate_any_dimension(A: Array, b: Array, c: Array) -> Array:
    """Return P(½ zᵀAz + bᵀz + c < 0) for a 1-D batch of quadratics."""
    curvatures, axes = np.linalg.eigh(A)
    terms = zip(curvatures / 2, np.vecmat(b, axes), c.tolist(), strict=True)
    return np.array([compute_generalized_chi_square_cdf(*row) for row in terms])


def _rotate_to_principal_axes(A: Array, b: Array, c: Array) -> ConicBatch:
    """Rotate to the first quadratic's axes, with u the steeper, for a smoother integrand in t."""
    curvatures, axes = np.linalg.eigh(A[:, 0])
    steepness = curvatures**2 / 2 + np.vecmat(b[:, 0], axes) ** 2
    needs_swap = steepness[:, 0] > steepness[:, 1]
    axes = np.where(needs_swap[:, None, None], axes[..., ::-1], axes)[:, None]
    return ConicBatch.from_quadratic(Quadratic(A, b, c).change_variables(axes))


@cache
def _compute_quadrature_rule(node_count: int) -> tuple[Array, Array]:
    """Return Gauss–Legendre nodes and weights on [0, 1], under a sine substitution."""
    # The substitution removes square-root singularities at the ends of a panel.
    x, weights = leggauss(node_count)
    return (1 + np.sin(np.pi / 2 * x)) / 2, np.pi / 4 * weights * np.cos(np.pi / 2 * x)


def _integrate_2d(conics: ConicBatch, nodes: Array, weights: Array) -> Array:
    quadratic_count, batch_size = conics.constant.shape
    breakpoints = _find_panel_breakpoints(conics)
    batch_indices, panel_indices = np.nonzero(breakpoints[:, 1:] > breakpoints[:, :-1])
    starts = breakpoints[batch_indices, panel_indices]
    widths = np.diff(breakpoints)[batch_indices, panel_indices]
    negative_mass, total_mass = np.empty((2, len(batch_indices)))
    for chunk in iterate_chunks(len(batch_indices), 2 * quadratic_count * len(nodes)):
        t = starts[chunk, None] + widths[chunk, None] * nodes
        density = np.exp(-0.5 * t * t)
        probabilities = _integrate_1d(*conics.restrict_to_lines(batch_indices[chunk], t))
        negative_mass[chunk] = (probabilities * density) @ weights
        total_mass[chunk] = density @ weights
    # Dividing by the quadrature's own total mass supplies the factor 1/√2π, and gives a certain
    # event a probability of exactly 1.
    totals = np.bincount(batch_indices, total_mass * widths)
    return np.bincount(batch_indices, negative_mass * widths, batch_size) / totals


def _find_panel_breakpoints(conics: ConicBatch) -> Array:
    """Return the ascending values of t, (batch, n), at which panels end. Some may repeat."""
    breakpoints = [*conics.find_critical_positions(BREAK_LEVELS)]
    if len(conics.constant) > 1:
        breakpoints += [*find_intersections(conics, combinations(range(len(conics.constant)), 2))]
    breakpoints.append(np.broadcast_to(BREAK_LEVELS, (len(breakpoints[0]), len(BREAK_LEVELS))))
    # fmax replaces NaN by the lower limit.
    return np.sort(np.fmin(np.fmax(np.hstack(breakpoints), -INTEGRATION_LIMIT), INTEGRATION_LIMIT))
