"""Applies a request's actions to its state, in order, and renders the result.

The reducer is pure, so a request can be repeated, and any replica or worker can answer it.
"""

import json
import math
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bayes_ui.framework.actions import Action, OpenShareDialog, parse_action
from bayes_ui.framework.protocol import ActionResult, Page, RenderReply, RenderRequest
from bayes_ui.framework.share import render_share_dialog
from bayes_ui.framework.validation import InvalidRequestError
from bayes_ui.markup.elements import render_notice
from bayes_ui.markup.html import join_html

MAX_OUTPUT_CHARACTERS = 1_000_000


class InvalidActionError(InvalidRequestError):
    def __init__(self, cause: InvalidRequestError, action_index: int) -> None:
        super().__init__(*cause.args)
        self.action_index = action_index


def reduce_request(
    page: Page[Any], request: RenderRequest, timeout: float = math.inf
) -> RenderReply:
    """Apply the request's actions and render the final state, or raise InvalidRequestError.

    To bound one request's work, it stops applying actions after `timeout` seconds, or once their
    results exceed `MAX_OUTPUT_CHARACTERS`. The browser sends the remaining actions again.
    """
    actions = parse_actions(page, request)
    state, url_warnings = page.parse_state(request)

    results: list[ActionResult] = []
    deadline, character_count = time.monotonic() + timeout, 0
    for action in actions:
        state = page.apply_action(state, action, request)
        results.append(_build_action_result(page, state, action, request))
        character_count += _count_characters(results[-1])
        if character_count > MAX_OUTPUT_CHARACTERS or time.monotonic() > deadline:
            break
    if request.preview_action is not None and len(results) == len(actions):
        preview_action = parse_action(request.preview_action, page.action_classes)
        state = page.apply_action(state, preview_action, request)

    rendered = page.render_page(state, request)
    # A preview keeps the warnings: removing them would shift the page under the pointer.
    warnings = join_html(map(render_notice, [] if actions else url_warnings))
    rendered = replace(rendered, slots=rendered.slots | {"url-warnings": warnings})
    return RenderReply(results, rendered, page.serialize_state(state).url_query)


def get_page(pages: Mapping[str, Page[Any]], name: str) -> Page[Any]:
    if name not in pages:
        raise InvalidRequestError(f"`page` must be one of {list(pages)}, got {name!r}.")
    return pages[name]


def parse_actions(page: Page[Any], request: RenderRequest) -> list[Action]:
    actions = []
    for index, message in enumerate(request.actions):
        try:
            actions.append(parse_action(message, page.action_classes))
        except InvalidRequestError as error:
            raise InvalidActionError(error, index) from None
    return actions


def serialize_reply(reply: RenderReply) -> str:
    return json.dumps(reply, default=vars, allow_nan=False, ensure_ascii=False)


def serialize_error(error: InvalidRequestError, release: str = "") -> str:
    """Include the invalid action's index, so that the browser can drop it and keep the others."""
    action_index = error.action_index if isinstance(error, InvalidActionError) else None
    return json.dumps({"error": str(error), "action_index": action_index, "release": release})


def _build_action_result[State](
    page: Page[State], state: State, action: Action, request: RenderRequest
) -> ActionResult:
    client_state = page.serialize_state(state)
    if isinstance(action, OpenShareDialog):
        dialog = render_share_dialog(request.page_url, client_state.url_query)
        return ActionResult(client_state, dialog=dialog)
    return ActionResult(client_state, page.export_file(state, action, request))


def _count_characters(result: ActionResult) -> int:
    file_text = result.file.text if result.file else ""
    return len(str(result.state)) + len(file_text) + len(result.dialog)
