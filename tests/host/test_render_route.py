"""The `stage/frame` and `stage/qr` routes, on a real server."""

import asyncio
import json
from threading import Event

import pytest

from bayes_core.progress import report_progress
from bayes_ui.framework.protocol import RenderRequest
from bayes_ui.host import jobs, render_route
from bayes_ui.host.request_validation import MAX_BODY_BYTES

VALID_BODY = json.dumps(
    {"page": "playground", "actions": [{"type": "load_preset", "name": "Ellipse"}]}
)


def post_render_request(server, body=VALID_BODY, headers=None):
    return server.send_request("/stage/frame", body, headers)


def test_render_route_needs_no_session(server):
    response = post_render_request(server, headers={"origin": server.url})
    assert response.status == 200
    assert "Ellipse" in json.loads(response.content)["render_result"]["slots"]["case-label"]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "{",
        b"\xff\xfe",
        "[" * 50_000,
        '{"page": "nowhere"}',
        '{"page": "playground", "preview_action": {"type": "pan", "dx": NaN, "dy": 0}}',
        '{"page": "playground", "actions": [{"type": "share"}], "page_url": "http://["}',
    ],
    ids=["empty", "truncated", "not UTF-8", "deeply nested", "page", "NaN", "page_url"],
)
def test_render_route_rejects_malformed_request_and_recovers(server, body):
    response = post_render_request(server, body)
    assert response.status == 400
    assert json.loads(response.content)["error"]
    assert post_render_request(server).status == 200


def test_render_route_rejects_oversized_body_before_reading_it(server):
    assert post_render_request(server, "", {"content-length": str(50 << 20)}).status == 413
    chunked_body = iter([b" " * (MAX_BODY_BYTES + 1)])  # sent without a Content-Length
    assert post_render_request(server, chunked_body).status == 413


@pytest.mark.parametrize(
    "headers",
    [{"origin": "https://a.example"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}],
)
def test_render_route_rejects_cross_origin_request(server, headers):
    assert post_render_request(server, headers=headers).status == 403


def test_origin_check_prefers_sec_fetch_site_to_host(server):
    headers = {"origin": "https://a.example", "sec-fetch-site": "same-origin"}
    assert post_render_request(server, headers=headers).status == 200


@pytest.mark.parametrize(
    ("origin", "host", "content_type", "expected_status"),
    [
        ("http://room.test:8080", "room.test", "application/json", 200),
        ("http://room.test:8080", "room.test", "text/plain", 403),  # it needs no preflight
        ("http://room.test:8080", "room.test:8501", "application/json", 403),
        ("http://other.test:8080", "room.test", "application/json", 403),
        ("http://room.test.other.test:8080", "room.test", "application/json", 403),
    ],
)
def test_origin_check_with_port_stripped_from_host(
    server, origin, host, content_type, expected_status
):
    headers = {"origin": origin, "host": host, "content-type": content_type}
    assert post_render_request(server, headers=headers).status == expected_status


def test_render_route_bounds_reply_size(server):
    download = {"type": "download", "figure": "sample", "format": "csv", "caption": False}
    request = {"page": "playground", "url_query": "tab=samples&n=10000", "actions": [download] * 50}
    response = post_render_request(server, json.dumps(request))
    assert response.status == 200
    assert len(response.content) < 2_000_000
    assert json.loads(response.content)["action_results"][0]["file"]["text"].count("\n") == 20_001


def test_qr_route_rejects_only_url_over_capacity(server):
    assert b"<svg" in server.send_request("/stage/qr?link=" + "a" * 2000).content
    assert server.send_request("/stage/qr?link=" + "a" * 3000).status == 400


def test_poll_render_job_does_not_cancel_job_of_other_page(monkeypatch):
    released = Event()

    def render_when_released(page, request):
        while not released.wait(0.002):
            report_progress(0)
        return request.page

    monkeypatch.setattr(render_route, "_time_reducer", render_when_released)
    monkeypatch.setattr(render_route, "_jobs", jobs.JobRegistry())
    monkeypatch.setattr(jobs, "SHORT_JOB_SECONDS", 0)
    monkeypatch.setattr(jobs, "POLL_SECONDS", 20)

    async def poll_both_pages():
        asyncio.get_running_loop().call_later(0.05, released.set)
        requests = (RenderRequest(page=page, client_id="a") for page in ("penguins", "playground"))
        return await asyncio.gather(*map(render_route._poll_render_job, requests))

    assert asyncio.run(poll_both_pages()) == ["penguins", "playground"]
