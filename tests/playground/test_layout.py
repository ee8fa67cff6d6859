import json
import re
from html import unescape

import pytest

from bayes_ui.playground.layout import SIDEBAR, STAGE
from tests.support.playground import send_request


@pytest.mark.parametrize("query", ["", "tab=errors", "tab=samples", "ask=1"])
def test_layout_has_exactly_the_rendered_slots(query):
    slots = send_request(url_query=query, requested_parts=["details"])["render_result"]["slots"]
    assert sorted(re.findall('data-slot="(.*?)"', STAGE + SIDEBAR)) == sorted(slots)


def test_stage_has_valid_action_for_each_gesture():
    gestures = json.loads(unescape(re.search('data-gestures="(.*?)"', STAGE)[1]))
    assert set(gestures) == {"drag", "pan", "zoom", "zoom_in", "zoom_out", "restore"}
    assert len(send_request(*gestures.values())["action_results"]) == len(gestures)
