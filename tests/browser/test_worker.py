"""The Pyodide worker: when it starts, its fallback, and its agreement with the server."""

import json
import random
import re
from base64 import b64decode
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from playwright.sync_api import expect

from bayes_core import Case
from bayes_ui.framework.url_codec import serialize_query
from bayes_ui.host import web_assets
from bayes_ui.host.runtime import get_release_hash
from bayes_ui.playground.presets import PRESETS
from bayes_ui.playground.url_keys import serialize_url_query
from bayes_ui.worker import handle_request
from tests.scenes import compute_distance_to_curves, generate_two_class_model
from tests.support.browser_page import (
    download_figure,
    get_button,
    get_handle,
    read_url_query,
    wait_for_renderer,
    wait_for_streamlit,
)
from tests.support.browser_playground import (
    assert_plot_matches_core,
    click_and_wait,
    convert_to_screen,
    drag_and_wait,
    enter_and_wait,
    parse_polylines,
    run_and_wait,
    start_drag_to_point,
)
from tests.support.playground import STATES_BY_NAME, create_preset_state, create_state, extract_text
from tests.support.relay import Relay
from tests.support.server import AppServer

SEND_TO_WORKER = """async ([script, release, requests]) => {
  const worker = new Worker(script, { type: "module" });
  const send = (message) => new Promise((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.postMessage(message);
  });
  const replies = [await send({ baseUrl: `${location.origin}/`, release })];
  for (const request of requests) replies.push(await send({ id: 1, request }));
  return JSON.stringify(replies);
}"""


def test_worker_starts_on_first_drag_and_renders_without_server(open_page, runtime):
    urls = []
    with AppServer() as server, Relay(server.port, 0.06) as relay:
        page = open_page(
            relay.url, lambda page: page.context.on("request", lambda r: urls.append(r.url))
        )
        wait_for_streamlit(page)
        get_handle(page, "mean-1").hover()
        page.wait_for_timeout(1500)  # the five round-trip probes would take about 0.4 s
        assert not page.workers
        assert not [url for url in urls if "stage/runtime" in url or "MaterialSymbols" in url]

        start_drag_to_point(page, "mean-1", (-2, 2))
        wait_for_renderer(page, "browser")
        assert all(url.startswith((relay.url, "data:", "blob:")) for url in urls)
        urls.clear()
        page.mouse.move(*convert_to_screen(page, (-3, 3)), steps=5)
        assert run_and_wait(page, page.mouse.up).classes.means[0] == (-3, 3)
        assert not [url for url in urls if "stage/" in url]

        server.stop()
        page.wait_for_selector(
            "[data-test-connection-state]:not([data-test-connection-state=CONNECTED])"
        )
        click_and_wait(page, "Ellipse")
        assert enter_and_wait(page, "m2-x", "2").classes.means[1] == (2, 0)
        click_and_wait(page, "Errors")
        assert "Prior × density" in download_figure(page, "the overlap chart", "SVG").read_text(
            "utf-8"
        )
        click_and_wait(page, "Samples")
        click_and_wait(page, "Learning curve")
        expect(page.get_by_role("img", name="With 3 samples per class")).to_be_visible()
        assert not run_and_wait(page, page.go_back).show_learning_curve
        before = read_url_query(page)

        server.start()
        page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=90_000)
        page.wait_for_selector("[data-test-script-state=notRunning]")
        expect(page.get_by_test_id("stDialog")).to_have_count(0)
        assert read_url_query(page) == before
        assert drag_and_wait(page, "mean-1", (-2, 1)).classes.means == ((-2, 1), (2, 0))
        assert_plot_matches_core(page)

        page.goto(f"{relay.url}/?embed=true")
        wait_for_streamlit(page)
        assert not page.workers
        page.goto(relay.url)
        wait_for_renderer(page, "browser")  # with no action, because the runtime is cached
        page.close()


@pytest.mark.parametrize("blocked_name", ["manifest.json", "numpy.zip", "worker.js"])
def test_server_renders_without_error_when_worker_cannot_start(
    open_page, server, runtime, blocked_name
):
    with Relay(server.port, 0.06) as relay:
        page = open_page(relay.url)
        page.context.route(f"**/{blocked_name}", lambda route: route.abort())
        with page.expect_console_message(lambda m: "server renders" in m.text, timeout=60_000):
            click_and_wait(page, "Ellipse")
        click_and_wait(page, "Hyperbola")
        wait_for_renderer(page, "server")
        assert_plot_matches_core(page)
        expect(page.locator(".be-status")).to_be_empty()
        expect(get_button(page, "Share")).to_be_visible()
        page.close()


def generate_requests():
    rng = random.Random(0)
    states = [*STATES_BY_NAME.values(), *map(create_preset_state, PRESETS)]
    states += [create_state(generate_two_class_model(seed, decades=1)) for seed in range(200)]
    assert {state.boundary.case for state in states} == set(Case)
    for index, state in enumerate(states):
        state = replace(
            state,
            tab=("shape", "errors", "samples")[index % 3],
            probe_point=(rng.uniform(-3, 3), 0.5),
            use_costs=rng.random() < 0.5,
            reject_threshold=rng.choice([None, 0.8]),
            seed=index,
            show_learning_curve=index % 90 == 2,
        )
        request = {
            "page": "playground",
            "url_query": serialize_query(serialize_url_query(state)),
            "requested_parts": ["details"] if index % 12 else ["details", "surface"],
            "max_step_count": 99,
        }
        yield json.dumps(request)


def parse_layers(markup):
    paths = re.findall(r'data-layer="(boundary|borders|min-risk|fitted.*?)" d="(.*?)"', markup)
    return {name: parse_polylines(path_data) for name, path_data in paths}


def test_worker_results_match_server_results(open_page, server, runtime):
    page, requests = open_page("/_stcore/health"), list(generate_requests())
    script = f"/{web_assets.ASSET_PATH}/worker.js"
    start_reply, *replies = json.loads(
        page.evaluate(SEND_TO_WORKER, [script, get_release_hash(), requests])
    )
    assert start_reply.get("ready"), start_reply
    for request, reply in zip(requests, replies, strict=True):
        assert "error" not in reply, request
        server_result, worker_result = (
            json.loads(text)["render_result"] for text in (handle_request(request), reply["reply"])
        )
        for name, markup in server_result["slots"].items():
            assert extract_text(worker_result["slots"][name]) == extract_text(markup), request
        server_layers, worker_layers = (
            parse_layers(result["slots"]["plot"]) for result in (server_result, worker_result)
        )
        assert server_layers.keys() == worker_layers.keys()
        for name, polylines in server_layers.items():
            for first, second in permutations([polylines, worker_layers[name]]):
                distances = compute_distance_to_curves(first, np.vstack(second))
                assert distances.max() <= 0.1 + 1e-9, request
        if server_result["surface"]:
            assert get_peak_height(worker_result["surface"]) == pytest.approx(
                get_peak_height(server_result["surface"]), rel=1e-6
            )


def get_peak_height(surface):
    traces = surface["figure"]["data"][:-1]
    return max(
        np.frombuffer(b64decode(trace["z"]["bdata"]), "<f4").max(initial=0) for trace in traces
    )
