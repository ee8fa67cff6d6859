"""The projection's axis in the plane, and the handle that turns it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayes_core.arrays import Array
from bayes_ui.playground.state import PlaygroundState, ProjectionDirection
from bayes_ui.playground.thresholds import ThresholdModel, compute_direction, get_named_directions
from bayes_ui.plotting.handles import MIN_HANDLE_DISTANCE, Handle
from bayes_ui.plotting.theme import FOREGROUND

PIVOT_AREA_FRACTION = 0.8  # of the viewport's width and height
# In pixels: the handle's least distance from the pivot, and its candidate distances from the edge.
MIN_RADIUS = 40
EDGE_DISTANCES = 48, 76, 104, 16


def compute_pivot(state: PlaygroundState) -> Array:
    """Return the point that the axis turns about: the means' midpoint, kept within the viewport."""
    low, high = np.transpose(state.viewport.get_limits(PIVOT_AREA_FRACTION))
    return state.boundary.midpoint.clip(low, high)


def create_projection_handle(state: PlaygroundState, other_handles: Sequence[Handle]) -> Handle:
    """Put the handle near the end of the axis that `projection_angle` points to, if it fits."""
    thresholds, viewport, pivot = ThresholdModel(state), state.viewport, compute_pivot(state)
    direction, pixel_size = thresholds.projection.direction, 1 / viewport.scale[0]
    if direction @ compute_direction(state.pair_model, state.projection_angle) < -1e-9:
        direction = -direction
    candidates = []
    for unit in direction, -direction:
        corner = (viewport.x, viewport.y) + np.copysign((viewport.width, viewport.height), unit) / 2
        length = (np.abs(corner - pivot) / np.abs(unit).clip(1e-9)).min() / pixel_size
        radii = (length - distance for distance in EDGE_DISTANCES)
        candidates += [pivot + unit * r * pixel_size for r in radii if r >= MIN_RADIUS]
    min_distance = MIN_HANDLE_DISTANCE * pixel_size
    free_points = (
        point
        for point in candidates
        if all(math.dist(point, handle.point) >= min_distance for handle in other_handles)
    )
    point = next(free_points, candidates[0] if candidates else pivot)
    tangent_angle = math.atan2(direction[1], direction[0]) + math.pi / 2
    label = f"Projection onto {thresholds.direction_name}"
    return Handle("projection", point, label, FOREGROUND, angle=tangent_angle)


def turn_projection(
    state: PlaygroundState, start: Array, target: Array, snap_distance: float
) -> PlaygroundState:
    """Turn the axis as its handle moves from `start` to `target`.

    It snaps to a named direction whose axis passes within `snap_distance` of `target`.
    """
    pivot = compute_pivot(state)
    offset = target - pivot
    if not offset.any():
        return state
    angle = round(math.degrees(math.atan2(offset[1], offset[0])), 1) + 0.0
    direction = _find_snap_direction(state, offset, snap_distance)
    turned = replace(state, projection_direction=direction, projection_angle=angle)
    before, after = ThresholdModel(state), ThresholdModel(turned)
    # Along a named direction, the angle only selects the handle's end, and 0 selects the arrow's.
    if direction != "angle" and after.projection.direction @ offset > 0:
        turned = replace(turned, projection_angle=0.0)
    # A shift is stored along the direction. Keep each threshold on its side if that reverses.
    if (before.shift_direction @ (start - pivot) > 0) != (after.shift_direction @ offset > 0):
        first, second = (0.0 - shift for shift in state.threshold_shifts)
        turned = replace(turned, threshold_shifts=(first, second))
    return turned


def _find_snap_direction(
    state: PlaygroundState, offset: Array, snap_distance: float
) -> ProjectionDirection:
    """Return the nearest named direction, or "angle". Of coincident ones, prefer the selected."""
    distances = {}
    for name in get_named_directions(state):
        x, y = compute_direction(state.pair_model, name)
        distances[name] = abs(x * offset[1] - y * offset[0]) / math.hypot(x, y)
    if (min_distance := min(distances.values())) >= snap_distance:
        return "angle"
    tolerance = 1e-3 * snap_distance
    nearest = [name for name, distance in distances.items() if distance < min_distance + tolerance]
    return state.projection_direction if state.projection_direction in nearest else nearest[0]
