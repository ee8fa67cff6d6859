"""A 2-D plot of the plane as SVG, for the screen and for export."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from bayes_core import Gaussian
from bayes_core.arrays import Array
from bayes_core.geometry.regions import Regions
from bayes_core.text import truncate_text
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.plotting.export import SvgFragment
from bayes_ui.plotting.svg import (
    MAX_LABEL_LENGTH,
    Marker,
    SvgBuilder,
    create_class_legend_entry,
    create_class_marker,
    format_path_data,
    render_area_swatch,
    render_line_swatch,
    render_stroke_attributes,
    render_svg_text,
)
from bayes_ui.plotting.theme import BACKGROUND, FOREGROUND, GREY, get_class_color
from bayes_ui.plotting.ticks import format_tick_labels
from bayes_ui.plotting.viewport import HEIGHT, LEFT, PLOT_HEIGHT, PLOT_WIDTH, TOP, WIDTH, Viewport

type Box = tuple[tuple[float, float], float, float]  # the center, width and height, in pixels

# Curves are solved slightly beyond the viewport, so that their ends are clipped.
OVERSCAN = 1.003
# In a larger class, overlapping outlines would erase the points, so they are painted underneath.
MAX_OUTLINED_POINTS = 200
_PLOT_AREA = Html(f'x="{LEFT}" y="{TOP}" width="{PLOT_WIDTH}" height="{PLOT_HEIGHT}"')


@dataclass(frozen=True)
class TextLabel:
    """Text on the plot, centered horizontally on `x`."""

    x: float
    y: float
    text: str
    attributes: Html = EMPTY_HTML
    fill: str = FOREGROUND

    def render_for_screen(self) -> Html:
        """Mix a colored label with the theme's text color, for contrast."""
        attributes = self.attributes
        if self.fill != FOREGROUND:
            attributes += render_html(
                t' style="fill:color-mix(in srgb, {self.fill} 75%, {FOREGROUND})"'
            )
        return render_svg_text(self.x, self.y, self.text, "middle", attributes)

    def render_for_export(self) -> Html:
        return render_svg_text(self.x, self.y, self.text, "middle", self.attributes, self.fill)


class SvgPlot(SvgBuilder):
    """Coordinates are in data units. `layer` becomes `data-layer`, and `label` a legend entry."""

    def __init__(self, viewport: Viewport, x_title: str = "x", y_title: str = "y") -> None:
        super().__init__()
        self.viewport, self.axis_titles = viewport, (x_title, y_title)
        self.limits = viewport.get_limits(OVERSCAN)
        self.text_labels: list[TextLabel] = []  # painted over every layer

    def add_regions(
        self, regions: Regions, color_indices: Sequence[int] = (), opacity: float = 0.17
    ) -> None:
        """Fill each class's region. By default, a class's color index is its own index."""
        for index, loops in enumerate(regions.outlines):
            color = get_class_color(color_indices[index] if color_indices else index)
            self.add_fill(loops, f"region-{index + 1}", color, opacity)

    def add_fill(
        self, loops: Iterable[Array], layer: str, color: str, opacity: float, label: str = ""
    ) -> None:
        """Fill what `loops` enclose by the even-odd rule."""
        attributes = render_html(t'fill="{color}" fill-opacity="{opacity}" fill-rule="evenodd"')
        self._add_path(format_path_data(map(self.viewport.to_pixels, loops)), layer, attributes)
        if label:
            self.add_legend_entry(render_area_swatch(attributes), label)

    def add_image(self, url: str, layer: str) -> None:
        """Stretch an image over the plot area."""
        image = (
            t'<image data-layer="{layer}" {_PLOT_AREA} preserveAspectRatio="none" '
            t'xlink:href="{url}"/>'
        )
        self.layers.append(render_html(image))

    def add_arrow(
        self, start: Array, direction: Array, length_pixels: float, layer: str, label: str = ""
    ) -> Array:
        """Add an arrow, and return its tip."""
        step = direction * self.viewport.scale
        tangent = step / np.hypot(*step)
        normal = np.array([-tangent[1], tangent[0]])
        tail = self.viewport.to_pixels(start)
        tip = tail + length_pixels * tangent
        head = [tip - 10 * tangent + 5 * normal, tip, tip - 10 * tangent - 5 * normal]
        self.add_lines(map(self.viewport.to_data, ([tail, tip], head)), layer, label, width=2)
        return self.viewport.to_data(tip)

    def add_lines(
        self,
        polylines: Iterable[Array],
        layer: str,
        label: str = "",
        *,
        stroke: str = FOREGROUND,
        width: float = 3,
        dash: str = "none",
        opacity: float = 1,
    ) -> None:
        if path_data := format_path_data(map(self.viewport.to_pixels, polylines)):
            stroke_attributes = render_stroke_attributes(stroke, width, dash)
            attributes = render_html(t'{stroke_attributes} stroke-opacity="{opacity}"')
            self._add_path(path_data, layer, attributes)
            self.add_legend_entry(render_line_swatch(attributes), label)

    def _add_path(self, path_data: Html, layer: str, attributes: Html) -> None:
        self.layers.append(
            render_html(t'<path data-layer="{layer}" d="{path_data}" {attributes}/>')
        )

    def add_ellipses(self, gaussian: Gaussian, color_index: int, opacity: float = 1) -> None:
        """Add the 1σ and 2σ contours."""
        scale, color = self.viewport.scale, get_class_color(color_index)
        variances, axes = np.linalg.eigh(gaussian.cov * np.outer(scale, scale))
        (x, y), radii = self.viewport.to_pixels(gaussian.mean), np.sqrt(variances.clip(1e-4))
        angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
        transform = Html(f"translate({x:.1f} {y:.1f}) rotate({angle:.3f})")
        for sigma_count, width in ((1, 2.6), (2, 1.4)):
            rx, ry = (sigma_count * radii).tolist()
            ellipse = (
                t'<ellipse rx="{rx:.2f}" ry="{ry:.2f}" transform="{transform}" fill="none" '
                t'stroke="{color}" stroke-width="{width}" opacity="{opacity}"/>'
            )
            self.layers.append(render_html(ellipse))

    def add_class_points(
        self, points: ArrayLike, color_index: int, label: str = "", size: float = 3.6
    ) -> None:
        self.add_markers(points, create_class_marker(color_index, size))
        if np.size(points) > 2 * MAX_OUTLINED_POINTS:  # each point has two coordinates
            self.layers[-1] = render_html(t'<g paint-order="stroke">{self.layers[-1]}</g>')
        self.add_legend_entry(*create_class_legend_entry(color_index, label))

    def add_markers(self, points: ArrayLike, marker: Marker, label: str = "") -> None:
        self.layers.append(marker.render(self.viewport.to_pixels(np.reshape(points, (-1, 2)))))
        self.add_legend_entry(marker.swatch, label)

    def render(self, description: str) -> Html:
        limits = " ".join(str(limit) for pair in self.viewport.get_limits() for limit in pair)
        labels = (label.render_for_screen() for label in self.text_labels)
        return render_html(
            t'<svg class="be-svg-plot" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
            t'font-family="Source Sans, Helvetica, Arial, sans-serif" aria-label="{description}" '
            t'data-limits="{limits}">{self._render_body()}<g style="stroke:{BACKGROUND}" '
            t'stroke-width="3" stroke-opacity=".6" paint-order="stroke" stroke-linejoin="round">'
            t"{labels}</g></svg>"
        )

    def to_fragment(self) -> SvgFragment:
        """Omit the labels' halo: Impress ignores `paint-order`, and paints it over the text."""
        labels = (label.render_for_export() for label in self.text_labels)
        return SvgFragment(
            WIDTH, HEIGHT, render_html(t"{self._render_body()}{labels}"), self.legend
        )

    def get_inner_tick_boxes(self) -> list[Box]:
        """Return the boxes of the y tick labels that are too long for the margin."""
        return _render_axes(self.viewport, *self.axis_titles)[2]

    def _render_body(self) -> Html:
        grid, axes, _ = _render_axes(self.viewport, *self.axis_titles)
        return render_html(t'{grid}<g clip-path="url(#plot)">{self.layers}</g>{axes}')


