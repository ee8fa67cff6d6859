"""Controls. Each carries the action that it dispatches, and an input adds its `value` to that.

Keyword arguments become HTML attributes, as in `render_attributes`.
"""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from html import escape

from bayes_ui.framework.actions import Action, DownloadFigure, OpenShareDialog, serialize_action
from bayes_ui.framework.validation import MAX_TEXT_LENGTH
from bayes_ui.markup.elements import Content
from bayes_ui.markup.html import Html, render_attributes, render_html

_DOWNLOAD_ICON = Html(
    '<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M8,2V11M4,7L8,11L12,7M3,14H13" '
    'fill="none" stroke="currentColor" stroke-width="1.6"/></svg>'
)


def render_action_attribute(action: Action) -> Html:
    """Render the attribute that makes an element dispatch `action`."""
    text = json.dumps(serialize_action(action), separators=(",", ":"), ensure_ascii=False)
    # In single quotes, the JSON's many double quotes need no entities.
    return Html(" data-action='" + escape(text, quote=False).replace("'", "&#39;") + "'")


def render_button(content: Content, action: Action, tooltip: str = "", **attributes: str) -> Html:
    rendered = render_action_attribute(action), render_attributes(title=tooltip, **attributes)
    return render_html(t'<button type="button"{rendered}>{content}</button>')


def render_toggle_button(
    content: Content, action: Action, is_pressed: bool, tooltip: str = "", **attributes: str
) -> Html:
    pressed = str(is_pressed).lower()
    return render_button(content, action, tooltip, aria_pressed=pressed, **attributes)


def render_button_group(
    label: str, buttons: Iterable[Html], css_class: str = "be-button-group"
) -> Html:
    """Render toggle buttons of which exactly one is pressed."""
    return render_html(
        t'<div class="{css_class}" role="group" aria-label="{label}">{buttons}</div>'
    )


@lru_cache(maxsize=256, typed=True)  # a drag moves few of the sliders; 1 and 1.0 print differently
def render_slider(
    action: Action, value: float, limits: tuple[float, float], step: float, **attributes: str
) -> Html:
    """Render a range input. If `action` has a `snap` field, it is true for pointer input."""
    return render_html(
        t'<input type="range"{render_action_attribute(action)} min="{limits[0]}" max="{limits[1]}" '
        t'step="{step}" value="{value}"{render_attributes(**attributes)}>'
    )


def render_text_input(action: Action, text: str, **attributes: str) -> Html:
    """Render an input that dispatches on Enter or on blur.

    Its type is text, because a phone's numeric keypad lacks − and /.
    """
    return render_html(
        t'<input type="text"{render_action_attribute(action)} value="{text}" '
        t'maxlength="{MAX_TEXT_LENGTH // 2}" autocomplete="off" autocapitalize="off" '
        t'spellcheck="false"{render_attributes(**attributes)}>'
    )


def render_select(
    action: Action, options: Mapping[str, str], selected: str, **attributes: str
) -> Html:
    """Render a menu that dispatches the selected key of `options`."""
    items = (
        t'<option value="{key}"{" selected" if key == selected else ""}>{name}</option>'
        for key, name in options.items()
    )
    rendered = render_action_attribute(action), render_attributes(**attributes)
    return render_html(t"<select{rendered}>{items}</select>")


def render_checkbox(caption: str, action: Action, is_checked: bool) -> Html:
    return render_html(
        t'<label class="be-check"><input type="checkbox"{render_action_attribute(action)}'
        t"{' checked' if is_checked else ''}><span>{caption}</span></label>"
    )


def render_label(caption: Content, control: Html) -> Html:
    return render_html(t'<label class="be-field"><span>{caption}</span>{control}</label>')


def render_menu(
    summary: Content, items: Iterable[Html], css_class: str = "", **attributes: str
) -> Html:
    return render_html(
        t'<details class="be-menu {css_class}"><summary{render_attributes(**attributes)}>{summary}'
        t"</summary><div>{items}</div></details>"
    )


def render_details(summary: Content, content: Html) -> Html:
    """Render a collapsed section. Later renders keep it open if the user has opened it."""
    return render_html(
        t'<details class="be-collapsible"><summary>{summary}</summary>{content}</details>'
    )


@lru_cache(maxsize=64)
def render_download_menu(figure_name: str, description: str) -> Html:
    """Render a figure's download menu. `description` completes "Download", as in "the plane"."""
    items = (
        render_button(
            file_format.upper() + suffix, DownloadFigure(figure_name, file_format, has_caption)
        )
        for has_caption, suffix in ((False, ""), (True, " with a caption"))
        for file_format in ("png", "svg")
    )
    label = f"Download {description}"
    return render_menu(_DOWNLOAD_ICON, items, "be-download", aria_label=label, title=label)


def render_downloadable_figure(figure_name: str, description: str, figure: Html) -> Html:
    menu = render_download_menu(figure_name, description)
    return render_html(t'<div class="be-figure">{figure}{menu}</div>')


SHARE_BUTTON = render_button("Share", OpenShareDialog(), "Get this view's link and a QR code")
