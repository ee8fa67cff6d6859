"""Serves Streamlit's index.html with the first paint, and with our settings for its front end."""

import gzip
import logging
import re
from functools import lru_cache, partial

from starlette.responses import HTMLResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from bayes_ui.framework.validation import InvalidRequestError
from bayes_ui.host.first_paint import render_first_paint
from bayes_ui.host.jobs import run_in_thread
from bayes_ui.host.render_route import RENDER_LIMITERS
from bayes_ui.host.static_cache import accepts_gzip, compress_reproducibly
from bayes_ui.host.streamlit_internals import read_index_html
from bayes_ui.host.web_assets import ASSET_PATH, MODULE_NAMES
from bayes_ui.markup.html import render_html

# Streamlit's "Connection error" dialog would take the focus from a page that still works.
_HOST_CONFIG_SCRIPT = """<script>window.__streamlit = { ...window.__streamlit,
HOST_CONFIG: { ...window.__streamlit?.HOST_CONFIG, blockErrorDialogs: true } }</script>"""
# Streamlit preloads a 370 kB icon font. Without that, it loads only if an icon is shown.
_FONT_SCRIPT = """<script>{ const load = document.fonts.load.bind(document.fonts);
document.fonts.load = async (font, text) => font.includes("Material") ? [] : load(font, text) }
</script>"""
_INDEX_STRUCTURE = re.compile(
    r'(?P<start>.*<meta charset="UTF-8" />)'
    r'(?P<head>.*?href="(?P<font_url>[^"]+\.woff2)".*?<link rel="stylesheet")'
    r"(?P<head_end>.*?</head>\s*)<body>(?P<body>.*)",
    re.DOTALL,
)

logger = logging.getLogger(__name__)


class IndexPageMiddleware:
    """Answers a GET of a page's path. If index.html has an unknown structure, it does nothing."""

    def __init__(self, app: ASGIApp, page_names_by_path: dict[str, str]) -> None:
        self.app, self.page_names_by_path = app, page_names_by_path
        self.index = _INDEX_STRUCTURE.fullmatch(read_index_html())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        page_name = scope.get("method") == "GET" and self.page_names_by_path.get(scope["path"])
        if not page_name or not self.index:
            return await self.app(scope, receive, send)
        arguments = self.index, page_name, scope["query_string"].decode(errors="replace")
        body = await run_in_thread(partial(_build_page, *arguments), RENDER_LIMITERS[page_name])
        headers = {"cache-control": "no-cache", "vary": "Accept-Encoding"}
        if accepts_gzip(scope):
            headers["content-encoding"] = "gzip"
        else:
            body = gzip.decompress(body)
        return await HTMLResponse(body, headers=headers)(scope, receive, send)


def _build_page(index: re.Match[str], page_name: str, url_query: str) -> bytes:
    try:
        return _build_page_with_first_paint(index, page_name, url_query)
    except Exception as error:  # Streamlit's component then renders the page, or reports the error
        is_unexpected = not isinstance(error, InvalidRequestError)
        logger.warning("No first paint: %s", error, exc_info=is_unexpected)
        return _assemble_page(index, "<body>")


@lru_cache(maxsize=64)  # a whole class opens the same link
def _build_page_with_first_paint(index: re.Match[str], page_name: str, url_query: str) -> bytes:
    return _assemble_page(index, render_first_paint(page_name, url_query, index["font_url"]))


def _assemble_page(index: re.Match[str], body_start: str) -> bytes:
    """Return the whole page, compressed with gzip."""
    # Our modules come before Streamlit's, and all at once, which saves a round trip for each level
    # of imports. With `media="print"`, Streamlit's style sheet does not block the first paint.
    preloads = (t'<link rel="modulepreload" href="./{ASSET_PATH}/{name}">' for name in MODULE_NAMES)
    scripts = render_html(
        t'{preloads}<script type="module" src="./{ASSET_PATH}/mount.js"></script>'
    )
    parts = (
        *(index["start"], _HOST_CONFIG_SCRIPT, _FONT_SCRIPT, scripts, index["head"]),
        *(""" media="print" onload="this.media='all'" """, index["head_end"]),
        *(body_start, index["body"]),
    )
    return compress_reproducibly("".join(parts).encode())
