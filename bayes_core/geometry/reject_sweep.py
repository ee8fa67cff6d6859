"""The rejected intervals of any number of classes, along parallel lines across a square.

The square is [−1, 1]² in coordinates (t, u), and a line has a fixed t. On it, the log-odds rⱼ of
each other class j against class k are a quadratic in u. Class k's posterior reaches the threshold
where F = ln Σⱼ exp(rⱼ) is at most the level ln((1 − threshold) / threshold).

At any u, the mean of the rⱼ with the weights exp(rⱼ − F) is a quadratic that, shifted, touches F
there and is nowhere above it. So a step to that quadratic's next crossing of the level cannot pass
a crossing of F, and such steps converge as fast as Newton's method.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import iterate_chunks
from bayes_core.geometry.conic_batch import ConicBatch, find_triple_positions
from bayes_core.geometry.quadratic import compute_pair_log_odds, solve_quadratic
from bayes_core.model.classifier import BayesClassifier

# Shorter intervals are ignored. This exceeds the rounding error of a double root, which is 1e-8.
RESOLUTION = 1e-6
MAX_STEP_COUNT, PEAK_STEP_COUNT = 60, 4
# Line i is laid at 4i − 1 ≤ x ≤ 4i + 1 on one axis, so that one sort handles all lines.
_LINE_STRIDE = 4


class Intervals(NamedTuple):
    """Intervals of u. Each field has shape (n_intervals,)."""

    line_indices: Indices
    starts: Array
    stops: Array


@dataclass(frozen=True, eq=False)
class RejectSweep:
    """The log-odds of a model on a batch of squares.

    Attributes
    ----------
    conics : ConicBatch
        The log-odds of every other class against each class, (n_classes · n_others, n_squares).
    other_indices : ndarray of shape (n_classes, n_others)
    level : float
    """

    conics: ConicBatch
    other_indices: Indices
    level: float

    @classmethod
    def from_model(
        cls, model: BayesClassifier, level: float, origins: Array, axes: Array
    ) -> RejectSweep:
        """Expand the log-odds on the squares x = origin + axes @ (t, u).

        Parameters
        ----------
        model : BayesClassifier
            Three or more classes with positive priors, on two features.
        level : float
        origins : ndarray of shape (n_squares, 2)
        axes : ndarray of shape (n_squares, 2, 2)
        """
        class_count = len(model.labels)
        own_indices, other_indices = np.nonzero(~np.eye(class_count, dtype=bool))
        log_odds = compute_pair_log_odds(model, other_indices, own_indices, origins[:, None])
        conics = ConicBatch.from_quadratic(log_odds.change_variables(axes[:, None]))
        return cls(conics, other_indices.reshape(class_count, -1), level)

    def find_feature_positions(self, u_levels: Array) -> Array:
        """Return values of t, (n_squares, n), whose lines meet features too small for a grid.

        These are where two classes' boundary crosses `u_levels`, turns back, has its centre, or
        meets a third class. NaN marks no solution.
        """
        class_count = len(self.other_indices)
        is_ascending = (self.other_indices > np.arange(class_count)[:, None]).ravel()
        pairs = ConicBatch(*(term[is_ascending] for term in self.conics))
        with np.errstate(all="ignore"):
            critical_positions = pairs.find_critical_positions(u_levels)
            return np.hstack([*critical_positions, *find_triple_positions(pairs, class_count)])

    def restrict_to_lines(self, square_indices: Indices, t: Array) -> Array:
        """Return a, b and c of a·u² + b·u + c on each line: (3, n_others, n_classes, n_lines)."""
        terms = np.array(self.conics.restrict_to_lines(square_indices, t[:, None]))
        return terms.reshape(3, *self.other_indices.shape, len(t)).swapaxes(1, 2)

    def iterate_line_chunks(self, line_count: int) -> list[slice]:
        """Split lines into chunks that bound the memory for many classes."""
        return iterate_chunks(line_count, 2 * self.other_indices.size)

    def find_rejected_intervals(self, terms: Array) -> Intervals:
        """Find where no posterior reaches the threshold, given `terms` from `restrict_to_lines`."""
        line_count = terms.shape[-1]
        # From here on, each class on each line is a line of its own.
        terms = terms.reshape(3, len(terms[0]), -1) - np.array([0, 0, self.level])[:, None, None]
        with np.errstate(all="ignore"):
            indices, starts, stops = find_nonpositive_intervals(terms, split_at_peaks=True)
            starts, stops = _shrink_intervals(terms.take(indices, axis=2), starts, stops)
        is_kept = starts < stops
        accepted = Intervals(indices[is_kept] % line_count, starts[is_kept], stops[is_kept])
        return find_gaps(accepted, line_count)


def find_nonpositive_intervals(terms: Array, split_at_peaks: bool = False) -> Intervals:
    """Find where all of several quadratics are at most 0, on each line.

    Parameters
    ----------
    terms : ndarray of shape (3, n_quadratics, n_lines)
    split_at_peaks : bool
        Whether to split the intervals at the local maxima of the quadratics' log-sum-exp.

    Returns
    -------
    Intervals
    """
    a, b, c = terms
    low, high = solve_quadratic(a, b, c)
    is_concave, has_no_root = a < 0, np.isnan(low) | ((a == 0) & (b == 0))
    # The convex quadratics are all at most 0 on one interval. Each concave one cuts a gap from it.
    is_bound = ~(is_concave | has_no_root)
    start = np.where(is_bound, low, -1).max(axis=0).clip(-1, 1)
    stop = np.where(is_bound, high, 1).min(axis=0).clip(start, 1)
    is_empty = (has_no_root & ~is_concave & (c > 0)).any(axis=0)
    (line_indices,) = ((start < stop) & ~is_empty).nonzero()
    start, stop = start[line_indices], stop[line_indices]
    gaps = np.where(is_concave & ~has_no_root, [low, high], -1).take(line_indices, axis=2)
    if split_at_peaks:
        quadratics, columns = (is_concave & has_no_root).take(line_indices, axis=1).nonzero()
        gaps[:, quadratics, columns] = _find_peaks(terms, quadratics, line_indices[columns])
    # Sorting starts and stops separately preserves the union of the gaps.
    gap_starts, gap_stops = np.sort(np.fmin(np.fmax(gaps, start), stop), axis=1)
    starts, stops = np.vstack([start, gap_stops]), np.vstack([gap_starts, stop])
    is_kept = stops - starts > 2 * RESOLUTION
    return Intervals(line_indices[is_kept.nonzero()[1]], starts[is_kept], stops[is_kept])


def find_gaps(intervals: Intervals, line_count: int) -> Intervals:
    """Return the complement of `intervals`, which may overlap, in order of line and position."""
    offsets = _LINE_STRIDE * intervals.line_indices
    line_offsets = _LINE_STRIDE * np.arange(line_count + 1)
    # The space between two lines is one more interval.
    starts = np.sort(np.concatenate([offsets + intervals.starts, line_offsets - 3]))[1:]
    stops = np.sort(np.concatenate([offsets + intervals.stops, line_offsets - 1]))[:-1]
    is_gap = starts - stops > 5 * RESOLUTION
    gap_starts, gap_stops = stops[is_gap], starts[is_gap]
    line_indices = np.rint(gap_starts / _LINE_STRIDE).astype(np.intp)
    offsets = _LINE_STRIDE * line_indices
    return Intervals(line_indices, gap_starts - offsets, gap_stops - offsets)


def _expand_minorant(terms: Array, u: Array) -> tuple[Array, Array, Array]:
    """Return F at `u`, its slope, and the u² coefficient of the quadratic that touches it there."""
    a, b, c = terms
    linear_terms = a * u + b
    values = linear_terms * u + c
    max_values = values.max(axis=0)
    weights = np.exp(np.maximum(values - max_values, -100))
    totals = weights.sum(axis=0)
    curvatures = (weights * a).sum(axis=0) / totals
    slopes = (weights * linear_terms).sum(axis=0) / totals + curvatures * u
    return max_values + np.log(totals), slopes, curvatures


def _find_peaks(terms: Array, quadratic_indices: Indices, line_indices: Indices) -> Array:
    """Climb F from the vertices of concave quadratics, toward its local maxima."""
    a, b, _ = terms[:, quadratic_indices, line_indices]
    u, terms = -b / (2 * a), terms.take(line_indices, axis=2)
    for _ in range(PEAK_STEP_COUNT if len(u) else 0):
        values, slopes, curvatures = _expand_minorant(terms, u)
        u = np.where((curvatures < 0) & (values <= 0), u - slopes / (2 * curvatures), u)
    return u


def _shrink_intervals(terms: Array, starts: Array, stops: Array) -> tuple[Array, Array]:
    """Move both ends of each interval inward to where F ≤ 0. They cross if there is no such u."""
    count = len(starts)
    directions, limits = np.repeat([1.0, -1.0], count), np.concatenate([stops, starts])
    ends = np.concatenate([starts, stops])
    terms, indices = np.concatenate([terms, terms], axis=2), np.arange(2 * count)
    u = ends + RESOLUTION * directions  # clear of the rounding error of the end itself
    for _ in range(MAX_STEP_COUNT):
        values, slopes, curvatures = _expand_minorant(terms, u)
        denominators = np.sqrt(slopes * slopes - 4 * curvatures * values) - slopes * directions
        steps = np.where(denominators > 0, 2 * values / denominators, np.inf)
        is_outside = values > 0
        u += steps * directions
        ends[indices[is_outside]] = u[is_outside]
        (moving,) = (is_outside & (steps > RESOLUTION) & ((limits - u) * directions > 0)).nonzero()
        if not len(moving):
            break
        terms = terms.take(moving, axis=2)
        indices, u, directions, limits = (x[moving] for x in (indices, u, directions, limits))
    return ends[:count], ends[count:]
