"""Renders a URL's page into the first HTML response. web/first_paint.js then makes it live."""

import json
import re
from dataclasses import replace

import streamlit as st

from bayes_ui.framework.protocol import RenderRequest
from bayes_ui.framework.reducer import reduce_request
from bayes_ui.framework.validation import parse_record
from bayes_ui.host.navigation import SIDEBAR_WIDTH
from bayes_ui.host.pages import PAGE_LAYOUTS, PAGES
from bayes_ui.host.runtime import get_release_hash
from bayes_ui.host.web_assets import LAYOUT_SCRIPT, STYLE_SHEET
from bayes_ui.markup.html import Html, render_html

_EMPTY_SLOT = re.compile(r'(<div data-slot="([^"]+)"[^>]*>)(?=</div>)')
_TEST_ID = re.compile(r'(<\w[^<>]*? data-)(testid=")')
_OPTIONS_BY_CSS_VARIABLE = {
    "--st-primary-color": "primaryColor",
    "--st-text-color": "textColor",
    "--st-background-color": "backgroundColor",
    "--sidebar-background": "secondaryBackgroundColor",
}


def render_first_paint(page_name: str, url_query: str, font_url: str) -> Html:
    """Return the <body> tag and the page, or raise InvalidRequestError if the query is too long."""
    request = parse_record({"page": page_name, "url_query": url_query}, RenderRequest)
    reply = reduce_request(PAGES[page_name], request)
    result = reply.render_result
    stage, sidebar = (_fill_slots(markup, result.slots) for markup in PAGE_LAYOUTS[page_name])
    # The slots are already in the markup, and the model comes with the browser's first request.
    remainder = replace(result, slots={}, serialized_model="", static_content_hash="")
    data = {
        "page": page_name,
        "release": get_release_hash(),
        "reply": replace(reply, render_result=remainder),
    }
    data_json = json.dumps(data, default=vars)
    return render_html(
        t'<body data-modes="{" ".join(result.modes)}">'
        t'<div class="be-first-paint" data-testid="first-paint" inert '
        t'style="--sidebar-width:{SIDEBAR_WIDTH}px" data-initial="{data_json}">'
        t"<style>{Html(STYLE_SHEET + _build_theme_css(font_url))}</style>"
        t"<script>{Html(LAYOUT_SCRIPT)}</script>"
        t'<div class="be-first-paint-sidebar"><header>Bayes Explorer</header>{sidebar}</div>'
        t'<div class="be-first-paint-main"><div><div>{stage}</div></div></div></div>'
    )


def warm_up_pages() -> None:
    """Render each page once, so that no visitor waits for lazy imports or the penguins' fit."""
    for page_name, page in PAGES.items():
        reduce_request(page, RenderRequest(page_name))


def _fill_slots(layout: Html, slots: dict[str, Html]) -> Html:
    """Fill the slots, and rename the test hooks, which must match only a page that is live."""
    markup = _EMPTY_SLOT.sub(lambda match: f"{match[1]}{slots.get(match[2], '')}", layout)
    return Html(_TEST_ID.sub(r"\1inactive-\2", markup))


def _build_theme_css(font_url: str) -> str:
    # Streamlit's own @font-face hides text until the font has loaded.
    rules = [
        '@font-face { font-family: "Source Sans Swap"; font-weight: 100 900; font-display: swap; '
        f'src: url("{font_url}"); }}'
    ]
    for theme in "light", "dark":
        declarations = (
            f"{variable}: {st.get_option(f'theme.{theme}.{option}')};"
            for variable, option in _OPTIONS_BY_CSS_VARIABLE.items()
        )
        rules.append(f".be-theme-{theme} {{ {' '.join(declarations)} }}")
    return "".join(rules)
