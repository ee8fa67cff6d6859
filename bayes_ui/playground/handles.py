"""The playground's draggable handles, and the state after one is dragged.

Class 1's handles are mean-1, axis-1a and axis-1b, and so on for each class. The others are probe
and projection.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from bayes_core.arrays import Array
from bayes_core.geometry.ellipse import compute_covariance_from_axes, compute_principal_axes
from bayes_ui.markup.formatting import format_point
from bayes_ui.playground.class_parameters import (
    SHARED_CONSTRAINTS,
    SIGMA_LIMITS,
    Point,
    build_cov_matrix,
    get_cov_entries,
    replace_item,
    round_cov,
)
from bayes_ui.playground.projection_handle import create_projection_handle, turn_projection
from bayes_ui.playground.state import PROBE_LIMIT, PlaygroundState
from bayes_ui.plotting.handles import MIN_HANDLE_DISTANCE, Handle
from bayes_ui.plotting.svg import create_class_marker, create_outline_marker
from bayes_ui.plotting.theme import BACKGROUND, FOREGROUND, STAR, get_class_color
from bayes_ui.plotting.ticks import compute_round_step, round_to_step
from bayes_ui.plotting.viewport import PLOT_WIDTH, Viewport

AXIS_HANDLE_SIGMAS = 2  # the axis handles are on the 2σ ellipse
RIGHT_ANGLE = math.pi / 2
PROBE_MARKER = create_outline_marker(STAR, 6, BACKGROUND)


def iterate_handles(state: PlaygroundState) -> Iterator[Handle]:
    """Yield the means and the probe first, so that a search for them computes no axes."""
    handles, min_sigma = [], state.classes.min_sigma
    for index, mean in enumerate(state.classes.means):
        label = f"{state.get_class_title(index)} mean, at {format_point(mean, sigma=min_sigma)}"
        color_index = state.color_indices[index]
        color, marker = get_class_color(color_index), create_class_marker(color_index, 5.6)
        handles.append(Handle(f"mean-{index + 1}", mean, label, color, marker))
    if probe := state.probe_point:
        label = f"Probe, at {format_point(probe, sigma=min_sigma)}"
        handles.append(Handle("probe", probe, label, FOREGROUND, PROBE_MARKER))
    yield from handles
    for index, mean in enumerate(state.classes.means):
        first_angle, sigmas = _compute_ellipse_axes(state, index)
        title, color = state.get_class_title(index), get_class_color(state.color_indices[index])
        for axis in range(1 if state.constraint == "spherical" else 2):
            angle, radius = first_angle + axis * RIGHT_ANGLE, AXIS_HANDLE_SIGMAS * sigmas[axis]
            if point := _find_axis_end(state.viewport, mean, radius, angle, handles):
                name = f"axis-{index + 1}{'ab'[axis]}"
                label = f"{title} ellipse, axis {axis + 1}, with σ {sigmas[axis]:.3g}"
                handles.append(Handle(name, point, label, color, angle=angle))
                yield handles[-1]
    if state.tab == "errors" and not state.is_answer_hidden:
        yield create_projection_handle(state, handles)


def _find_axis_end(
    viewport: Viewport, mean: Point, radius: float, angle: float, handles: list[Handle]
) -> Point | None:
    """Return a visible end of an ellipse's axis, preferably one that overlaps no other handle."""
    (x, y), dx, dy = mean, radius * math.cos(angle), radius * math.sin(angle)
    (left, right), (bottom, top) = viewport.get_limits()
    ends = (x + dx, y + dy), (x - dx, y - dy)
    visible_ends = [end for end in ends if left <= end[0] <= right and bottom <= end[1] <= top]
    min_distance = 0.7 * MIN_HANDLE_DISTANCE * viewport.width / PLOT_WIDTH
    free_ends = (
        end
        for end in visible_ends
        if all(math.dist(end, handle.point) >= min_distance for handle in handles)
    )
    return next(free_ends, visible_ends[0] if visible_ends else None)


