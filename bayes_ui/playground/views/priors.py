"""The priors' fields and sliders."""

from bayes_ui.markup.controls import render_slider
from bayes_ui.markup.elements import render_class_name
from bayes_ui.markup.formatting import format_number, format_subscript
from bayes_ui.markup.html import Html, render_html
from bayes_ui.playground.actions import SetPrior
from bayes_ui.playground.form_fields import PRIOR_FIELDS
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.views.field_controls import render_field_errors, render_slider_field


def render_priors(state: PlaygroundState) -> Html:
    """Render a control for each class. With two classes, p₂ = 1 − p₁ is shown as text instead."""
    if state.is_multiclass:
        controls = (_render_prior_field(state, index) for index in range(len(state.classes)))
        error = render_field_errors(state, ["p1"])  # the priors are validated as one group
        return render_html(t"<strong>Priors</strong><div>{controls}{error}</div>")
    text = f"p₂ = {_format_prior(state.classes.weights[1])}"
    return render_html(
        t"<strong>Priors</strong><div>{_render_prior_field(state, 0)}</div>"
        t"<span>{render_class_name(state.color_indices[1], text)}</span>"
    )


def _format_prior(prior: float) -> str:
    """Use enough digits that only exactly 1 prints as 1."""
    digits = next((count for count in range(4, 17) if float(f"{prior:.{count}g}") < 1), 4)
    return format_number(prior, digits)


def _render_prior_field(state: PlaygroundState, index: int) -> Html:
    label, prior = f"Prior of {state.get_class_name(index)}", state.model.priors[index]
    slider = render_slider(SetPrior(index), prior, (0, 1), 0.01, aria_label=f"{label}, slider")
    caption = render_class_name(state.color_indices[index], f"p{format_subscript(index + 1)}")
    return render_slider_field(
        state, caption, PRIOR_FIELDS[index], label, slider, show_error=not state.is_multiclass
    )
