"""Decision regions of any number of classes in 2-D."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array
from bayes_core.geometry.borders import Borders, clip_dominated_segments
from bayes_core.geometry.boundary import convert_to_window
from bayes_core.geometry.linear_regions import compute_linear_regions
from bayes_core.geometry.pairwise_log_odds import PairwiseLogOdds, find_undominated_classes
from bayes_core.model.base_classifier import Classifier, validate_classifier
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.linear_classifier import LinearClassifier

# Each segment of the window's perimeter is classified at two off-centre points, so that a tie at
# one point cannot decide its class.
_PROBE_FRACTIONS = np.array([0.31, 0.73])[:, None, None]
# Each border point is compared with every other class, so the 435 pairs of 30 classes would need
# 500 MB in one batch.
PAIR_BATCH_SIZE = 12


@dataclass(frozen=True, eq=False)
class Regions:
    """The decision regions within a window, as returned by `decision_regions`.

    Attributes
    ----------
    borders : dict of (int, int) to list of ndarray of shape (n_points, 2)
        `borders[i, j]`, for i < j, are the polylines between classes i and j. They end where a
        third class becomes the most probable.
    outlines : list of list of ndarray of shape (n_points, 2)
        `outlines[k]` are closed loops that enclose class k's region by the even-odd rule.
    """

    borders: Borders
    outlines: list[list[Array]]

    @property
    def border_curves(self) -> list[Array]:
        """The polylines of all `borders`, in one list."""
        return [curve for curves in self.borders.values() for curve in curves]


def decision_regions(model: Classifier, xlim: ArrayLike, ylim: ArrayLike) -> Regions:
    """Compute the exact decision regions within a window.

    Parameters
    ----------
    model : BayesClassifier or LinearClassifier
        Any number of classes on two features.
    xlim, ylim : array_like of shape (2,)
        The limits of the window on each axis.

    Returns
    -------
    Regions
    """
    class_count = len(validate_classifier(model, "A map of regions", feature_count=2).labels)
    window = convert_to_window(xlim, ylim)
    if isinstance(model, LinearClassifier):
        borders, polygons = compute_linear_regions(model, window)
        outlines = [[polygons[k]] if k in polygons else [] for k in range(class_count)]
    else:
        assert isinstance(model, BayesClassifier)
        borders, outlines = _compute_conic_regions(model, window)
    all_pairs = combinations(range(class_count), 2)
    return Regions({pair: borders.get(pair, []) for pair in all_pairs}, outlines)


def _compute_conic_regions(
    model: BayesClassifier, window: Array
) -> tuple[Borders, list[list[Array]]]:
    class_indices, boundaries = find_undominated_classes(model)
    pairwise_log_odds = PairwiseLogOdds(model, class_indices, window)
    borders = {pair: boundary.clip_to_window(window) for pair, boundary in boundaries.items()}
    if len(class_indices) > 2:
        pairs = list(borders)
        for start in range(0, len(pairs), PAIR_BATCH_SIZE):
            batch = {pair: borders[pair] for pair in pairs[start : start + PAIR_BATCH_SIZE]}
            borders |= clip_dominated_segments(batch, pairwise_log_odds, window)
    return borders, _build_outlines(borders, pairwise_log_odds, len(model.labels), window)


def build_two_class_regions(
    model: BayesClassifier, curves: list[Array], xlim: ArrayLike, ylim: ArrayLike
) -> Regions:
    """Return the result of `decision_regions`, from a boundary that is already solved.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on two features, whose boundary has no `absence`.
    curves : list of ndarray of shape (n_points, 2)
        The result of `decision_boundary(model).curves(xlim, ylim)`.
    xlim, ylim : array_like of shape (2,)
        The limits of the window on each axis.

    Returns
    -------
    Regions
    """
    window, borders = convert_to_window(xlim, ylim), {(0, 1): curves}
    pairwise_log_odds = PairwiseLogOdds(model, [0, 1], window)
    return Regions(borders, _build_outlines(borders, pairwise_log_odds, 2, window))


def _build_outlines(
    borders: Borders, pairwise_log_odds: PairwiseLogOdds, class_count: int, window: Array
) -> list[list[Array]]:
    """Join the borders and the segments of the window's perimeter into each class's loops."""
    class_polylines: list[list[Array]] = [[] for _ in range(class_count)]
    for pair, curves in borders.items():
        for k in pair:
            class_polylines[k] += curves
    endpoints = [
        point for curves in borders.values() for curve in curves for point in _get_endpoints(curve)
    ]
    perimeter = _build_perimeter(endpoints, window)
    probes = perimeter[:-1] + _PROBE_FRACTIONS * (perimeter[1:] - perimeter[:-1])
    margins = pairwise_log_odds.compute_margins(probes.reshape(-1, 2))
    total_margins = margins.reshape(2, len(perimeter) - 1, -1).sum(axis=0)
    segment_classes = pairwise_log_odds.class_indices[total_margins.argmax(axis=1)]
    for segment_index, class_index in enumerate(segment_classes.tolist()):
        class_polylines[class_index].append(perimeter[segment_index : segment_index + 2])
    return [_chain_into_loops(polylines, window) for polylines in class_polylines]


def _build_perimeter(endpoints: list[list[float]], window: Array) -> Array:
    """Return the window's perimeter as a closed polyline, with a vertex at each endpoint on it."""
    (left, bottom), (right, top) = window.tolist()
    vertices = []
    for x, y in [[left, bottom], [right, bottom], [right, top], [left, top], *endpoints]:
        relative_x = (x - left) / (right - left) - 0.5
        relative_y = (y - bottom) / (top - bottom) - 0.5
        if max(abs(relative_x), abs(relative_y)) > 0.5 - 1e-4:
            vertices.append((math.atan2(relative_x, relative_y), x, y))
    vertices.sort()
    return np.array([*vertices, vertices[0]])[:, 1:]


def _chain_into_loops(polylines: list[Array], window: Array) -> list[Array]:
    """Chain `polylines` into closed loops, by joining each end to the nearest unused endpoint."""
    width, height = (window[1] - window[0]).tolist()
    # Each polyline's first and last point, scaled so that the window is square.
    endpoints = [
        [(x / width, y / height) for x, y in _get_endpoints(polyline)] for polyline in polylines
    ]
    loops, unused_indices = [], list(range(len(polylines)))
    while unused_indices:
        first_index = unused_indices.pop()
        chain, (chain_start, chain_end) = [polylines[first_index]], endpoints[first_index]
        while unused_indices:
            distance, index, end_index = min(
                (math.dist(endpoints[index][end_index], chain_end), index, end_index)
                for index in unused_indices
                for end_index in (0, 1)
            )
            if math.dist(chain_start, chain_end) <= distance:
                break
            unused_indices.remove(index)
            chain.append(polylines[index][::-1] if end_index else polylines[index])
            chain_end = endpoints[index][1 - end_index]
        loops.append(np.concatenate(chain))
    return loops


def _get_endpoints(curve: Array) -> list[list[float]]:
    return [curve[0].tolist(), curve[-1].tolist()]
