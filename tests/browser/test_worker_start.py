"""worker.js reports each way in which its start can fail, and throws nothing."""

import pytest

from bayes_ui.host import web_assets
from bayes_ui.host.runtime import get_release_hash

START_WORKER = """([script, release]) => new Promise((resolve) => {
  const worker = new Worker(script, { type: "module" });
  worker.onmessage = ({ data }) => resolve(data);
  worker.onerror = (event) => resolve({ uncaught: event.message });
  worker.postMessage({ baseUrl: `${location.origin}/`, release });
})"""


@pytest.fixture
def try_worker_start(open_page, runtime):
    def start_and_get_reply(set_up=None, release=None):
        page = open_page("/_stcore/health", set_up)
        return page.evaluate(
            START_WORKER, [f"/{web_assets.ASSET_PATH}/worker.js", release or get_release_hash()]
        )

    return start_and_get_reply


def test_worker_rejects_other_release_before_downloading(try_worker_start):
    urls = []
    reply = try_worker_start(
        lambda page: page.context.on("request", lambda request: urls.append(request.url)), "older"
    )
    assert reply == {"error": "The server has another release of the app."}
    assert any("manifest" in url for url in urls)
    assert not any("pyodide" in url or ".zip" in url for url in urls)


@pytest.mark.parametrize("name", ["pyodide.asm.wasm", "python_stdlib.zip"])
def test_worker_reports_blocked_pyodide_file(try_worker_start, name):
    reply = try_worker_start(
        lambda page: page.context.route(f"**/{name}", lambda route: route.abort())
    )
    assert list(reply) == ["error"]


def test_worker_polls_manifest_while_preparing(try_worker_start):
    states = ["preparing", "preparing", "unavailable"]

    def serve_manifest(route):
        route.fulfill(json={"state": states.pop(0)})

    reply = try_worker_start(lambda page: page.context.route("**/manifest.json", serve_manifest))
    assert (reply, states) == ({"error": "The server has no runtime."}, [])
