"""The entry point under Pyodide. All that it imports needs only numpy and the standard library."""

import json
from typing import Any

from bayes_ui.framework.protocol import Page, RenderRequest, ServerRequiredError
from bayes_ui.framework.reducer import get_page, reduce_request, serialize_error, serialize_reply
from bayes_ui.framework.validation import InvalidRequestError, parse_json_record
from bayes_ui.penguins.page import PenguinsPage
from bayes_ui.playground.page import PlaygroundPage

PAGES: dict[str, Page[Any]] = {"playground": PlaygroundPage(), "penguins": PenguinsPage()}


def handle_request(request_json: str) -> str:
    """Return the JSON reply to a `RenderRequest`."""
    try:
        request = parse_json_record(request_json, RenderRequest)
        return serialize_reply(reduce_request(get_page(PAGES, request.page), request))
    except InvalidRequestError as error:
        return serialize_error(error)
    except ServerRequiredError:
        return json.dumps({"server_required": True})


def warm_up() -> None:
    """Render each view once, so that lazy imports and cold caches do not delay the first drag."""
    for url_query in ("", "s2=2,0,3&tab=errors", "m3=0,-2&tab=samples"):
        actions = [{"type": "drag", "handle": "mean-1", "dx": 9}]
        handle_request(
            json.dumps({"page": "playground", "url_query": url_query, "actions": actions})
        )
