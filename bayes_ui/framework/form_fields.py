"""Number fields. Invalid text stays in its field as a draft, with an error message below it."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from bayes_core import InputError
from bayes_ui.framework.actions import Action
from bayes_ui.framework.validation import MAX_TEXT_LENGTH
from bayes_ui.markup.controls import render_text_input
from bayes_ui.markup.html import Html, render_html

type Drafts = tuple[tuple[str, str], ...]  # pairs of a field's name and its invalid text

_DRAFT_KEY_PREFIX = "draft:"


def set_draft(drafts: Drafts, field_name: str, text: str) -> Drafts:
    return *remove_drafts(drafts, [field_name]), (field_name, text)


def remove_drafts(drafts: Drafts, field_names: Collection[str]) -> Drafts:
    return tuple((name, text) for name, text in drafts if name not in field_names)


def parse_drafts(query: Mapping[str, str]) -> Drafts:
    return tuple(
        (key.removeprefix(_DRAFT_KEY_PREFIX), text[:MAX_TEXT_LENGTH])
        for key, text in query.items()
        if key.startswith(_DRAFT_KEY_PREFIX)
    )


def serialize_drafts(drafts: Drafts) -> dict[str, str]:
    return {_DRAFT_KEY_PREFIX + field_name: text for field_name, text in drafts}


def get_error_message(apply_draft: Callable[[], object]) -> str:
    """Return the message of the InputError that `apply_draft` raises, or "" if it succeeds."""
    try:
        apply_draft()
    except InputError as error:
        return str(error)
    return ""


@lru_cache(maxsize=256)  # a drag changes few of the fields
def render_number_input(
    action: Action, field_name: str, value_text: str, drafts: Drafts, **attributes: str
) -> Html:
    """Render the field's draft if it has one, and otherwise `value_text`."""
    draft = dict(drafts).get(field_name)
    text, invalid = (value_text, "") if draft is None else (draft, "true")
    return render_text_input(
        action, text, data_field=field_name, aria_invalid=invalid, **attributes
    )


@lru_cache(maxsize=16)  # `message` is nearly always empty
def render_field_error(message: str) -> Html:
    """Render the element even if `message` is empty.

    The DOM is patched by child index, so an inserted element would move the focus.
    """
    return render_html(t'<p class="be-field-error" aria-live="polite">{message}</p>')
