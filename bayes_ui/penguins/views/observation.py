"""The observation to classify: its measurement fields, and its handle on the map."""

from bayes_ui.framework.protocol import PlacedHandle
from bayes_ui.markup.controls import render_details
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.actions import SetMeasurement
from bayes_ui.penguins.form_fields import MEASUREMENT_PREFIX
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.state import AnalysisSettings, PenguinsState
from bayes_ui.penguins.views.fields import render_number_field
from bayes_ui.plotting.handles import Handle, place_handles
from bayes_ui.plotting.svg import create_outline_marker, render_stroke_attributes
from bayes_ui.plotting.svg_plot import SvgPlot
from bayes_ui.plotting.theme import BACKGROUND, FOREGROUND, GREY, STAR
from bayes_ui.plotting.viewport import (
    HEIGHT,
    LEFT,
    PLOT_HEIGHT,
    PLOT_WIDTH,
    TOP,
    WIDTH,
    clip_to_plot_area,
)

MAX_VISIBLE_FIELDS = 4  # the other measurement fields are in a collapsed section
OBSERVATION_MARKER = create_outline_marker(STAR, 6.5, FOREGROUND, "none")
_UNMEASURED_MARKER = create_outline_marker(STAR, 5, BACKGROUND, GREY)


def place_observation_handle(settings: AnalysisSettings, snapshot: ModelSnapshot) -> PlacedHandle:
    marker = _UNMEASURED_MARKER if snapshot.list_unmeasured_names(settings) else OBSERVATION_MARKER
    label = f"The new {snapshot.terminology.row_noun}"
    handle = Handle("bird", snapshot.get_map_position(settings), label, FOREGROUND, marker)
    return place_handles([handle], SvgPlot(snapshot.viewport))[0]


def render_guide_line(settings: AnalysisSettings, snapshot: ModelSnapshot) -> Html:
    """Draw the line of possible positions, if exactly one of the map's two axes is measured."""
    is_measured = [key in dict(settings.observation) for key in snapshot.axes.keys]
    if sorted(is_measured) != [False, True]:
        return EMPTY_HTML
    x, y = clip_to_plot_area(snapshot.viewport.to_pixels(snapshot.get_map_position(settings)))
    path = f"M{x:.1f},{TOP}v{PLOT_HEIGHT}" if is_measured[0] else f"M{LEFT},{y:.1f}h{PLOT_WIDTH}"
    return render_html(
        t'<svg viewBox="0 0 {WIDTH} {HEIGHT}" aria-hidden="true">'
        t'<path d="{path}" {render_stroke_attributes(FOREGROUND, 2, "7 5")}/></svg>'
    )


def render_measurement_fields(state: PenguinsState, snapshot: ModelSnapshot) -> Html:
    """List the map's features first, so that the fields that a drag changes are visible."""
    measurements = dict(state.settings.observation)
    fields = [
        render_number_field(
            state,
            MEASUREMENT_PREFIX + key,
            SetMeasurement(key),
            snapshot.feature_names[key],
            measurements.get(key),
            "not measured",
        )
        for key in dict.fromkeys([*snapshot.visible_feature_keys, *snapshot.feature_keys])
    ]
    markup = _render_field_grid(fields[:MAX_VISIBLE_FIELDS])
    if collapsed_fields := fields[MAX_VISIBLE_FIELDS:]:
        markup += render_details("More measurements", _render_field_grid(collapsed_fields))
    return markup


def _render_field_grid(fields: list[Html]) -> Html:
    return render_html(t'<div class="be-measurements">{fields}</div>')
