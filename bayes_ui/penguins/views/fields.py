"""Labelled number fields and menus."""

from bayes_ui.framework.actions import Action
from bayes_ui.framework.form_fields import (
    get_error_message,
    render_field_error,
    render_number_input,
)
from bayes_ui.framework.number_parsing import format_field_value
from bayes_ui.markup.controls import render_label, render_select
from bayes_ui.markup.elements import Content
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.form_fields import apply_field_text
from bayes_ui.penguins.state import PenguinsState


def render_number_field(
    state: PenguinsState,
    field_name: str,
    action: Action,
    caption: Content,
    value: float | None,
    placeholder: str = "",
) -> Html:
    """Render a field with its draft's error message. It is empty if `value` is None."""
    text = "" if value is None else format_field_value(value)
    control = render_number_input(action, field_name, text, state.drafts, placeholder=placeholder)
    message = ""
    if (draft := dict(state.drafts).get(field_name)) is not None:
        message = get_error_message(lambda: apply_field_text(state, field_name, draft))
    return render_html(t"<div>{render_label(caption, control)}{render_field_error(message)}</div>")


def render_select_field(
    caption: str, action: Action, options: dict[str, str], selected_key: str
) -> Html:
    return render_label(caption, render_select(action, options, selected_key, aria_label=caption))
