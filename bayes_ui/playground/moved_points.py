"""Sample points that the user has dragged: their names, their URL format, and their actions.

The seventh point of class 1 is named point-1-7.
"""

import math
import re
from dataclasses import replace
from itertools import batched

from bayes_core import InputError
from bayes_ui.framework.url_codec import Codec, parse_numbers, serialize_numbers
from bayes_ui.playground.class_parameters import MAX_CLASSES
from bayes_ui.playground.state import PROBE_LIMIT, SAMPLE_SIZE_LIMITS, MovedPoint, PlaygroundState
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.plotting.ticks import round_to_step

MAX_MOVED_POINTS = 20
POINT_NAME_PREFIX = "point-"
_POINT_NAME = re.compile(rf"{POINT_NAME_PREFIX}([1-9])-([1-9][0-9]*)")


def drag_point(
    state: PlaygroundState, name: str, dx: float, dy: float, snap_pixels: float
) -> PlaygroundState:
    """Move a point by (`dx`, `dy`) pixels. Near its original position, it snaps back to that."""
    if (key := _parse_point_name(state, name)) is None:
        return state
    sample, viewport = TrainingSample(state), state.viewport
    original, pixel_size = sample.original_points[key], 1 / viewport.scale[0]
    target = viewport.compute_drag_target(sample.moved_positions.get(key, original), dx, dy)
    if math.dist(target, original) < snap_pixels * pixel_size:
        return restore_points(state, name)
    others = [point for point in state.moved_points if point[:2] != key]
    if len(others) == MAX_MOVED_POINTS:  # points beyond the sample's size are discarded first
        others = [point for point in others if point.point_index < state.sample_size]
    if len(others) == MAX_MOVED_POINTS:
        return state
    step = 10 ** math.floor(math.log10(pixel_size))
    x, y = (round_to_step(value, step) for value in target.clip(-PROBE_LIMIT, PROBE_LIMIT))
    return replace(state, moved_points=tuple(sorted([*others, MovedPoint(*key, x, y)])))


def restore_points(state: PlaygroundState, name: str) -> PlaygroundState:
    """Return the named point to its original position, or every point if `name` is empty."""
    key = _parse_point_name(state, name)
    remaining = (point for point in state.moved_points if name and point[:2] != key)
    return replace(state, moved_points=tuple(remaining))


def remove_class_points(points: tuple[MovedPoint, ...], class_index: int) -> tuple[MovedPoint, ...]:
    """Discard the points of a removed class, and renumber those of the later classes."""
    return tuple(
        point._replace(class_index=point.class_index - 1)
        if point.class_index > class_index
        else point
        for point in points
        if point.class_index != class_index
    )


def _parse_point_name(state: PlaygroundState, name: str) -> tuple[int, int] | None:
    """Return the class index and the point index, or None if the sample has no such point."""
    if not (match := _POINT_NAME.fullmatch(name)):
        return None
    class_index, point_index = int(match[1]) - 1, int(match[2]) - 1
    is_in_sample = class_index < len(state.classes) and point_index < state.sample_size
    return (class_index, point_index) if is_in_sample else None


def _parse_moved_points(text: str) -> tuple[MovedPoint, ...]:
    numbers = parse_numbers(text, None, -PROBE_LIMIT, PROBE_LIMIT)
    if len(numbers) % 4 or len(numbers) > 4 * MAX_MOVED_POINTS:
        raise InputError(f"it must be up to {MAX_MOVED_POINTS} groups of class, index, x and y")
    points, max_number = [], SAMPLE_SIZE_LIMITS[1]
    for class_number, point_number, x, y in batched(numbers, 4, strict=True):
        if class_number not in range(1, MAX_CLASSES + 1):
            raise InputError(f"each class must be a whole number from 1 to {MAX_CLASSES}")
        if not point_number.is_integer() or not 1 <= point_number <= max_number:
            raise InputError(f"each index must be a whole number from 1 to {max_number:,}")
        points.append(MovedPoint(int(class_number) - 1, int(point_number) - 1, x, y))
    if len({point[:2] for point in points}) < len(points):
        raise InputError("it gives one point two positions")
    return tuple(sorted(points))


def _serialize_moved_points(points: tuple[MovedPoint, ...]) -> str:
    return ",".join(
        serialize_numbers([class_index + 1, point_index + 1, x, y])
        for class_index, point_index, x, y in points
    )


MOVED_POINTS_CODEC = Codec(_parse_moved_points, _serialize_moved_points)
