import json
import re

import pytest

from bayes_ui.framework.actions import DragHandle
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import (
    FocusPair,
    RemoveClass,
    SetField,
    SetPrior,
    ShiftThreshold,
    ToggleOption,
)
from bayes_ui.playground.state import PlaygroundState
from tests.support.playground import parse_state, render_state, send_request


def test_reveal_answer_is_idempotent():
    button = re.search("data-action='(.*?)'", render_state(parse_state("ask=1")).slots["panel-top"])
    reveal = json.loads(button[1])
    results = send_request(reveal, reveal, url_query="ask=1")["action_results"]
    assert ["ask" in result["state"]["url_query"] for result in results] == [False, False]


@pytest.mark.parametrize(
    "action",
    [
        DragHandle("mean-3", 5, 5),
        DragHandle("probe", 5, 5),
        RemoveClass(2),
        FocusPair(1, 2),
        SetPrior(3, 0.1),
        SetField("m4-x", "1"),
        ShiftThreshold(1, 2.0),
        SetField("?", ""),
    ],
)
def test_apply_action_ignores_missing_target(action):
    assert apply_action(PlaygroundState(), action) == PlaygroundState()


@pytest.mark.parametrize(
    ("query", "option", "use_costs", "reject_threshold"),
    [
        ("reject=0.8", "costs", True, None),
        ("costs=1", "reject", False, 0.9),
        ("costs=1&reject=0.8", "costs", False, 0.8),
        ("costs=1&reject=0.8", "reject", True, None),
    ],
)
def test_toggle_option_enables_costs_or_reject_option_exclusively(
    query, option, use_costs, reject_threshold
):
    state = apply_action(parse_state(query), ToggleOption(option))
    assert (state.use_costs, state.reject_threshold) == (use_costs, reject_threshold)
