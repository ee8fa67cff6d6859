import json

import pytest

from bayes_ui.worker import handle_request


def send_to_worker(**request_fields):
    return json.loads(handle_request(json.dumps({"page": "playground"} | request_fields)))


@pytest.mark.parametrize(
    ("request_json", "expected_text"),
    [
        ("", "not valid JSON"),
        ('{"page": "playground"', "not valid JSON"),
        ("[]", "takes the fields"),
        ("{}", "takes the fields"),
        ('{"page": "playground", "unknown": 1}', "takes the fields"),
        ('{"page": "unknown"}', "`page` must be one of"),
        ('{"page": "playground", "actions": {}}', "`actions` must be"),
        ('{"page": "playground", "max_step_count": -1}', "`max_step_count` must be"),
        ('{"page": "playground", "preview_action": 1}', "no action of type None"),
    ],
)
def test_handle_request_reports_cause_of_malformed_request(request_json, expected_text):
    reply = json.loads(handle_request(request_json))
    assert expected_text in reply.pop("error")
    assert reply == {"action_index": None, "release": ""}


@pytest.mark.parametrize("page", ["playground", "penguins"])
def test_handle_request_reports_index_of_invalid_action(page):
    reply = send_to_worker(page=page, actions=[{"type": "share"}, {"type": "drag", "dx": "1"}])
    assert reply["action_index"] == 1
    assert "`dx` must be" in reply["error"]


def test_handle_request_rejects_invalid_page_url():
    reply = send_to_worker(page_url="http://[", actions=[{"type": "share"}])
    assert "`page_url` must be a URL" in reply["error"]


def test_handle_request_requires_server_for_penguins_without_serialized_model():
    assert send_to_worker(page="penguins") == {"server_required": True}


def test_handle_request_applies_valid_action():
    reply = send_to_worker(actions=[{"type": "set_prior", "class_index": 0, "value": 0.2}])
    assert "p1=0.2" in reply["url_query"]
    assert "Shifted" in reply["render_result"]["slots"]["case-label"]
