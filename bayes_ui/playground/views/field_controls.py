"""The inputs and error messages of the form fields that playground/form_fields.py defines."""

from collections.abc import Iterable
from functools import lru_cache

from bayes_ui.framework.form_fields import Drafts, render_field_error, render_number_input
from bayes_ui.markup.formatting import count_digits
from bayes_ui.markup.html import Html, render_html
from bayes_ui.playground.actions import SetField
from bayes_ui.playground.form_fields import get_field_error, get_field_value
from bayes_ui.playground.state import PlaygroundState


def get_field_width_class(state: PlaygroundState) -> str:
    """Return a CSS class that widens position fields if they need more digits than usually fit."""
    max_coordinate = max(abs(value) for mean in state.classes.means for value in mean)
    digits = count_digits(max_coordinate, state.classes.min_sigma)
    return "be-wide-fields" if digits > 6 else ""


def render_field(state: PlaygroundState, field_name: str, label: str) -> Html:
    return _render_input(field_name, get_field_value(state, field_name) or "", state.drafts, label)


@lru_cache(maxsize=64)  # a drag changes few of the fields
def _render_input(field_name: str, value_text: str, drafts: Drafts, label: str) -> Html:
    action = SetField(field_name)
    return render_number_input(action, field_name, value_text, drafts, aria_label=label)


def render_field_errors(state: PlaygroundState, field_names: Iterable[str]) -> Html:
    """Render the distinct error messages of these fields, as one element."""
    messages = (get_field_error(state, name) for name in field_names if state.drafts)
    return render_field_error(" ".join(dict.fromkeys(filter(None, messages))))


def render_slider_field(
    state: PlaygroundState,
    caption: str,
    field_name: str,
    label: str,
    slider: Html,
    show_error: bool = True,
) -> Html:
    """Render a field beside a slider for the same value. `label` is for screen readers."""
    field = render_field(state, field_name, label)
    error = render_field_errors(state, [field_name] if show_error else [])
    return render_html(
        t'<div class="be-slider-field"><span>{caption}</span>{field}{slider}{error}</div>'
    )