def drag_handle(
    state: PlaygroundState, name: str, dx: float, dy: float, snap_pixels: float
) -> PlaygroundState:
    """Move a handle by (`dx`, `dy`) pixels. It snaps to round numbers and to the other classes."""
    handle = next((handle for handle in iterate_handles(state) if handle.name == name), None)
    if handle is None:  # an earlier action removed it
        return state
    target = state.viewport.compute_drag_target(handle.point, dx, dy)
    pixel_size = 1 / state.viewport.scale[0]
    if name == "probe":
        clipped = target.clip(-PROBE_LIMIT, PROBE_LIMIT)
        x, y = (_snap_value(value, pixel_size, snap_pixels) for value in clipped)
        return replace(state, probe_point=(x, y))
    if name == "projection":
        return turn_projection(state, np.asarray(handle.point), target, snap_pixels * pixel_size)
    kind, _, suffix = name.partition("-")
    class_index, means = int(suffix[0]) - 1, state.classes.means
    if kind == "axis":
        axis, offset = "ab".index(suffix[1]), target - means[class_index]
        return _drag_ellipse_axis(state, class_index, axis, offset, pixel_size, snap_pixels)
    other_means = [mean for index, mean in enumerate(means) if index != class_index]
    x, y = (
        _snap_value(target[axis], pixel_size, snap_pixels, [mean[axis] for mean in other_means])
        for axis in (0, 1)
    )
    return replace(state, classes=state.classes.with_mean(class_index, x, y))


def _compute_ellipse_axes(
    state: PlaygroundState, class_index: int
) -> tuple[float, tuple[float, float]]:
    """Return the angle of the axis nearest the class's handle angle, and σ along and across it."""
    angle = state.handle_angles[class_index]
    if state.constraint == "diagonal":
        angle = round(angle / RIGHT_ANGLE) * RIGHT_ANGLE
    return compute_principal_axes(build_cov_matrix(state.classes.covs[class_index]), angle)


def _drag_ellipse_axis(
    state: PlaygroundState,
    class_index: int,
    axis: int,
    offset: Array,
    pixel_size: float,
    snap_pixels: float,
) -> PlaygroundState:
    """Set a class's covariance so that `axis`, 0 or 1, ends at `offset` from its mean."""
    angle, sigmas = _compute_ellipse_axes(state, class_index)
    other_axes = [
        _compute_ellipse_axes(state, index)
        for index in range(len(state.classes))
        if index != class_index and state.constraint not in SHARED_CONSTRAINTS
    ]
    if state.constraint == "diagonal":
        axis_angle = angle + axis * RIGHT_ANGLE
        component = float(offset @ [math.cos(axis_angle), math.sin(axis_angle)])
        radius, is_angle_snapped = abs(component), True
        angle += math.pi if component < 0 else 0
    else:
        radius, angle = math.hypot(*offset), math.atan2(offset[1], offset[0]) - axis * RIGHT_ANGLE
        # Snap to a multiple of 45°, or to an axis of another class.
        corrections = (math.remainder(other - angle, RIGHT_ANGLE) for other, _ in other_axes)
        correction = min([math.remainder(-angle, RIGHT_ANGLE / 2), *corrections], key=abs)
        is_angle_snapped = abs(correction) * radius < snap_pixels * pixel_size
        angle += correction if is_angle_snapped else 0
    # The boundary is a circle, a parabola or a line only if some σ exactly equals another.
    is_spherical = state.constraint == "spherical"
    other_sigmas = (sigma for _, class_sigmas in other_axes for sigma in class_sigmas)
    targets = [] if is_spherical else [sigmas[1 - axis], *other_sigmas]
    sigma_per_pixel = pixel_size / AXIS_HANDLE_SIGMAS
    snapped_sigma = _snap_value(radius / AXIS_HANDLE_SIGMAS, sigma_per_pixel, snap_pixels, targets)
    sigma = max(snapped_sigma, SIGMA_LIMITS[0])
    new_sigmas = (sigma, sigma) if is_spherical else replace_item(sigmas, axis, sigma)
    digits = 13 if is_angle_snapped or sigma in targets else 4  # 4 digits would undo a snap
    cov = round_cov(get_cov_entries(compute_covariance_from_axes(angle, new_sigmas)), digits)
    angles = replace_item(state.handle_angles, class_index, math.remainder(angle, math.tau))
    classes = state.classes.with_cov(class_index, cov, state.constraint)
    return replace(state, handle_angles=angles, classes=classes)


def _snap_value(
    value: float, pixel_size: float, snap_pixels: float, targets: Iterable[float] = ()
) -> float:
    """Snap to a target or a round number within `snap_pixels`, or else round to about a pixel."""
    max_distance = snap_pixels * pixel_size
    if near_targets := [target for target in targets if abs(target - value) < max_distance]:
        return min(near_targets, key=lambda target: abs(target - value))
    round_number = round_to_step(value, compute_round_step(20 * pixel_size))
    if abs(round_number - value) < max_distance:
        return round_number
    return round_to_step(value, 10 ** math.floor(math.log10(pixel_size)))
