"""Positions and icons of a plot's draggable handles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

from bayes_core.arrays import Array
from bayes_ui.framework.protocol import PlacedHandle
from bayes_ui.markup.html import Html, render_html
from bayes_ui.plotting.svg import Marker, render_icon
from bayes_ui.plotting.svg_plot import SvgPlot
from bayes_ui.plotting.theme import BACKGROUND, GREY
from bayes_ui.plotting.viewport import HEIGHT, WIDTH, clip_to_plot_area

MIN_HANDLE_DISTANCE = 22  # pixels
# Offsets to try for a handle that another one would cover, nearest first.
_OFFSETS = sorted(product(range(-90, 91, 30), repeat=2), key=lambda offset: math.hypot(*offset))
HINT_SIZE = 90, 30  # of "Drag me" on a phone, in pixels
# Pixels from a handle to its hint. There is no "below", because the handle's label is there.
HINT_OFFSETS = {"above": (0, -38), "left": (-68, 0), "right": (68, 0)}
_HANDLE_RADIUS = 12  # pixels, on a phone
_ARROWS_PATH = "M-5,0H5M-2.6,-2.4L-5,0L-2.6,2.4M2.6,-2.4L5,0L2.6,2.4"


@dataclass(frozen=True, eq=False)
class Handle:
    """With a `marker`, it moves that point. Without one, it resizes along `angle`, in radians."""

    name: str
    point: tuple[float, float] | Array
    label: str
    color: str
    marker: Marker | None = None
    angle: float = 0.0


def place_handles(handles: Sequence[Handle], plot: SvgPlot) -> list[PlacedHandle]:
    """Put each handle on its point, or on the nearest edge of the plot area.

    A move handle that another would cover is offset, with a leader line added to `plot`. A handle
    that is not on its point shows arrows instead of its marker.
    """
    placed: list[PlacedHandle] = []
    pixels = plot.viewport.to_pixels(np.array([handle.point for handle in handles]))
    positions = zip(pixels.tolist(), clip_to_plot_area(pixels).tolist(), strict=True)
    for handle, (exact, clipped) in zip(handles, positions, strict=True):
        position = _find_free_position(clipped, placed) if handle.marker else clipped
        if position != clipped:
            leader = plot.viewport.to_data([clipped, position])
            plot.add_lines([leader], "leader", stroke=GREY, width=1.5)
        degrees = f"{-math.degrees(handle.angle):.0f}"
        icon = _render_handle_icon(handle.color, handle.marker, degrees, position != exact)
        label = f"{handle.label}. Drag it, or use the arrow keys."
        x, y = (round(value, 2) for value in position)
        placed.append(PlacedHandle(handle.name, x, y, icon, label))
    return _add_hint(placed, [index for index, handle in enumerate(handles) if handle.marker])


def get_hint_position(handle: PlacedHandle, side: str) -> tuple[float, float]:
    dx, dy = HINT_OFFSETS[side]
    return handle.x + dx, handle.y + dy


def _add_hint(handles: list[PlacedHandle], candidate_indices: list[int]) -> list[PlacedHandle]:
    """Give "Drag me" to the first candidate where it covers no handle and is not clipped."""
    half_width, half_height = HINT_SIZE[0] / 2, HINT_SIZE[1] / 2
    for index, side in product(candidate_indices, HINT_OFFSETS):
        x, y = get_hint_position(handles[index], side)
        is_inside = (
            half_width <= x <= WIDTH - half_width and half_height <= y <= HEIGHT - half_height
        )
        covers_handle = any(
            abs(other.x - x) < half_width + _HANDLE_RADIUS
            and abs(other.y - y) < half_height + _HANDLE_RADIUS
            for other in handles
        )
        if is_inside and not covers_handle:
            return [
                *handles[:index],
                replace(handles[index], hint_side=side),
                *handles[index + 1 :],
            ]
    return handles


def _find_free_position(preferred: list[float], placed: list[PlacedHandle]) -> list[float]:
    for dx, dy in _OFFSETS:
        position = [preferred[0] + dx, preferred[1] + dy]
        is_free = all(
            math.dist(position, (other.x, other.y)) >= MIN_HANDLE_DISTANCE for other in placed
        )
        if is_free and position == clip_to_plot_area(position).tolist():
            return position
    return preferred


@lru_cache(maxsize=256)
def _render_handle_icon(color: str, marker: Marker | None, degrees: str, is_offset: bool) -> Html:
    border = t'stroke="{color}" style="fill:{BACKGROUND}"'
    arrows = t'd="{_ARROWS_PATH}" fill="none" stroke="{color}" stroke-width="1.3"'
    if marker is None:
        icon = (
            t'<g transform="rotate({degrees})"><rect x="-7.5" y="-5" width="15" height="10" rx="5" '
            t'stroke-width="1.2" {border}/><path {arrows}/></g>'
        )
    elif is_offset:
        icon = (
            t'<rect x="-8" y="-8" width="16" height="16" rx="3" stroke-dasharray="2 1.5" {border}/>'
            t'<path {arrows}/><path {arrows} transform="rotate(90)"/>'
        )
    else:
        icon = t'<circle r="10" stroke-width="1.8" {border}/>{marker.swatch}'
    return render_icon(render_html(icon))
