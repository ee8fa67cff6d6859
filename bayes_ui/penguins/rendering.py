"""Renders the dynamic content: the slots that need no table, on the server or in the worker.

The static content is the rest: the map, the tables and the sidebar. Only the server renders it, and
it is omitted while its hash is unchanged.
"""

from dataclasses import replace
from functools import lru_cache

from bayes_ui.framework.protocol import RenderRequest, RenderResult
from bayes_ui.penguins.actions import WorkerAction, iterate_actions
from bayes_ui.penguins.form_fields import MEASUREMENT_PREFIX
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.state import PenguinsState, compute_digest
from bayes_ui.penguins.url_keys import serialize_client_state
from bayes_ui.penguins.views.belief_steps import render_belief_steps
from bayes_ui.penguins.views.independence_example import render_independence_example
from bayes_ui.penguins.views.observation import (
    place_observation_handle,
    render_guide_line,
    render_measurement_fields,
)
from bayes_ui.penguins.views.playground_link import render_playground_link
from bayes_ui.penguins.views.posterior import render_posterior, render_posterior_warnings
from bayes_ui.penguins.views.toolbar import render_toolbar


def compute_static_content_hash(state: PenguinsState) -> str:
    """Hash every part of `state` that a `WorkerAction` cannot change."""
    settings = replace(
        state.settings,
        observation=(),
        observes_default_row=False,
        export_class_keys=(),
        example_probabilities=(),
        is_presenting=False,
    )
    drafts = tuple(draft for draft in state.drafts if not draft[0].startswith(MEASUREMENT_PREFIX))
    return _hash_state(
        replace(state.with_settings(settings), drafts=drafts, cleared_feature_keys=())
    )


@lru_cache(maxsize=16)  # the argument is constant throughout a drag
def _hash_state(state: PenguinsState) -> str:
    """Hash the serialized form, because the next request's state is parsed from it."""
    return compute_digest(serialize_client_state(state))


def is_static_content_current(static_content_hash: str, request: RenderRequest) -> bool:
    """Return whether the screen will have this static content when the reply arrives.

    A reply to an earlier request may arrive first. That request had a prefix of these actions, so
    it cannot have changed the static content if each of them is a `WorkerAction`.
    """
    return request.static_content_hash == static_content_hash and all(
        isinstance(action, WorkerAction) for action in iterate_actions(request)
    )


def render_dynamic_content(
    state: PenguinsState,
    snapshot: ModelSnapshot | None,
    request: RenderRequest,
    static_content_hash: str,
) -> RenderResult:
    """Pass a `snapshot` on the Classify tab, and None on the others."""
    state = snapshot.apply_default_observation(state) if snapshot else state
    settings = state.settings
    slots, modes = {"toolbar": render_toolbar(state)}, list_modes(state)
    if settings.tab == "naive":
        slots["independence-example"] = render_independence_example(settings.example_probabilities)
    if snapshot is None:
        return RenderResult(slots, [], modes, static_content_hash=static_content_hash)
    slots |= {
        "posterior": render_posterior(settings, snapshot),
        "measurements": render_measurement_fields(state, snapshot),
        "guide-line": render_guide_line(settings, snapshot),
        "posterior-warnings": render_posterior_warnings(settings, snapshot),
    }
    if request.preview_action is None:
        slots["playground-link"] = render_playground_link(state, snapshot)
    if "details" in request.requested_parts:
        slots["details"] = render_belief_steps(settings, snapshot)
    handles = [place_observation_handle(settings, snapshot)]
    return RenderResult(slots, handles, [*modes, "map"], static_content_hash=static_content_hash)


def list_modes(state: PenguinsState) -> list[str]:
    return ["present"] if state.settings.is_presenting else []