@lru_cache(maxsize=256)
def _render_axes(viewport: Viewport, x_title: str, y_title: str) -> tuple[Html, Html, list[Box]]:
    """Return the grid (under the layers), the axes (over them), and the inner ticks' boxes."""
    right, bottom = LEFT + PLOT_WIDTH, TOP + PLOT_HEIGHT
    grid_lines = []
    inner_boxes: list[Box] = []
    texts = [
        render_svg_text(
            LEFT + PLOT_WIDTH / 2, HEIGHT - 6, truncate_text(x_title, MAX_LABEL_LENGTH), "middle"
        )
    ]
    for axis, limits in enumerate(viewport.get_limits()):
        character_count = 140 if axis else 56  # the y labels are stacked, so long ones also fit
        for value, label in format_tick_labels(*limits, character_count).items():
            x, y = viewport.to_pixels([value, value]).round(1)
            grid_lines.append(f"M{LEFT},{y}H{right}" if axis else f"M{x},{TOP}V{bottom}")
            if not axis:
                texts.append(
                    render_svg_text(min(x, WIDTH - 5 * len(label)), bottom + 21, label, "middle")
                )
            elif len(label) > (6 if len(y_title) == 1 else 5):  # too long for the margin
                baseline, width = max(y - 4, 24), 10 * len(label)
                texts.append(render_svg_text(LEFT + 5, baseline, label))
                inner_boxes.append(((LEFT + 5 + width / 2, baseline - 6), width, 20))
            else:
                texts.append(render_svg_text(LEFT - 7, max(y + 6, 16), label, "end"))
    if len(y_title) == 1:
        texts.append(render_svg_text(4, TOP + PLOT_HEIGHT / 2 - 14, y_title))
    else:
        title = render_svg_text(
            -TOP - PLOT_HEIGHT / 2, 16, truncate_text(y_title, MAX_LABEL_LENGTH), "middle"
        )
        texts.append(render_html(t'<g transform="rotate(-90)">{title}</g>'))
    grid = (
        t'<clipPath id="plot"><rect {_PLOT_AREA}/></clipPath>'
        t'<path d="{grid_lines}" fill="none" stroke="{GREY}" stroke-opacity=".16"/>'
    )
    axes = t'<g><rect {_PLOT_AREA} fill="none" stroke="{GREY}"/>{texts}</g>'
    return render_html(grid), render_html(axes), inner_boxes
