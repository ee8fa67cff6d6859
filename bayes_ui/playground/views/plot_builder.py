"""Builds the playground's 2-D plot, with its labels and handles. Each tab chooses the layers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bayes_core import decision_regions
from bayes_core.arrays import Array
from bayes_core.model.gaussian import compute_ellipse_probability
from bayes_ui.framework.protocol import PlacedHandle, PointGroup
from bayes_ui.markup.controls import render_action_attribute
from bayes_ui.markup.formatting import format_percent, format_subscript
from bayes_ui.markup.html import Html, render_html
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.playground.actions import FocusPair
from bayes_ui.playground.handles import PROBE_MARKER, iterate_handles
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.plotting.handles import HINT_SIZE, get_hint_position, place_handles
from bayes_ui.plotting.label_placement import MUTED, LabelPlacer
from bayes_ui.plotting.png import encode_png_data_url
from bayes_ui.plotting.svg import (
    LegendEntry,
    create_class_legend_entry,
    create_outline_marker,
    format_path_data,
)
from bayes_ui.plotting.svg_plot import SvgPlot
from bayes_ui.plotting.theme import BACKGROUND, DIAMOND, FOREGROUND, GREY, get_class_color
from bayes_ui.plotting.viewport import HEIGHT, LEFT, PLOT_HEIGHT, PLOT_WIDTH, TOP, WIDTH

ALPHA_LEVEL_COUNT = 48  # per class, in the posterior image's palette
# The centers of the posterior image's cells, which are 4 pixels wide.
_IMAGE_GRID = np.meshgrid(LEFT + np.arange(2, PLOT_WIDTH, 4), TOP + np.arange(2, PLOT_HEIGHT, 4))
# Candidate pixels for a region's label, farthest from the plot's center first.
_REGION_LABEL_POSITIONS = np.array(
    sorted(
        (
            (LEFT + x, TOP + y)
            for x in range(66, PLOT_WIDTH - 60, 33)
            for y in range(18, PLOT_HEIGHT, 40)
        ),
        key=lambda pixel: -np.hypot(pixel[0] - LEFT - PLOT_WIDTH / 2, pixel[1] - TOP - 230),
    )
)
_UNIT_CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48).view(float).reshape(-1, 2)
_STANDARD_CONTOURS = np.vstack([_UNIT_CIRCLE[::2], 2 * _UNIT_CIRCLE])  # 1σ and 2σ, of N(0, I)
_CONTOUR_LEGEND = [
    LegendEntry(
        render_html(t'<circle r="{radius}" fill="none" stroke="{GREY}" stroke-width="{width}"/>'),
        f"{sigma_count}σ holds {format_percent(compute_ellipse_probability(sigma_count), 0)}",
    )
    for sigma_count, radius, width in ((1, 7, 2.6), (2, 10, 1.4))
]
_MIDPOINT_MARKER = create_outline_marker(DIAMOND, 5.5, BACKGROUND)


class PlotBuilder:
    """Call the `add_` methods in painting order, and then `finish_plot`."""

    def __init__(self, state: PlaygroundState) -> None:
        self.state = state
        self.plot = SvgPlot(state.viewport, state.x_label, state.y_label)
        self.label_placer = LabelPlacer(self.plot)
        self.point_groups: list[PointGroup] = []
        # `finish_plot` places the labels, because only then is every obstacle known.
        self._deferred_labels: list[Callable[[], object]] = []

    def add_curves(
        self, curves: list[Array], layer: str, label: str = "", is_name: bool = False, **style: Any
    ) -> None:
        """Add curves with `label` beside them, in lower case unless `is_name`.

        `style` is passed to `SvgPlot.add_lines`.
        """
        self.plot.add_lines(curves, layer, label, **style)
        pixel_curves = self.label_placer.avoid_curves(curves)
        if label:
            text, fill = label if is_name else label.lower(), style.get("stroke", FOREGROUND)
            self._deferred_labels.append(
                partial(self.label_placer.label_curves, pixel_curves, text, fill)
            )

    def add_point_label(self, point: Array, text: str, gap: float = 10) -> None:
        placer = self.label_placer
        placer.avoid_box(self.plot.viewport.to_pixels(point), 10, 10)
        self._deferred_labels.append(partial(placer.label_point, point, text, gap, MUTED))

    def add_regions(self, shade_by_posterior: bool = False) -> None:
        state = self.state
        if state.is_tied_everywhere:
            return
        opacity = 0.03 if shade_by_posterior else 0.14
        self.plot.add_regions(state.regions, state.color_indices, opacity)
        if shade_by_posterior:
            self.plot.add_image(_encode_posterior_image(state), "confidence")
        self._deferred_labels.append(self._label_regions)

    def add_class_ellipses(self, opacity: float = 1) -> None:
        state = self.state
        for index, gaussian in enumerate(state.model.gaussians):
            color_index, title = state.color_indices[index], state.get_class_title(index)
            self.plot.add_ellipses(gaussian, color_index, opacity)
            self.plot.legend.append(create_class_legend_entry(color_index, title))
            self.label_placer.avoid_points(gaussian.colorize(_STANDARD_CONTOURS))
        self.plot.legend += _CONTOUR_LEGEND

    def add_boundary(self, label: str = "Decision boundary") -> None:
        """Add the focused pair's boundary. It is dotted where a third class wins."""
        state = self.state
        if not state.is_multiclass:
            self.add_curves(state.boundary_curves, "boundary", label, width=3.2)
            return
        borders = dict(state.regions.borders)
        pair_border = borders.pop(state.focused_pair)
        other_borders = [curve for curves in borders.values() for curve in curves]
        self.add_curves(state.boundary_curves, "hidden", width=1.5, dash="2 5", opacity=0.7)
        self.add_curves(other_borders, "borders", width=1.6)
        self.add_curves(pair_border, "boundary", label, width=3.6)

    def add_mean_line(self) -> None:
        boundary = self.state.boundary
        if boundary.has_equal_means:
            return
        self.add_point_label(boundary.midpoint, "midpoint")
        segments = boundary.clip_mean_line(*self.plot.limits)
        self.add_curves(segments, "mean-line", "Mean line", width=1.2, dash="5 4", opacity=0.7)
        self.plot.add_markers(boundary.midpoint, _MIDPOINT_MARKER, "Midpoint")

    def add_pinned_boundary(self) -> None:
        state, pinned = self.state, self.state.pinned_classes
        # If the pinned classes are the current ones, their boundary is the hidden answer.
        if pinned and not (state.is_answer_hidden and pinned == state.classes):
            curves = decision_regions(pinned.model, *self.plot.limits).border_curves
            self.add_curves(curves, "pinned", "Pinned", stroke=GREY, width=3.5, dash="9 5")

    def finish_plot(self, with_handles: bool = True) -> list[PlacedHandle]:
        """Add the means and the probe, place the handles and all labels, and return the handles."""
        state, placer = self.state, self.label_placer
        for index, gaussian in enumerate(state.model.gaussians):
            self.plot.add_class_points(gaussian.mean, state.color_indices[index], size=7)
        if state.probe_point:
            self.plot.add_markers(state.probe_point, PROBE_MARKER, "Probe")
            self.add_point_label(np.array(state.probe_point), "probe", 15)
        handles = place_handles(list(iterate_handles(state)), self.plot) if with_handles else []
        if self.point_groups:  # the hint would cover sample points
            handles = [replace(handle, hint_side="") for handle in handles]
        for handle in handles:
            placer.avoid_box((handle.x, handle.y), 16, 16)
            if handle.hint_side:
                placer.avoid_box(get_hint_position(handle, handle.hint_side), *HINT_SIZE)
        for box in self.plot.get_inner_tick_boxes():
            placer.avoid_box(*box)
        positions = [(handle.x, handle.y) for handle in handles]
        for index, mean in enumerate(state.classes.means):
            placer.label_handle(mean, f"m{format_subscript(index + 1)}", positions)
        for place_label in self._deferred_labels:
            place_label()
        self._label_contours()
        return handles

    def render(self, description: str) -> Html:
        """Render the plot. With three or four classes, a click on a border focuses its pair.

        The click targets are hidden from screen readers, because the Pair menu does the same.
        A plot with points to drag has none, because they would cover some of the points.
        """
        state, svg = self.state, self.plot.render(description)
        if not state.is_multiclass or state.is_answer_hidden or self.point_groups:
            return svg
        paths = (
            t'<path d="{format_path_data(map(state.viewport.to_pixels, curves))}"'
            t"{render_action_attribute(FocusPair(*pair))}/>"
            for pair, curves in state.regions.borders.items()
        )
        return render_html(
            t'{svg}<svg class="be-border-targets" viewBox="0 0 {WIDTH} {HEIGHT}" '
            t'aria-hidden="true">{paths}</svg>'
        )

    def _label_regions(self) -> None:
        """Name each region's class, so that color is not the only cue."""
        state = self.state
        titles = shorten_names(list(map(state.get_class_title, range(len(state.classes)))), 16)
        texts = [f"{title} wins" for title in titles]
        self.label_placer.label_regions(state.model, texts, _REGION_LABEL_POSITIONS, padding=(0, 9))

    def _label_contours(self) -> None:
        """Label the 1σ and 2σ ellipses of only the class with the largest determinant."""
        gaussian = max(self.state.model.gaussians, key=lambda gaussian: gaussian.log_det)
        for sigma_count in (1, 2):
            points = gaussian.colorize((sigma_count + 0.3) * _UNIT_CIRCLE[8::4])
            candidates = self.plot.viewport.to_pixels(points).tolist()
            self.label_placer.place_label(f"{sigma_count}σ", candidates, MUTED)


def _encode_posterior_image(state: PlaygroundState) -> str:
    """Return a PNG of the predicted class's color, with an alpha that rises with its posterior."""
    points = state.viewport.to_data(np.dstack(_IMAGE_GRID)).reshape(-1, 2)
    posteriors, tie_posterior = state.model.posterior(points), 1 / len(state.classes)
    confidence = (posteriors.max(axis=1) - tie_posterior) / (1 - tie_posterior)
    levels = (confidence * (ALPHA_LEVEL_COUNT - 1)).round().clip(0)
    indices = (posteriors.argmax(axis=1) * ALPHA_LEVEL_COUNT + levels).astype(np.uint8)
    alphas = [round(105 * level / (ALPHA_LEVEL_COUNT - 1)) for level in range(ALPHA_LEVEL_COUNT)]
    palette = [
        [*bytes.fromhex(get_class_color(color_index)[1:]), alpha]
        for color_index in state.color_indices[: len(state.classes)]
        for alpha in alphas
    ]
    return encode_png_data_url(indices.reshape(_IMAGE_GRID[0].shape), np.array(palette, np.uint8))
