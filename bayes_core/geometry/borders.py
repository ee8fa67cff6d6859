"""Borders between any number of classes: each pair's boundary, where no third class dominates."""

from collections.abc import Mapping

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.geometry.pairwise_log_odds import ClassPair, PairwiseLogOdds
from bayes_core.geometry.quadratic import solve_quadratic

type Borders = dict[ClassPair, list[Array]]


def clip_dominated_segments(
    curves: Mapping[ClassPair, list[Array]], pairwise_log_odds: PairwiseLogOdds, window: Array
) -> Borders:
    """Remove the parts of each pair's boundary where a third class is more probable.

    Parameters
    ----------
    curves : mapping of (int, int) to list of ndarray of shape (n_points, 2)
        The boundary of each pair of classes, as polylines.
    pairwise_log_odds : PairwiseLogOdds
        For at least three classes, including those in `curves`.
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].

    Returns
    -------
    dict of (int, int) to list of ndarray of shape (n_points, 2)
        The remaining polylines, which end at triple points where they were cut.
    """
    borders: Borders = {pair: [] for pair in curves}
    pairs = [pair for pair, pair_curves in curves.items() for _ in pair_curves]
    if not pairs:
        return borders
    polylines = [curve for pair_curves in curves.values() for curve in pair_curves]
    points, lengths = np.vstack(polylines), [len(curve) for curve in polylines]
    pair_indices = np.searchsorted(pairwise_log_odds.class_indices, pairs)
    all_indices = range(len(pairwise_log_odds.class_indices))
    other_indices = np.array(
        [[k for k in all_indices if k not in pair] for pair in pair_indices.tolist()]
    )
    # Chord i joins points i and i + 1, unless they belong to different polylines.
    point_polylines = np.repeat(np.arange(len(pairs)), lengths)
    is_chord = point_polylines[:-1] == point_polylines[1:]
    polyline_indices = point_polylines[:-1]

    a, b, c = _compute_chord_log_odds(
        pairwise_log_odds, points, pair_indices[polyline_indices], other_indices[polyline_indices]
    )
    crossings = np.array(solve_quadratic(a, b, c))
    is_cut = (crossings > 0) & (crossings < 1) & is_chord[:, None]
    _, cut_chords, cut_others = np.nonzero(is_cut)
    cut_points = (
        points[cut_chords] + crossings[is_cut][:, None] * np.diff(points, axis=0)[cut_chords]
    )
    triples = np.c_[
        pair_indices[polyline_indices[cut_chords]],
        other_indices[polyline_indices[cut_chords], cut_others],
    ]
    cut_points = _refine_triple_points(pairwise_log_odds, cut_points, triples, window)

    # Insert the cut points in order, and keep each segment at whose midpoint no third class is more
    # probable.
    chords = np.concatenate([np.arange(len(points)), cut_chords])
    chord_fractions = np.concatenate([np.zeros(len(points)), crossings[is_cut]])
    order = np.lexsort((chord_fractions, chords))
    points = np.vstack([points, cut_points])[order]
    chords, chord_fractions = chords[order], chord_fractions[order]
    segment_chords = chords[:-1]
    t = ((chord_fractions[:-1] + chord_fractions[1:] + np.diff(chords)) / 2)[:, None]
    midpoint_log_odds = (a[segment_chords] * t + b[segment_chords]) * t + c[segment_chords]
    is_kept = is_chord[segment_chords] & (midpoint_log_odds <= 0).all(axis=1)
    runs = np.flatnonzero(np.diff(is_kept, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in runs.tolist():
        borders[pairs[polyline_indices[segment_chords[start]]]].append(points[start : stop + 1])
    return borders


def _compute_chord_log_odds(
    pairwise_log_odds: PairwiseLogOdds, points: Array, pairs: Indices, other_indices: Indices
) -> tuple[Array, Array, Array]:
    """Return each other class's log-odds against the pair on each chord, as a·t² + b·t + c."""
    starts, steps = points[:-1, None], np.diff(points, axis=0)[:, None]
    # Log-odds against the pair's first class: of its second class, then of the others. The
    # parameter t runs from 0 to 1 along each chord.
    log_odds = pairwise_log_odds.expand_about_points(
        starts, np.c_[pairs[:, 1], other_indices], pairs[:, :1]
    )
    gradient_changes = np.matvec(log_odds.A, steps)
    coefficients = np.array(
        [np.vecdot(gradient_changes, steps) / 2, np.vecdot(log_odds.b, steps), log_odds.c]
    )
    # Evaluated off the midpoint, where the gradient of crossing lines can be 0.
    gradients = log_odds.b + 0.43 * gradient_changes
    # The pair's log-odds are 0 on the arc, but not exactly on its chord. Subtracting a multiple of
    # them changes nothing on the arc, and removes the gradient normal to the chord.
    normal = gradients[:, :1]
    squared_norms = np.maximum(np.vecdot(normal, normal), 1e-300)
    normal_fractions = np.vecdot(gradients[:, 1:], normal) / squared_norms
    a, b, c = coefficients[..., 1:] - normal_fractions * coefficients[..., :1]
    # If three classes tie along a whole line, the middle one has an empty region. Bias the
    # comparison against it by the rounding error.
    transverse_scale = np.abs(gradients[:, 1:] * steps[..., ::-1]).sum(axis=-1)
    rounding_error = 1e-13 * (np.abs(coefficients[..., 1:]).sum(axis=0) + transverse_scale)
    is_middle_class = (normal_fractions > 0) & (normal_fractions < 1)
    return a, b, c + np.where(is_middle_class, -rounding_error, rounding_error)


def _refine_triple_points(
    pairwise_log_odds: PairwiseLogOdds, points: Array, triples: Indices, window: Array
) -> Array:
    """Move `points` by Newton's method to where three classes tie, so that their borders meet."""
    max_step = (window[1] - window[0]) / 500
    for _ in range(3):
        log_odds = pairwise_log_odds.expand_about_points(
            points[:, None], triples[:, 1:], triples[:, :1]
        )
        (x1, x2), (y1, y2), (g1, g2) = *log_odds.b.T, log_odds.c.T
        with np.errstate(all="ignore"):
            steps = (np.array([g1 * y2 - g2 * y1, g2 * x1 - g1 * x2]) / (x1 * y2 - x2 * y1)).T
        # Tangent borders have a singular Jacobian, and so no valid step.
        is_valid = (np.abs(steps) < max_step).all(axis=1, keepdims=True)
        points = np.where(is_valid, points - steps, points)
    return points
