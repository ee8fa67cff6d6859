"""Builds the playground's states, and renders them without a browser."""

import json
import re
from functools import reduce
from html import unescape

from bayes_ui.framework.actions import DownloadFigure, serialize_action
from bayes_ui.framework.protocol import MAX_STEP_COUNT, RenderRequest
from bayes_ui.framework.reducer import reduce_request, serialize_error, serialize_reply
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.framework.validation import InvalidRequestError, parse_json_record
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetField
from bayes_ui.playground.class_parameters import IDENTITY_COV, ClassParameters, get_cov_entries
from bayes_ui.playground.downloads import export_download
from bayes_ui.playground.page import PlaygroundPage
from bayes_ui.playground.presets import load_preset
from bayes_ui.playground.rendering import render_page
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import parse_url_query
from bayes_ui.playground.viewport_fitting import fit_viewport
from tests.scenes import EDGE_CASE_SCENES, REFERENCE_SCENES

# Every figure but the learning curve, which is slow.
FIGURE_NAMES_BY_TAB = {
    "shape": ["plane", "surface"],
    "errors": ["plane", "overlap", "posterior", "roc"],
    "samples": ["plane"],
}


def create_state(model, **fields):
    class_count = len(model.gaussians)
    classes = ClassParameters(((0, 0),) * class_count, (IDENTITY_COV,) * class_count)
    for index, gaussian in enumerate(model.gaussians):
        classes = classes.with_mean(index, *gaussian.mean)
        classes = classes.with_cov(index, get_cov_entries(gaussian.cov))
    classes = classes.with_weights(tuple(model.priors.tolist()))
    return fit_viewport(PlaygroundState(classes, **fields))


STATES_BY_NAME = {
    name: create_state(model) for name, (model, *_) in (REFERENCE_SCENES | EDGE_CASE_SCENES).items()
}


def create_preset_state(name):
    return load_preset(PlaygroundState(), name)


def parse_state(url_query):
    """Parse a query string that must give no warnings."""
    state, warnings = parse_url_query(parse_query(url_query))
    assert not warnings
    return state


def apply_actions(state, *actions):
    return reduce(apply_action, actions, state)


def set_fields(state, *assignments):
    """Apply each "field=text" of `assignments`, in order."""
    return apply_actions(state, *(SetField(*assignment.split("=")) for assignment in assignments))


def render_state(state, requested_parts=("details",), max_step_count=MAX_STEP_COUNT):
    request = RenderRequest(
        "playground", requested_parts=requested_parts, max_step_count=max_step_count
    )
    return render_page(state, request)


def export_svg(state, figure_name, has_caption=True):
    return export_download(state, DownloadFigure(figure_name, "svg", has_caption)).text


def extract_text(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup)).replace("\xa0", " ").replace("\u202f", " ")


def get_rendered_text(state, *slot_names):
    """Return the text of these slots, or by default of all slots."""
    slots = render_state(state).slots
    return " ".join(extract_text(slots[name]) for name in slot_names or slots)


def send_request(*actions, **fields):
    """Pass a request through JSON as the browser does, and return the reply or the error."""
    messages = [
        action if isinstance(action, dict) else serialize_action(action) for action in actions
    ]
    request_json = json.dumps({"page": "playground", "actions": messages} | fields)
    try:
        reply = reduce_request(PlaygroundPage(), parse_json_record(request_json, RenderRequest))
    except InvalidRequestError as error:
        return json.loads(serialize_error(error))
    return json.loads(serialize_reply(reply))
