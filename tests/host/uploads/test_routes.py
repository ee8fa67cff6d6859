"""The upload routes, called in process through ASGI."""

import json

import anyio
import pytest
from starlette.applications import Starlette

from bayes_core.tables.limits import MAX_MEGABYTES, MEGABYTE
from bayes_ui.host import jobs
from bayes_ui.host.uploads import routes
from bayes_ui.host.uploads.parsing import ParseOptions
from bayes_ui.host.uploads.store import UploadStore
from tests.support.penguins import encode_csv, generate_frame
from tests.support.polling import wait_until

CONTENT = encode_csv(generate_frame())


@pytest.fixture(autouse=True)
def store(monkeypatch):
    monkeypatch.setattr(routes, "UPLOAD_STORE", UploadStore(400 * MEGABYTE))
    monkeypatch.setattr(routes, "pin_malloc_thresholds", lambda: None)  # it affects the process
    return routes.UPLOAD_STORE


def post_request(path, record, content=b"", headers=()):
    """Post `record` as a line of JSON, followed by `content`. Return the status and the body."""
    body, messages = json.dumps(record).encode() + b"\n" + content, []
    scope = {"type": "http", "method": "POST", "path": f"/stage/{path}", "headers": list(headers)}

    async def receive():
        return {"type": "http.request", "body": body}

    async def send(message):
        messages.append(message)

    app = Starlette(routes=routes.create_upload_routes("/"))
    anyio.run(app, scope | {"asgi": {"spec_version": "2.4"}}, receive, send)
    return messages[0]["status"], b"".join(message["body"] for message in messages[1:])


def test_create_upload_routes_serve_upload_until_removed(store):
    assert post_request("table/room", {"size": len(CONTENT)}) == (200, b"{}")
    token = json.loads(post_request("table", {"size": len(CONTENT)}, CONTENT)[1])["token"]
    assert post_request("table/keep", {"token": token})[0] == 204
    status, predictions = post_request("predictions", {"upload_token": token})
    assert (status, predictions.count(b"\n")) == (200, 61)
    assert post_request("table/remove", {"token": token})[0] == 204
    assert store.used_bytes == 0
    assert post_request("table/keep", {"token": token})[0] == 410
    assert post_request("predictions", {"upload_token": token})[0] == 410


@pytest.mark.parametrize("path", ["table/room", "table"])
@pytest.mark.parametrize(
    ("size", "headers", "expected_status", "expected_rejection"),
    [
        (MAX_MEGABYTES * MEGABYTE + 1, [], 413, "large"),
        (1, [], 503, "full"),
        ("invalid", [], 400, "lost"),
        (1, [(b"sec-fetch-site", b"cross-site")], 403, "origin"),
    ],
)
def test_create_upload_routes_name_rejection(
    store, path, size, headers, expected_status, expected_rejection
):
    store.budget_bytes = 0
    status, body = post_request(path, {"size": size}, headers=headers)
    assert (status, json.loads(body)) == (expected_status, {"rejection": expected_rejection})


def test_predictions_route_answers_202_during_slow_fit_and_reserves_nothing(store, monkeypatch):
    monkeypatch.setattr(routes, "_download_jobs", jobs.JobRegistry())
    token = json.loads(post_request("table", {"size": len(CONTENT)}, CONTENT)[1])["token"]
    monkeypatch.setattr(jobs, "POLL_SECONDS", 0.01)
    with store.open_upload(token, ParseOptions()):  # the download has to wait for this
        assert post_request("predictions", {"upload_token": token, "client_id": "a"})[0] == 202
    monkeypatch.setattr(jobs, "POLL_SECONDS", 60)
    status, predictions = post_request("predictions", {"upload_token": token, "client_id": "b"})
    assert (status, predictions.count(b"\n")) == (200, 61)
    store.remove_upload(token)
    wait_until(lambda: store.used_bytes == 0)
