"""A page's static markup, which Streamlit mounts once. Render results fill its slots."""

import json

from bayes_ui.framework.actions import Action, DragHandle, serialize_action
from bayes_ui.markup.html import Html, render_attributes, render_html
from bayes_ui.plotting.viewport import HEIGHT, WIDTH

_PAGE_URLS = {"Playground": "./", "Penguins": "./penguins"}
_PAN_ATTRIBUTES = Html(
    ' tabindex="0" role="group" aria-label="The plane. Arrow keys pan; + and − zoom." data-pannable'
)


def render_slot(name: str, css_class: str = "", **attributes: str) -> Html:
    rendered = render_attributes(class_=css_class, **attributes)
    return render_html(t'<div data-slot="{name}"{rendered}></div>')


def render_plot_area(**viewport_actions: Action) -> Html:
    """Render the container of the slot "plot" and of its handles.

    `viewport_actions` are `pan`, `zoom`, `zoom_in` and `zoom_out`, for a plot that can be panned,
    and `restore`, for one with points that can be dragged.
    web/plot_input.js dispatches them, with the gesture's values in their fields.
    """
    actions = {"drag": DragHandle(), **viewport_actions}
    gestures = json.dumps({name: serialize_action(action) for name, action in actions.items()})
    return render_html(
        t'<div class="be-plot-area" data-testid="plane" data-size="{WIDTH} {HEIGHT}" '
        t'data-gestures="{gestures}"{_PAN_ATTRIBUTES if viewport_actions else ""}>'
        t"{render_slot('plot')}</div>"
    )


def _render_app_bar(current_label: str) -> Html:
    """Render the app's name and page links, which Streamlit's header lacks in a narrow window."""
    links = (
        t'<a data-page href="{url}">{label}&nbsp;→</a>'
        for label, url in _PAGE_URLS.items()
        if label != current_label
    )
    return render_html(
        t'<nav class="be-app-bar be-hide-in-present"><strong>Bayes Explorer</strong>{links}</nav>'
    )


def render_stage(label: str, css_class: str, content: Html) -> Html:
    """Render the main element of the page `label`, with its warnings, status and Share dialog."""
    return render_html(
        t'<section class="be-component be-stage {css_class}" data-testid="stage" '
        t'aria-label="{label}">{_render_app_bar(label)}{render_slot("url-warnings")}{content}'
        t'<p class="be-status" role="status"></p>'
        t'<dialog class="be-share" aria-label="Share this view"></dialog></section>'
    )
