import pytest

from bayes_ui.framework.actions import DownloadFigure, OpenShareDialog
from bayes_ui.playground.actions import LoadPreset, SetPrior, ToggleOption
from tests.support.playground import send_request


@pytest.mark.parametrize(
    "invalid",
    [
        {"type": "pinn"},
        {"type": "set_projection", "value": "zzz"},
        {"type": "load_preset", "name": "Spiral"},
        {"type": "set_prior", "class_index": 0, "value": 1.5},
        {"type": "set_prior", "class_index": True},
        {"type": "set_sample_size", "value": 2.5},
        {"type": "pan", "dx": float("nan"), "dy": 0},
        {"type": "pan", "dx": 10**400, "dy": 0},
        {"type": "pan", "dx": "1", "dy": 0},
        {"type": "pan", "dx": 1},
        {"type": "fit_viewport", "zoom": 1},
        {"type": "set_field", "field_name": "p1", "value": "9" * 999},
        {"type": "share", "camera_eye": [1, None, 1]},
        {"type": ["fit_viewport"]},
        {},
    ],
)
def test_reduce_request_reports_index_of_invalid_action(invalid):
    reply = send_request(ToggleOption("pin"), invalid)
    assert (reply["action_index"], set(reply)) == (1, {"error", "action_index", "release"})
    assert "error" in send_request(preview_action=invalid)


def test_reduce_request_renders_preview_action_without_storing_it():
    reply = send_request(
        ToggleOption("pin"), preview_action={"type": "set_prior", "class_index": 0, "value": 0.2}
    )
    assert "p1=0.2" in reply["url_query"]
    assert "p1=0.5" in reply["action_results"][0]["state"]["url_query"]


def test_reduce_request_exports_and_shares_state_at_each_action():
    actions = (
        SetPrior(0, 0.2),
        DownloadFigure("plane", "svg", True),
        OpenShareDialog(),
        LoadPreset("Ellipse"),
    )
    _, downloaded, shared, _ = send_request(*actions, page_url="https://a.example/~/+/")[
        "action_results"
    ]
    assert "Shifted" in downloaded["file"]["text"]
    expected_url = "https://a.example/?m1=-1,2&amp;m2=1,0&amp;s1=1,0,1&amp;s2=1,0,1&amp;p1=0.2"
    assert expected_url in shared["dialog"]
