"""The playground's implementation of the `Page` protocol."""

import math
from dataclasses import replace
from typing import get_args

from bayes_ui.framework.actions import Action, DownloadFigure
from bayes_ui.framework.form_fields import parse_drafts, serialize_drafts
from bayes_ui.framework.protocol import ClientState, FileExport, RenderRequest, RenderResult
from bayes_ui.framework.url_codec import (
    FLAG_CODEC,
    Codec,
    UrlParameter,
    create_numbers_codec,
    parse_parameters,
    parse_query,
    serialize_parameters,
    serialize_query,
)
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import PlaygroundAction
from bayes_ui.playground.class_parameters import MAX_CLASSES
from bayes_ui.playground.downloads import export_download
from bayes_ui.playground.form_fields import remove_orphaned_drafts
from bayes_ui.playground.rendering import render_page
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import parse_url_query, serialize_url_query

_PRIVATE_PARAMETERS = (
    UrlParameter("angles", "handle_angles", create_numbers_codec(MAX_CLASSES, -math.tau, math.tau)),
    UrlParameter("typed", "typed_fields", Codec(lambda text: tuple(text.split(",")), ",".join)),
    UrlParameter("relaxed", "is_constraint_relaxed", FLAG_CODEC),
)


class PlaygroundPage:
    action_classes: tuple[type[Action], ...] = get_args(PlaygroundAction.__value__)

    def parse_state(self, client_state: ClientState) -> tuple[PlaygroundState, list[str]]:
        state, warnings = parse_url_query(parse_query(client_state.url_query))
        if not (private_query := parse_query(client_state.private_state)):
            return state, warnings
        values, _ = parse_parameters(_PRIVATE_PARAMETERS, private_query)
        state = replace(state, drafts=parse_drafts(private_query), **values)
        return remove_orphaned_drafts(state), warnings

    def serialize_state(self, state: PlaygroundState) -> ClientState:
        private_query = serialize_parameters(_PRIVATE_PARAMETERS, state, PlaygroundState())
        return ClientState(
            url_query=serialize_query(serialize_url_query(state)),
            private_state=serialize_query(private_query | serialize_drafts(state.drafts)),
        )

    def apply_action(
        self, state: PlaygroundState, action: PlaygroundAction, request: RenderRequest
    ) -> PlaygroundState:
        return apply_action(state, action)

    def export_file(
        self, state: PlaygroundState, action: PlaygroundAction, request: RenderRequest
    ) -> FileExport | None:
        return export_download(state, action) if isinstance(action, DownloadFigure) else None

    def render_page(self, state: PlaygroundState, request: RenderRequest) -> RenderResult:
        return render_page(state, request)
