"""The Share dialog: the view's public URL, its QR code and an embed snippet."""

from ipaddress import ip_address
from urllib.parse import urlencode, urlsplit

from bayes_ui.framework.validation import InvalidRequestError
from bayes_ui.markup.elements import render_notice
from bayes_ui.markup.html import Html, render_html

MAX_QR_BYTES = 2900
QR_TOO_LONG_MESSAGE = "This link is too long for a QR code. Copy it instead."
QR_UNAVAILABLE_MESSAGE = (
    "The server could not be reached for the QR code. The link below is still right."
)
LOCAL_URL_MESSAGE = (
    "This link works on this computer only. For the room, start the app as before, with "
    "“--server.address 0.0.0.0” at the end of the command (or “make run ADDRESS=0.0.0.0”). Then "
    "open the Network URL that it prints, and share from there."
)


def build_public_url(page_url: str, url_query: str) -> str:
    """Add `url_query`, and strip the /~/+/ prefix of Community Cloud's inner frame."""
    try:
        url = urlsplit(page_url.replace("/~/+", "", 1))
    except ValueError:
        raise InvalidRequestError(f"`page_url` must be a URL, got {page_url!r:.40}.") from None
    return url._replace(path=url.path or "/", query=url_query).geturl()


def is_local_url(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def render_share_dialog(page_url: str, url_query: str) -> Html:
    url = build_public_url(page_url, url_query)
    embed_url = f"{url}{'&' if url_query else '?'}embed=true"
    snippet = f'<iframe src="{embed_url}" width="100%" height="760"></iframe>'  # shown as text
    return render_html(
        t"{_render_qr_code(url)}{render_notice(LOCAL_URL_MESSAGE) if is_local_url(url) else ''}"
        t'<label>Link<input readonly data-testid="share-link" value="{url}"></label>'
        t'<label>For a course page<input readonly value="{snippet}"></label>'
        t'<form method="dialog"><button type="button" data-copy autofocus>Copy link</button>'
        t"<button>Close</button></form>"
    )


def _render_qr_code(url: str) -> Html:
    if len(url.encode()) > MAX_QR_BYTES:
        return render_notice(QR_TOO_LONG_MESSAGE, "info")
    return render_html(
        t'<img src="stage/qr?{urlencode({"link": url}, safe=",:/=")}" alt="QR code of the link">'
        t"<div hidden data-image-fallback>{render_notice(QR_UNAVAILABLE_MESSAGE, 'info')}</div>"
    )
