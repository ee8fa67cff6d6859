"""SVG primitives that plots and charts share."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bayes_core.arrays import Array
from bayes_core.text import truncate_text
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.plotting.theme import BACKGROUND, FOREGROUND, get_class_color, get_class_outline

MAX_LABEL_LENGTH = 48  # characters, in a legend or an axis title


class LegendEntry(NamedTuple):
    swatch: Html  # SVG elements, centered on the origin
    label: str


class SvgBuilder:
    """Collects layers, each painted over the previous one, and legend entries."""

    def __init__(self) -> None:
        self.layers: list[Html] = []
        self.legend: list[LegendEntry] = []

    def add_legend_entry(self, swatch: Html, label: str) -> None:
        if label:
            self.legend.append(LegendEntry(swatch, label))


def render_legend(entries: Iterable[LegendEntry]) -> Html:
    items = (
        t"<li>{render_icon(swatch)}{truncate_text(label, MAX_LABEL_LENGTH)}</li>"
        for swatch, label in entries
    )
    return render_html(t'<ul class="be-legend">{items}</ul>')


class Marker:
    """A closed outline, in pixels with y upward, that one path repeats at many points."""

    def __init__(self, outline: Array, style: str) -> None:
        outline = outline * [1, -1]
        edges = " ".join(f"{x:.1f},{y:.1f}" for x, y in np.diff(outline, axis=0))
        self._start, self._relative_path, self._style = outline[0], f"l{edges}z", style
        self.swatch = self.render(np.zeros((1, 2)))

    def render(self, pixels: Array) -> Html:
        starts = (pixels + self._start).tolist()
        path_data = Html("".join(f"M{x:.1f},{y:.1f}{self._relative_path}" for x, y in starts))
        return render_html(t'<path d="{path_data}" style="{self._style}"/>')


@lru_cache(maxsize=256)
def create_class_marker(color_index: int, size: float) -> Marker:
    style = f"fill:{get_class_color(color_index)};stroke:{BACKGROUND};stroke-width:{size / 7:.1f}"
    return Marker(get_class_outline(color_index) * size, style)


def create_class_legend_entry(color_index: int, label: str) -> LegendEntry:
    return LegendEntry(create_class_marker(color_index, 7).swatch, label)


def create_outline_marker(
    outline: Array, size: float, fill: str = "none", stroke: str = FOREGROUND
) -> Marker:
    """Create a marker for a point that belongs to no class. Keep it in a constant: this is slow."""
    return Marker(outline * size, f"fill:{fill};stroke:{stroke};stroke-width:2")


def render_icon(swatch: Html) -> Html:
    return render_html(t'<svg viewBox="-13 -13 26 26" aria-hidden="true">{swatch}</svg>')


@lru_cache(maxsize=256)
def render_stroke_attributes(color: str, width: float, dash: str) -> Html:
    return render_html(
        t'fill="none" stroke="{color}" stroke-width="{width}" stroke-dasharray="{dash}" '
        t'stroke-linejoin="round"'
    )


def render_line_swatch(attributes: Html) -> Html:
    return render_html(t'<path d="M-12,0H12" {attributes}/>')


def render_area_swatch(attributes: Html) -> Html:
    return render_html(t'<rect x="-12" y="-9" width="24" height="18" {attributes}/>')


def render_svg_text(
    x: float,
    y: float,
    text: str,
    anchor: str = "start",
    attributes: Html = EMPTY_HTML,
    fill: str = FOREGROUND,
) -> Html:
    return render_html(
        t'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{fill}" {attributes}>'
        t"{text}</text>"
    )


@lru_cache(maxsize=256)
def estimate_text_width(text: str, font_size: float) -> float:
    """Count half an em for each character, and a whole em for an East Asian one."""
    return font_size * sum(1 if character >= "\u2e80" else 0.5 for character in text)


def format_path_data(polylines: Iterable[Array]) -> Html:
    """Format polylines, in pixels, as a path's `d` attribute with one decimal."""

    def format_polyline(polyline: Array) -> str:
        tenths = np.rint(10 * polyline).ravel().tolist()
        return "M" + ("%s,%s " * len(polyline)) % tuple(map(_format_tenths, tenths))

    return Html("".join(map(format_polyline, polylines)))


@lru_cache(maxsize=16_384)  # a plot has few distinct coordinates, and a lookup beats formatting
def _format_tenths(tenths: float) -> str:
    return f"{tenths / 10:z.1f}"
