import json
import random
import re
from html import unescape

import pytest

from bayes_ui.framework.actions import DragHandle
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import SetField
from bayes_ui.playground.layout import STAGE
from bayes_ui.playground.page import PlaygroundPage
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.url_keys import parse_url_query
from tests.support.playground import send_request

FIELD_TEXTS = "0", "1", "-2", "0.3", "1/3", "4", "99", "1e-4", "1e4", "x", ""


def generate_action(rng, result):
    """Return the action of a random gesture, or of a random control in the render `result`."""
    if rng.random() < 0.25:
        dx, dy = (rng.gauss(0, rng.choice([3, 60, 900])) for _ in range(2))
        drags = [
            {"type": "drag", "handle": handle["name"], "dx": dx, "dy": dy}
            for handle in result["handles"]
        ]
        zoom = {"type": "zoom", "factor": 10 ** rng.uniform(-5, 5), "x": 90, "y": 90}
        return rng.choice([*drags, {"type": "pan", "dx": dx, "dy": dy}, zoom])
    markup = "".join([STAGE, *result["slots"].values()])
    control = rng.choice(list(re.finditer(r"<(\w+)([^>]*?) data-action='(.*?)'([^>]*)>", markup)))
    tag, before, action, after = control.groups()
    action = json.loads(unescape(action))
    if tag == "select":
        options = markup[control.end() :].partition("</select>")[0]
        action["value"] = rng.choice(re.findall('value="(.*?)"', options))
    elif "range" in before:
        low, high, step = map(float, re.findall(r'(?:min|max|step)="(.*?)"', after))
        value = round(low + step * rng.randint(0, round((high - low) / step)), 9)
        action["value"] = int(value) if value.is_integer() else value
    elif tag == "input":
        action["value"] = rng.choice(FIELD_TEXTS)
    return action


@pytest.mark.parametrize("seed", range(8))
def test_page_state_is_independent_of_action_batching(seed):
    rng, state, messages = (
        random.Random(seed),
        {"url_query": ["", "m3=0,-2"][seed % 2], "private_state": ""},
        [],
    )
    start, reply = state, send_request(**state)
    for _ in range(50):
        messages.append(generate_action(rng, reply["render_result"]))
        reply = send_request(messages[-1], **state, requested_parts=["details"])
        state = {name: reply["action_results"][0]["state"][name] for name in state}
        assert not parse_url_query(parse_query(state["url_query"]))[1]
        assert not re.search(r"\b(nan|inf)\b", json.dumps(reply["render_result"]["slots"]))
    batched_reply = send_request(*messages, **start, requested_parts=["details"])
    assert {name: batched_reply["action_results"][-1]["state"][name] for name in state} == state
    assert batched_reply["render_result"] == reply["render_result"]


def test_serialize_state_round_trips_private_state():
    page, state = PlaygroundPage(), PlaygroundState()
    for action in (DragHandle("axis-1a", 9, -90), SetField("m1-x", "2"), SetField("p1", "a&b=")):
        state = apply_action(state, action)
    assert page.parse_state(page.serialize_state(state)) == (state, [])
    assert "a&b" not in page.serialize_state(state).url_query
