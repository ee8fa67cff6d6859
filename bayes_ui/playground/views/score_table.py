"""The table of each fitted model's errors. A model's row shows or hides its boundary."""

from functools import cache
from string.templatelib import Template

from bayes_core.analysis.sampling import MODEL_KINDS, ModelKind
from bayes_ui.markup.controls import render_action_attribute, render_toggle_button
from bayes_ui.markup.formatting import format_percent
from bayes_ui.markup.html import Html, render_html
from bayes_ui.playground.actions import ToggleModel
from bayes_ui.playground.sample_models import SAMPLE_MODELS, get_drawn_models
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.views.headline import format_bayes_errors, format_error
from bayes_ui.plotting.svg import render_icon, render_line_swatch, render_stroke_attributes
from bayes_ui.plotting.theme import FOREGROUND


def render_score_table(sample: TrainingSample) -> Html:
    state, drawn = sample.state, get_drawn_models(sample.state)
    rows = [
        t"{_render_row_start(kind, kind in drawn)}{_render_cells(*_format_errors(sample, kind))}"
        for kind in MODEL_KINDS
    ]
    bayes_name = _render_name("Bayes rule", "the true boundary", FOREGROUND, "none")
    bayes_cells = _render_cells("", format_bayes_errors(state)[0])
    css_class = "be-scores be-compact-scores" if state.show_learning_curve else "be-scores"
    return render_html(
        t'<div class="be-table {css_class}"><table aria-label="Errors of the fitted models">'
        t'<thead><tr><th scope="col">Model</th><th scope="col">Training error</th>'
        t'<th scope="col">True error</th></tr></thead><tbody>{rows}'
        t'<tr><th scope="row">{bayes_name}</th>{bayes_cells}</tbody></table></div>'
    )


def _format_errors(sample: TrainingSample, kind: ModelKind) -> tuple[str, str]:
    if kind not in sample.errors:
        return "no fit", "no fit"
    training_error, true_error = sample.errors[kind]
    # Gaussians overlap, so the true error is 0 only if a single class has a positive prior.
    is_positive = len(sample.state.model.active_indices) > 1
    return format_percent(training_error, 2), format_error(true_error, is_positive)


def _render_cells(training_error: str, true_error: str) -> Template:
    """Render a row's cells and its end tag."""
    return (
        t'<td data-score="training">{training_error}</td>'
        t'<td data-score="true"><strong>{true_error}</strong></td></tr>'
    )


@cache
def _render_row_start(kind: ModelKind, is_drawn: bool) -> Html:
    """Render a row's start tag and header. The row takes a click, and its button the keyboard."""
    display, action = SAMPLE_MODELS[kind], ToggleModel(kind)
    name = _render_name(display.name, display.description, display.color, display.dash)
    tooltip = f"{'Hide' if is_drawn else 'Show'} its boundary"
    return render_html(
        t'<tr data-model="{display.url_keyword}"{render_action_attribute(action)}>'
        t'<th scope="row">{render_toggle_button(name, action, is_drawn, tooltip)}</th>'
    )


@cache
def _render_name(name: str, description: str, color: str, dash: str) -> Html:
    icon = render_icon(render_line_swatch(render_stroke_attributes(color, 3, dash)))
    return render_html(
        t'<span class="be-model-name">{icon}{name}<small>{description}</small></span>'
    )
