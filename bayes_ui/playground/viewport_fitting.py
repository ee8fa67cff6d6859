"""Sets the viewport, and fits it to the classes or to the boundary."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from bayes_ui.playground.class_parameters import Point
from bayes_ui.playground.state import VIEWPORT_WIDTH_LIMITS, PlaygroundState
from bayes_ui.plotting.ticks import compute_round_step, round_to_step
from bayes_ui.plotting.viewport import ASPECT_RATIO, Viewport, compute_class_corners

DEFAULT_VIEWPORT = PlaygroundState().viewport
TINY_BOUNDARY_FRACTION = 0.04  # of the viewport's width
TINY_CLASSES_FRACTION = 0.2  # of the viewport's width and height


def set_viewport(state: PlaygroundState, x: float, y: float, width: float) -> PlaygroundState:
    """Clamp the center and the width, and round them to under a pixel to keep the URL short."""
    max_width = VIEWPORT_WIDTH_LIMITS[1]
    x, y = np.clip([x, y], -max_width, max_width)
    width = float(np.clip(width, compute_min_width(x, y), max_width))
    step = 10 ** np.floor(np.log10(width / 1000))
    x, y, width = (round_to_step(value, step) for value in (x, y, width))
    return replace(state, center_and_width=(x, y, max(width, compute_min_width(x, y))))


def compute_min_width(x: float, y: float) -> float:
    """Return the least width of a viewport at (`x`, `y`). Precision falls far from the origin."""
    return max(VIEWPORT_WIDTH_LIMITS[0], 1e-9 * abs(x), 1e-9 * abs(y))


def reveal_typed_class(state: PlaygroundState, points: ArrayLike) -> PlaygroundState:
    """Refit if a typed class's `points` are out of view, or the classes are too small to see."""
    viewport, box = state.viewport, Viewport.from_points(compute_class_corners(state.model, 2.5))
    fraction = max(box.width / viewport.width, box.height / viewport.height)
    is_visible = viewport.contains(points) and fraction >= TINY_CLASSES_FRACTION
    return state if is_visible else fit_viewport(state)


def is_boundary_tiny(state: PlaygroundState) -> bool:
    """Return whether the boundary is an ellipse so small that a handle could cover it."""
    extent, max_size = state.boundary.extent, TINY_BOUNDARY_FRACTION * state.viewport.width
    return extent is not None and bool(np.ptp(extent, axis=0).max() < max_size)


def fit_viewport_to_boundary(state: PlaygroundState) -> PlaygroundState:
    """Zoom in on a tiny boundary, or else zoom out until every branch is visible."""
    extent = state.boundary.extent
    if extent is None or not is_boundary_tiny(state):
        return fit_viewport(state, include_all_branches=True)
    x, y = extent.mean(axis=0)
    return set_viewport(state, x, y, 4 * np.ptp(extent, axis=0).max())


def fit_viewport(
    state: PlaygroundState, include_all_branches: bool = False, extra_points: Sequence[Point] = ()
) -> PlaygroundState:
    """Fit the viewport to the classes, `extra_points`, and the branches near them."""
    points = np.array([*compute_class_corners(state.model, 2.5), *extra_points])
    if state.tab == "samples":
        moved = (point for point in state.moved_points if point.point_index < state.sample_size)
        points = np.vstack([points, *((point.x, point.y) for point in moved)])
    if not state.is_answer_hidden:  # a viewport that depends on the boundary would reveal it
        neighborhood = Viewport.from_points(points, margin=2.2)
        landmarks = [np.array([point]) for point in state.boundary.find_nearest_points()]
        extent = state.boundary.extent
        if extent is not None and neighborhood.contains(extent):
            landmarks.append(extent)
        included = landmarks if include_all_branches else filter(neighborhood.contains, landmarks)
        points = np.vstack([points, *included])
    box = Viewport.from_points(points)
    width = max(box.width, box.height * ASPECT_RATIO)
    # Prefer the default viewport, so that the presets can be compared at one scale.
    if DEFAULT_VIEWPORT.contains(points) and width > DEFAULT_VIEWPORT.width * 0.4:
        return set_viewport(state, DEFAULT_VIEWPORT.x, DEFAULT_VIEWPORT.y, DEFAULT_VIEWPORT.width)
    step = compute_round_step(width / 60)
    x, y, width = (round_to_step(value, step) for value in (box.x, box.y, width))
    return set_viewport(state, x, y, width + step)
