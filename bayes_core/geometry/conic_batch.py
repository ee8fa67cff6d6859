"""Batches of conics in coordinates (t, u), for methods that solve for u at many values of t."""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array
from bayes_core.geometry.quadratic import Quadratic, solve_quadratic

# The resultant of two conics is identically 0 if both are straight or they share a line. Perturbing
# their coefficients by these unrelated amounts keeps the true intersections among its roots.
_PERTURBATIONS = 1e-12 * np.sin(np.arange(1, 13) ** 2).reshape(2, 6, 1, 1)


class ConicBatch(NamedTuple):
    """Coefficients of uu·u² + tu·t·u + tt·t² + u·u + t·t + constant, each (n_quadratics, batch)."""

    uu: Array
    tu: Array
    tt: Array
    u: Array
    t: Array
    constant: Array

    @classmethod
    def from_quadratic(cls, q: Quadratic) -> ConicBatch:
        """Convert `q`, a function of (t, u) with batch shape (batch, n_quadratics)."""
        (tt, tu), (_, uu) = np.broadcast_to(q.A, (*q.c.shape, 2, 2)).T
        t, u = q.b.T
        return cls(uu / 2, tu, tt / 2, u, t, q.c.T)

    def restrict_to_lines(
        self, batch_indices: NDArray[np.intp], t: Array
    ) -> tuple[Array, Array, Array]:
        """Return a, b and c of a·u² + b·u + c at `t`, (n, n_nodes), for n `batch_indices`."""
        selected = ConicBatch(*(term[:, batch_indices, None] for term in self))
        return (
            selected.uu,
            selected.tu * t + selected.u,
            (selected.tt * t + selected.t) * t + selected.constant,
        )

    def find_critical_positions(self, levels: Array) -> Array:
        """Return the t at which a root in u crosses one of `levels`, or two roots merge or nearly.

        The result has shape (n_quadratics, batch, 2 · n_levels + 3), with NaN for no solution.
        """
        uu, tu, tt, u, t, constant = (term[..., None] for term in self)
        crossings = solve_quadratic(tt, tu * levels + t, (uu * levels + u) * levels + constant)
        # The roots in u merge where the discriminant a·t² + b·t + c is 0, or nearly at its vertex.
        a, b, c = tu * tu - 4 * uu * tt, 2 * tu * u - 4 * uu * t, u * u - 4 * uu * constant
        return np.concatenate([*crossings, *solve_quadratic(a, b, c), -b / (2 * a)], axis=-1)


def find_triple_positions(pair_log_odds: ConicBatch, class_count: int) -> Array:
    """Find t at the points where three classes tie.

    Parameters
    ----------
    pair_log_odds : ConicBatch
        One for each pair of classes, in the order of `itertools.combinations`.
    class_count : int

    Returns
    -------
    ndarray of shape (n_triples, batch, 4)
        In the order of `itertools.combinations`, with NaN for a complex solution.
    """
    indices = {pair: index for index, pair in enumerate(combinations(range(class_count), 2))}
    triples = combinations(range(class_count), 3)
    return find_intersections(
        pair_log_odds, [(indices[i, j], indices[i, k]) for i, j, k in triples]
    )


def find_intersections(conics: ConicBatch, pairs: Iterable[tuple[int, int]]) -> Array:
    """Return t where each of `pairs` intersects, (n_pairs, batch, 4), or NaN if it is complex."""
    # They are the roots of the pair's resultant in u, which is a quartic in t.
    scaled = np.array(conics) / np.maximum(np.abs(conics).max(axis=0), 1e-300)
    # For each conic of the pair, a, b and c as polynomials in t, highest power first.
    (a1, b1, c1), (a2, b2, c2) = (
        (terms[[0]], terms[[1, 3]], terms[[2, 4, 5]])
        for terms in (
            scaled[:, conic_indices] + perturbation
            for conic_indices, perturbation in zip(
                np.array(list(pairs)).T, _PERTURBATIONS, strict=True
            )
        )
    )
    ac, ab = a1 * c2 - a2 * c1, a1 * b2 - a2 * b1
    bc = _multiply_polynomials(b1, c2) - _multiply_polynomials(b2, c1)
    leading, *lower_coefficients = _multiply_polynomials(ac, ac) - _multiply_polynomials(ab, bc)
    companion = np.zeros((*leading.shape, 4, 4))
    companion[..., 1:, :-1] = np.eye(3)
    companion[..., 0, :] = -np.stack(lower_coefficients, axis=-1) / leading[..., None]
    companion[~np.isfinite(companion)] = 0
    t = np.linalg.eigvals(companion)
    # Rounding can turn a double root into a complex pair, so allow a small imaginary part.
    return np.where(np.abs(t.imag) < 0.05, t.real, np.nan)


def _multiply_polynomials(p: Array, q: Array) -> Array:
    """Multiply polynomials whose coefficients are indexed by axis 0."""
    result = np.zeros((len(p) + len(q) - 1, *p.shape[1:]))
    for power, coefficient in enumerate(p):
        result[power : power + len(q)] += coefficient * q
    return result
