"""The decision regions of a linear classifier in 2-D, which are convex polygons."""

from typing import NamedTuple

import numpy as np

from bayes_core.arrays import Array
from bayes_core.geometry.borders import Borders
from bayes_core.model.linear_classifier import LinearClassifier

# Sizes below this fraction of the window are rounding error.
MIN_RELATIVE_SIZE = 1e-9
_WINDOW_EDGE = -1


class _Vertex(NamedTuple):
    """A corner of a polygon, in coordinates in which the window is [−1, 1]²."""

    x: float
    y: float
    neighbour: int  # the class beyond the edge that starts here, or _WINDOW_EDGE


type _Polygon = list[_Vertex]


def compute_linear_regions(
    model: LinearClassifier, window: Array
) -> tuple[Borders, dict[int, Array]]:
    """Clip the window to each class's half-planes.

    Parameters
    ----------
    model : LinearClassifier
        Any number of classes on two features.
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].

    Returns
    -------
    borders : dict of (int, int) to list of ndarray of shape (2, 2)
        One line segment for each pair of classes i < j that share a border.
    outlines : dict of int to ndarray of shape (n_points, 2)
        A closed polygon for each class that has a region.
    """
    centre, half_size = window.mean(axis=0), (window[1] - window[0]) / 2
    scores = np.c_[model.coefficients * half_size, model.coefficients @ centre + model.intercepts]
    class_indices = model.active_indices.tolist()
    polygons = _find_polygons(scores.tolist(), class_indices)
    # If three classes tie along a line, the middle one has no region, and must not be a neighbour.
    if len(polygons) < len(class_indices):
        polygons = _find_polygons(scores.tolist(), list(polygons))
    borders: Borders = {}
    outlines = {}
    for k, polygon in polygons.items():
        points = np.array([*polygon, polygon[0]])[:, :2]
        outlines[k] = outline = centre + half_size * points
        lengths = np.abs(points[1:] - points[:-1]).max(axis=1).tolist()
        for index, vertex in enumerate(polygon):
            if vertex.neighbour > k and lengths[index] > MIN_RELATIVE_SIZE:
                borders[k, vertex.neighbour] = [outline[index : index + 2]]
    return borders, outlines


def _find_polygons(scores: list[list[float]], class_indices: list[int]) -> dict[int, _Polygon]:
    """Return the regions that have an area. Class k's score is `scores[k]` · (x, y, 1)."""
    polygons = {}
    for k in class_indices:
        polygon = [_Vertex(x, y, _WINDOW_EDGE) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        for other in class_indices:
            a, b, c = (
                first - second for first, second in zip(scores[k], scores[other], strict=True)
            )
            if other < k and a == b == c == 0:  # a tie resolves to the lower index
                polygon = []
            polygon = _clip_polygon(polygon, [a * x + b * y + c for x, y, _ in polygon], other)
        if _compute_area(polygon) > MIN_RELATIVE_SIZE:
            polygons[k] = polygon
    return polygons


def _clip_polygon(polygon: _Polygon, log_odds: list[float], neighbour: int) -> _Polygon:
    """Keep the part of `polygon` where the `log_odds`, given at its vertices, are at least 0."""
    result = []
    for index, end in enumerate(polygon):
        start, start_value, end_value = polygon[index - 1], log_odds[index - 1], log_odds[index]
        if (start_value < 0) != (end_value < 0):
            fraction = start_value / (start_value - end_value)
            x, y = start.x + fraction * (end.x - start.x), start.y + fraction * (end.y - start.y)
            result.append(_Vertex(x, y, neighbour if end_value < 0 else start.neighbour))
        if end_value >= 0:
            result.append(end)
    return result


def _compute_area(polygon: _Polygon) -> float:
    edges = zip(polygon, polygon[1:] + polygon[:1], strict=True)
    return sum(start.x * end.y - end.x * start.y for start, end in edges) / 2
