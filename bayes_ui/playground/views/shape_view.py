"""The Shape tab: the boundary in the plane and on a 3-D surface, with its derivation."""

import math
from functools import cache

import numpy as np

from bayes_ui.framework.protocol import SurfacePlot
from bayes_ui.markup.controls import render_button_group, render_details, render_toggle_button
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.playground.actions import SetSurfaceHeight
from bayes_ui.playground.state import SurfaceHeight
from bayes_ui.playground.views.base_view import PlaygroundView
from bayes_ui.playground.views.case_table import render_case_table
from bayes_ui.playground.views.derivation import render_derivation
from bayes_ui.playground.views.headline import describe_mean_line
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.playground.views.surface import BORDER_COLOR, build_surface_figure
from bayes_ui.plotting.export import FigureExport, SvgFragment
from bayes_ui.plotting.svg import (
    LegendEntry,
    create_class_legend_entry,
    create_outline_marker,
    render_line_swatch,
    render_stroke_attributes,
)
from bayes_ui.plotting.theme import CIRCLE, FOREGROUND, GREY, lighten_color

# The name of each height, and its description.
HEIGHT_LABELS: dict[SurfaceHeight, tuple[str, str]] = {
    "weighted": ("Prior × density", "the largest prior × density"),
    "plain": ("Plain density", "the largest density, without the priors"),
    "posterior": ("Posterior", "the winner's posterior"),
}
NORMAL_ARROW_PIXELS = 62
SURFACE_EXPORT_SIZE = 600, 500
_CROSSING_MARKER = create_outline_marker(CIRCLE, 2.6, FOREGROUND)


class ShapeView(PlaygroundView):
    mode = "shape"

    def build_plot(self) -> PlotBuilder:
        state, builder = self.state, PlotBuilder(self.state)
        builder.add_regions(shade_by_posterior=state.show_posterior)
        builder.add_class_ellipses()
        builder.add_pinned_boundary()
        builder.add_boundary()
        builder.add_mean_line()
        if state.boundary_curves and (crossings := state.boundary.crossings):
            builder.plot.add_markers([crossing.point for crossing in crossings], _CROSSING_MARKER)
        if state.boundary_curves and state.boundary.is_straight:
            self._add_normal_arrow(builder)
        return builder

    def _add_normal_arrow(self, builder: PlotBuilder) -> None:
        """Draw the normal w near the end of the line that is farther from the classes."""
        boundary, endpoints = self.state.boundary, self.state.boundary_curves[0][[0, -1]]
        candidates = np.array([[0.2, 0.8], [0.8, 0.2]]) @ endpoints
        start = max(candidates, key=lambda point: math.dist(point, boundary.midpoint))
        tip = builder.plot.add_arrow(start, boundary.normal, NORMAL_ARROW_PIXELS, "normal", "w")
        builder.label_placer.avoid_curves([np.array([start, tip])])
        builder.add_point_label(tip, "w")

    def render_slots(self) -> dict[str, Html]:
        state, crossings = self.state, EMPTY_HTML
        if state.pair_has_prior:
            crossings = render_paragraph(describe_mean_line(state), "be-crossings")
        return {
            "panel-top": _render_height_buttons(state.surface_height),
            "panel-bottom": crossings,
        }

    def render_details_section(self) -> Html:
        if not self.state.pair_has_prior:
            return EMPTY_HTML
        case_table = render_case_table(self.state.boundary)
        return render_html(
            t"<h2>Why this shape</h2>{self.render_pair_note()}"
            t'<div class="be-prose">{render_derivation(self.state)}</div>'
            t"{render_details('All the cases, and where this scene stands', case_table)}"
        )

    def build_surface(self) -> SurfacePlot:
        state, height = self.state, self.state.surface_height
        description = (
            f"3-D surface of {HEIGHT_LABELS[height][1]}, coloured by the winning class, with the "
            "boundary on it."
        )
        geometry = state.classes, state.center_and_width, height
        cache_key = str((geometry, state.color_indices, state.x_label, state.y_label))
        return SurfacePlot(description, build_surface_figure(state), cache_key)

    def build_figure(self, figure_name: str) -> FigureExport | None:
        if figure_name != "surface":
            return super().build_figure(figure_name)
        width, height = SURFACE_EXPORT_SIZE
        placeholder = render_html(t'<image width="{width}" height="{height}"/>')
        fragment = SvgFragment(width, height, placeholder, self._build_surface_legend())
        figure = build_surface_figure(self.state)
        return self.add_caption(fragment, shows_all_classes=True, surface_figure=figure)

    def _build_surface_legend(self) -> list[LegendEntry]:
        state = self.state
        class_entries = (
            create_class_legend_entry(color_index, state.get_class_title(index))
            for index, color_index in enumerate(state.color_indices[: len(state.classes)])
        )
        # `BORDER_COLOR` is dark in both themes, so its swatch needs a light background.
        border_swatch = render_html(
            t'<rect x="-12" y="-8" width="24" height="16" fill="{lighten_color(GREY)}"/>'
            t"{render_line_swatch(render_stroke_attributes(BORDER_COLOR, 3, 'none'))}"
        )
        return [
            *class_entries,
            LegendEntry(border_swatch, "Decision boundary"),
            LegendEntry(EMPTY_HTML, f"Height: {HEIGHT_LABELS[state.surface_height][0].lower()}"),
        ]


@cache
def _render_height_buttons(selected: SurfaceHeight) -> Html:
    buttons = (
        render_toggle_button(
            name, SetSurfaceHeight(height), height == selected, f"The height is {description}"
        )
        for height, (name, description) in HEIGHT_LABELS.items()
    )
    return render_button_group("Height of the surface", buttons, "be-button-group be-compact")
