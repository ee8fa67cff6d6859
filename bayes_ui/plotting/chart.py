"""Line and area charts as SVG.

On screen, positions are percentages of the plot area, so that text keeps its size at any width.
An export has a fixed size and uses pixels, because slide programs misdraw percentages, nested
viewports and patterns.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from string.templatelib import Template
from typing import Literal, Self
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import Html, join_html, render_html, to_html
from bayes_ui.plotting.export import SvgFragment
from bayes_ui.plotting.svg import (
    Marker,
    SvgBuilder,
    format_path_data,
    render_area_swatch,
    render_legend,
    render_line_swatch,
    render_stroke_attributes,
    render_svg_text,
)
from bayes_ui.plotting.theme import FOREGROUND, GREY
from bayes_ui.plotting.ticks import compute_ticks, format_tick_labels

type Hatch = Literal["/", "\\", "x"]

VIEWBOX_SIZE = 1000  # curves are drawn in a square that the browser stretches over the plot area
MIN_AXIS_CHARACTERS = 38  # the length of an axis on a phone
EXPORT_SIZE = 520, 320  # of the plot area, in pixels
HATCH_SLOPES = {"/": (-1,), "\\": (1,), "x": (-1, 1)}
HATCH_SPACING = 8  # pixels


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    tick_labels: Mapping[float, str] | None = None  # round numbers by default

    @classmethod
    def from_zero(cls, title: str, maximum: float) -> Self:
        """Use few ticks, because a chart may be only a few lines tall."""
        high = 1.06 * maximum
        return cls(
            title, 0, high, {tick: format_number(tick) for tick in compute_ticks(0, high, 5)}
        )

    def to_fraction(self, values: ArrayLike) -> Array:
        return (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)

    def get_tick_labels(self) -> Mapping[float, str]:
        return self.tick_labels or format_tick_labels(self.low, self.high, MIN_AXIS_CHARACTERS)


class Chart(SvgBuilder):
    def __init__(self, x_axis: Axis, y_axis: Axis, height_em: int) -> None:
        super().__init__()
        self.x_axis, self.y_axis, self.height_em = x_axis, y_axis, height_em
        self._export_layers: list[Callable[[], Template | Html]] = []

    def _add_layer(self, on_screen: Template | Html, export: Callable[[], Template | Html]) -> None:
        self.layers.append(to_html(on_screen))
        self._export_layers.append(export)

    def add_line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        label: str = "",
        stroke: str = FOREGROUND,
        dash: str = "none",
        width: float = 3,
    ) -> None:
        attributes = render_stroke_attributes(stroke, width, dash)
        self._add_path(self._to_fractions(x, y), attributes)
        self.add_legend_entry(render_line_swatch(attributes), label)

    def add_fill(self, x: Array, y: Array, color: str) -> None:
        """Tint the area between a curve and y = 0."""
        fractions = self._to_fractions(np.r_[x[0], x, x[-1]], np.r_[0, y, 0])
        self._add_path(fractions, render_html(t'fill="{color}" fill-opacity=".3"'))

    def _add_path(self, fractions: Array, attributes: Html) -> None:
        self._add_layer(
            t'<svg viewBox="0 0 {VIEWBOX_SIZE} {VIEWBOX_SIZE}" preserveAspectRatio="none" '
            t'overflow="visible"><path d="{format_path_data([VIEWBOX_SIZE * fractions])}" '
            t'{attributes} vector-effect="non-scaling-stroke"/></svg>',
            lambda: t'<path d="{format_path_data([fractions * EXPORT_SIZE])}" {attributes}/>',
        )

    def add_vertical_line(self, x: float, stroke: str = FOREGROUND, dash: str = "none") -> None:
        if self.x_axis.low <= x <= self.x_axis.high:
            self.add_line([x, x], [self.y_axis.low, self.y_axis.high], "", stroke, dash, width=2)

    def add_area(
        self, x: Array, lower: ArrayLike, upper: ArrayLike, label: str, color: str, hatch: Hatch
    ) -> None:
        """Hatch the area between two curves, and tint it unless `color` is `FOREGROUND`.

        The area clips a hatched rectangle, because stretching a shape would stretch its hatching.
        """
        x, lower, upper = np.broadcast_arrays(x, lower, upper)
        fractions = self._to_fractions(np.r_[x, x[::-1]], np.r_[upper, lower[::-1]])
        clip_id = f"area-{crc32(label.encode()):x}"  # hashed, because `label` may be user text
        tint = t'fill="{color}" fill-opacity="{0.0 if color == FOREGROUND else 0.28}"'

        def render_hatching(width: int, height: int) -> Template:
            return (
                t'<path d="{_trace_hatching(hatch, width, height)}" fill="none" stroke="{color}" '
                t'stroke-width=".7" stroke-opacity=".6"/>'
            )

        def render_tile(width: int, height: int) -> Template:
            return (
                t'<rect width="{width}" height="{height}" {tint}/>{render_hatching(width, height)}'
            )

        def render_for_export() -> Template:
            outline = t'd="{format_path_data([fractions * EXPORT_SIZE])}Z"'
            return (
                t'<path {outline} {tint}/><clipPath id="{clip_id}"><path {outline}/></clipPath>'
                t'<g clip-path="url(#{clip_id})">{render_hatching(*EXPORT_SIZE)}</g>'
            )

        self._add_layer(
            t'<pattern id="{clip_id}-hatch" width="{HATCH_SPACING}" height="{HATCH_SPACING}" '
            t'patternUnits="userSpaceOnUse">{render_tile(HATCH_SPACING, HATCH_SPACING)}</pattern>'
            t'<clipPath id="{clip_id}" clipPathUnits="objectBoundingBox">'
            t'<path d="{format_path_data([VIEWBOX_SIZE * fractions])}" '
            t'transform="scale({1 / VIEWBOX_SIZE})"/></clipPath><rect width="100%" height="100%" '
            t'fill="url(#{clip_id}-hatch)" clip-path="url(#{clip_id})"/>',
            render_for_export,
        )
        swatch = render_html(t'<g transform="translate(-12 -9)">{render_tile(24, 18)}</g>')
        self.add_legend_entry(swatch, label)

    def shade_intervals(self, intervals: Iterable[tuple[float, float]], label: str) -> None:
        """Fill the plot's full height in grey over each interval of x."""
        attributes = render_html(t'fill="{GREY}" fill-opacity=".3"')
        ends = self.x_axis.to_fraction(np.reshape(list(intervals), (-1, 2))).clip(0, 1).tolist()
        visible = [(low, high - low) for low, high in ends if low < high]
        if not visible:
            return

        def render_strips(width: int, height: int, unit: str) -> Html:
            return join_html(
                t'<rect x="{x * width:.2f}{unit}" width="{extent * width:.2f}{unit}" '
                t'height="{height}{unit}" {attributes}/>'
                for x, extent in visible
            )

        self._add_layer(render_strips(100, 100, "%"), lambda: render_strips(*EXPORT_SIZE, ""))
        self.add_legend_entry(render_area_swatch(attributes), label)

    def add_marker(self, x: float, y: float, marker: Marker, label: str = "") -> None:
        fractions = self._to_fractions([x], [y])
        left, top = fractions[0]
        self._add_layer(
            t'<svg x="{left:.2%}" y="{top:.2%}" overflow="visible">{marker.swatch}</svg>',
            lambda: marker.render(fractions * EXPORT_SIZE),
        )
        self.add_legend_entry(marker.swatch, label)

    def render(self, description: str) -> Html:
        sizes = f"--tick-label-width:{self._get_y_label_length()}ch;--height:{self.height_em}em"
        return render_html(
            t'<div class="be-chart" style="{sizes}"><span>{self.y_axis.title}</span>'
            t'<svg role="img" aria-label="{description}">{self._render_grid()}{self.layers}</svg>'
            t"<span>{self.x_axis.title}</span></div>{render_legend(self.legend)}"
        )

    def to_fragment(self) -> SvgFragment:
        left, (width, height) = 36 + 9 * self._get_y_label_length(), EXPORT_SIZE
        y_title = render_svg_text(-height / 2, 14, self.y_axis.title, "middle")
        x_title = render_svg_text(left + width / 2, height + 46, self.x_axis.title, "middle")
        layers = (render_layer() for render_layer in self._export_layers)
        body = render_html(
            t'<g transform="translate({left} 0)">{self._render_export_grid()}{layers}</g>'
            t'<g transform="rotate(-90)">{y_title}</g>{x_title}'
        )
        return SvgFragment(left + width + 20, height + 56, body, self.legend)

    def _render_export_grid(self) -> Template:
        (width, height), lines, texts = EXPORT_SIZE, [], []
        for value, label in self.x_axis.get_tick_labels().items():
            x = width * float(self.x_axis.to_fraction(value))
            lines.append(f"M{x:.1f},0V{height}")
            texts.append(render_svg_text(x, height + 19, label, "middle"))
        for value, label in self.y_axis.get_tick_labels().items():
            y = height * float(1 - self.y_axis.to_fraction(value))
            lines.append(f"M0,{y:.1f}H{width}")
            texts.append(render_svg_text(-7, y + 5.6, label, "end"))
        return t'<path d="{lines}" fill="none" stroke="{GREY}" stroke-opacity=".2"/>{texts}'

    def _render_grid(self) -> Template:
        lines, texts = [], []
        for value, label in self.x_axis.get_tick_labels().items():
            x = Html(f"{self.x_axis.to_fraction(value):.2%}")
            lines.append(t'<line x1="{x}" x2="{x}" y2="100%"/>')
            texts.append(t'<text x="{x}" y="100%" dy="1.2em" text-anchor="middle">{label}</text>')
        for value, label in self.y_axis.get_tick_labels().items():
            y = Html(f"{1 - self.y_axis.to_fraction(value):.2%}")
            lines.append(t'<line y1="{y}" y2="{y}" x2="100%"/>')
            texts.append(t'<text x="-7" y="{y}" dy=".35em" text-anchor="end">{label}</text>')
        return (
            t'<g stroke="{GREY}" stroke-opacity=".2">{lines}</g><g fill="{FOREGROUND}">{texts}</g>'
        )

    def _get_y_label_length(self) -> int:
        return max(map(len, self.y_axis.get_tick_labels().values()))

    def _to_fractions(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Convert to fractions of the plot area, from its top left corner."""
        return np.c_[self.x_axis.to_fraction(x), 1 - self.y_axis.to_fraction(y)]


@cache
def _trace_hatching(hatch: Hatch, width: int, height: int) -> Html:
    """Return path data for the diagonal lines that fill a rectangle at the origin."""
    segments = []
    for slope in HATCH_SLOPES[hatch]:
        for offset in range(HATCH_SPACING, width + height, HATCH_SPACING):
            # The line x + y = offset, mirrored in x for the other slope.
            y = np.array([max(0, offset - width), min(offset, height)], dtype=float)
            x = offset - y if slope < 0 else width - offset + y
            segments.append(np.c_[x, y])
    return format_path_data(segments)
