"""The outline of the rejected region of three or more classes, whose edges are not conics.

Vertical lines find exact points of the edges. They are added where an edge bends, turns back or
leaves the window, and the points on neighbouring lines are then joined.
"""

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices
from bayes_core.geometry.reject_sweep import RejectSweep
from bayes_core.model.classifier import BayesClassifier

INITIAL_STRIP_COUNT = 64
# In units of half the window: the distance between a chord and its arc, and between two lines.
MAX_SAGITTA, MIN_STRIP_WIDTH = 5e-4, 5e-4
MAX_SUBDIVISIONS = 8


def trace_rejected_region(
    model: BayesClassifier, level: float, window: Array
) -> tuple[list[Array], list[Array]]:
    """Trace the region in which the total log-odds against every class are above `level`.

    Parameters
    ----------
    model : BayesClassifier
        Three or more classes with positive priors, on two features.
    level : float
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].

    Returns
    -------
    loops : list of ndarray of shape (n_points, 2)
        Closed loops that enclose the region by the even-odd rule.
    edges : list of ndarray of shape (n_points, 2)
        The parts of the loops that are not on the window's perimeter.
    """
    centre, half_size = window.mean(axis=0), (window[1] - window[0]) / 2
    sweep = RejectSweep.from_model(model, level, centre[None], np.diag(half_size)[None])
    (features,) = sweep.find_feature_positions(np.array([-1.0, 0.0, 1.0]))
    grid = np.linspace(-1, 1, INITIAL_STRIP_COUNT + 1)
    new_lines = np.unique(np.concatenate([grid, features[np.abs(features) < 1]]))
    lines, points = np.empty(0), np.empty((0, 2))
    while len(new_lines):
        lines = np.sort(np.concatenate([lines, new_lines]))
        points = np.vstack([points, *_find_edge_points(sweep, new_lines)])
        points = points[points[:, 0].argsort(kind="stable")]
        line_indices = lines.searchsorted(points[:, 0])
        new_lines = _subdivide_strips(lines, _count_subdivisions(lines, points, line_indices))
    loops = [points[cycle] for cycle in _find_cycles(_link_points(points[:, 1], line_indices))]
    edges = [edge for loop in loops for edge in _remove_perimeter(loop)]
    return [centre + half_size * loop for loop in loops], [centre + half_size * e for e in edges]


def _find_edge_points(sweep: RejectSweep, lines: Array) -> list[Array]:
    """Return arrays of the points (t, u) that end rejected intervals, ascending on each line."""
    points = []
    for chunk in sweep.iterate_line_chunks(len(lines)):
        t = lines[chunk]
        terms = sweep.restrict_to_lines(np.zeros(len(t), np.intp), t)
        line_indices, starts, stops = sweep.find_rejected_intervals(terms)
        points.append(np.stack([t[line_indices], starts, t[line_indices], stops], 1).reshape(-1, 2))
    return points


def _count_subdivisions(lines: Array, points: Array, line_indices: Indices) -> Indices:
    """Return the number of parts that each strip between two lines needs."""
    counts, u = np.bincount(line_indices, minlength=len(lines)), points[:, 1]
    # Two lines have the same topology if they have as many points, and the same on the perimeter.
    perimeter_codes = np.bincount(line_indices, (u == -1) + 2 * (u == 1), len(lines))
    is_regular = (np.diff(counts) == 0) & (np.diff(perimeter_codes) == 0)
    subdivisions = np.where(is_regular, 1.0, MAX_SUBDIVISIONS)

    # Estimate each chord's sagitta from the angle between it and the next chord of its edge.
    is_inner_line = np.r_[False, is_regular[:-1] & is_regular[1:], False]
    (middles,) = is_inner_line[line_indices].nonzero()
    middle_lines = line_indices[middles]
    before = points[middles] - points[middles - counts[middle_lines]]
    after = points[middles + counts[middle_lines]] - points[middles]
    lengths = np.hypot(*before.T), np.hypot(*after.T)
    cross_products = before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]
    angles = np.abs(np.arctan2(cross_products, np.vecdot(before, after)))
    for strips, length in zip((middle_lines - 1, middle_lines), lengths, strict=True):
        sagittas = angles * length**2 / (4 * sum(lengths))
        np.maximum.at(subdivisions, strips, np.where(sagittas > MAX_SAGITTA, 4, 1))
    return np.minimum(subdivisions, np.ceil(np.diff(lines) / MIN_STRIP_WIDTH)).astype(np.intp)


def _subdivide_strips(lines: Array, subdivisions: Indices) -> Array:
    """Return the new lines that split each strip into its number of equal parts."""
    strips, parts = (np.arange(1, MAX_SUBDIVISIONS) < subdivisions[:, None]).nonzero()
    return lines[strips] + np.diff(lines)[strips] * (parts + 1) / subdivisions[strips]


def _link_points(u: Array, line_indices: Indices) -> list[int]:
    """Join the points across each strip. Point i has the left end 2i and the right end 2i + 1."""
    # An empty line before the first and after the last closes the outermost intervals.
    counts = np.bincount(line_indices + 1, minlength=line_indices.max(initial=0) + 3)
    first_points = counts.cumsum() - counts
    is_regular = np.diff(counts) == 0
    links = np.empty(2 * len(u), np.intp)
    (left_points,) = is_regular[line_indices + 1].nonzero()
    right_points = left_points + counts[line_indices[left_points] + 1]
    links[2 * left_points + 1], links[2 * right_points] = 2 * right_points, 2 * left_points + 1
    # Elsewhere, an edge spans each interval that is rejected on only one of the two lines.
    for strip in np.flatnonzero(~is_regular).tolist():
        indices = first_points[strip] + np.arange(counts[strip] + counts[strip + 1])
        ends = (2 * indices + (indices < first_points[strip + 1]))[
            u[indices].argsort(kind="stable")
        ]
        links[ends[::2]], links[ends[1::2]] = ends[1::2], ends[::2]
    return links.tolist()


def _find_cycles(links: list[int]) -> list[list[int]]:
    """Follow the `links` into lists of points, each of which ends with its first point."""
    cycles, is_visited = [], [False] * (len(links) // 2)
    for first_point in range(len(is_visited)):
        cycle, end = [], 2 * first_point
        while not is_visited[end // 2]:
            is_visited[end // 2] = True
            cycle.append(end // 2)
            end = links[end ^ 1]
        if cycle:
            cycles.append([*cycle, first_point])
    return cycles


def _remove_perimeter(loop: Array) -> list[Array]:
    """Split a closed `loop` into the polylines that do not run along the square's perimeter."""
    is_edge: NDArray[np.bool_] = (np.abs(loop[:-1] + loop[1:]) < 2).all(axis=1)
    runs = np.flatnonzero(np.diff(is_edge, prepend=False, append=False)).reshape(-1, 2)
    return [loop[start : stop + 1] for start, stop in runs.tolist()]
