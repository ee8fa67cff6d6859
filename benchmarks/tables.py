"""Uploaded tables on a real server: their processing time, and its memory under a limit."""

import asyncio
import json
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from bayes_ui.framework.actions import serialize_action
from bayes_ui.penguins.actions import FinishUpload, RemoveUpload, SelectModel, SelectTab
from benchmarks.memory import MemoryMonitor
from benchmarks.visitor import Visitor
from tests.support.browser_page import wait_for_streamlit
from tests.support.chromium import LAPTOP_VIEWPORT, launch_chromium
from tests.support.penguins import TABS
from tests.support.polling import wait_until
from tests.support.server import AppServer

MEMORY_LIMIT_BYTES = 690e6  # the least that Community Cloud gives


@cache
def generate_frame(row_count, feature_count, class_count, decimals):
    rng = np.random.default_rng(0)
    codes = np.arange(row_count) % class_count
    X = (rng.normal(5, 1, (row_count, feature_count)) + codes[:, None] / class_count).round(
        decimals
    )
    frame = pd.DataFrame(X if decimals else X.astype(int)).add_prefix("x")
    return frame.assign(label=[f"c{k}" for k in codes])


def generate_csv(row_count, feature_count, class_count, decimals):
    return (
        generate_frame(row_count, feature_count, class_count, decimals).to_csv(index=False).encode()
    )


def generate_workbook(row_count, feature_count, class_count):
    file = BytesIO()
    generate_frame(row_count, feature_count, class_count, 3).to_excel(file, index=False)
    return file.getvalue()


def generate_accented_csv():
    """A character of one byte in the file takes up to three in UTF-8."""
    rows = (f"{i % 7}.5,{i % 5}.5,{'é€' * 58}{i % 2}" for i in range(200_000))
    return "\n".join(["x,y,label", *rows]).encode("cp1252")


def generate_overlapping_csv():
    """Nearly every pair of classes has a closed boundary in view."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 50, 2)) @ rng.normal(size=(30, 2, 2))
    frame = pd.DataFrame(X.reshape(-1, 2), columns=["x", "y"]).assign(label=np.arange(1500) // 50)
    return frame.to_csv(index=False).encode()


class PenguinsClient:
    """Sends the requests that the penguins page's scripts do."""

    def __init__(self, server, use_uploaded_table=True):
        self.server, self.static_content_hash = server, ""
        self.state = {"use_uploaded_table": use_uploaded_table}

    def upload_table(self, content):
        """Return whether the server accepted the file."""
        header = json.dumps({"size": len(content), "replaces": self.state.get("upload_token", "")})
        reply = json.loads(self._post("table/room", header).content)
        reply = reply or json.loads(self._post("table", f"{header}\n".encode() + content).content)
        if "token" in reply:
            slots = self.dispatch_action(FinishUpload("table", reply["token"]))
            assert "be-predicted-class" in slots["posterior"]
        return "token" in reply

    def remove_table(self):
        self._post("table/remove", json.dumps({"token": self.state["upload_token"]}))
        self.dispatch_action(RemoveUpload())

    def dispatch_action(self, action):
        """Return the rendered slots."""
        reply = self.request_render(actions=[serialize_action(action)])
        self.state = reply["action_results"][0]["state"]
        self.static_content_hash = reply["render_result"]["static_content_hash"]
        return reply["render_result"]["slots"]

    def request_render(self, **fields):
        request = {"page": "penguins", "static_content_hash": self.static_content_hash}
        request["client_id"] = str(id(self))
        body = json.dumps(request | self.state | fields)
        return json.loads(self._post_with_retry("frame", body).content)

    def visit_every_tab(self):
        """Open every tab with the full model, and download the predictions."""
        self.dispatch_action(SelectModel("full"))
        for tab in TABS:
            assert self.dispatch_action(SelectTab(tab))["tab-content"]
        self.download_predictions()

    def download_predictions(self):
        assert self._post_with_retry("predictions", json.dumps(self.state)).status == 200

    def _post_with_retry(self, route, body):
        """202 reports the progress of a long request, and 503 a full store."""
        while (response := self._post(route, body)).status in (202, 503):
            time.sleep(1 if response.status == 503 else 0)
        return response

    def _post(self, route, body):
        return self.server.send_request(f"/stage/{route}", body, timeout=600)


@contextmanager
def run_memory_limited_server():
    """Yield a server that has loaded both pages, seaborn and the runtime, and its monitor."""
    with AppServer() as server, MemoryMonitor(server, MEMORY_LIMIT_BYTES) as monitor:
        asyncio.run(_open_pages(server, [("", ""), ("penguins", "tab=data&matrix=1")]))
        wait_until(lambda: _fetch_runtime_state(server) != "preparing")
        yield server, monitor
        assert "Traceback" not in server.read_log()


def _fetch_runtime_state(server):
    return json.loads(server.send_request("/stage/runtime/manifest.json").content)["state"]


async def _open_pages(server, pages):
    visitors = [Visitor(server.port, page, query) for page, query in pages]
    waits = await asyncio.gather(*(visitor.load_page([]) for visitor in visitors))
    await asyncio.gather(*(visitor.close() for visitor in visitors))
    return waits


def benchmark_table_memory(name_filter=""):
    """All clients upload at once. Each accepted one runs its steps, and then removes its table."""
    large_csv, small_csv = generate_csv(200_000, 10, 5, 7), generate_csv(30_000, 10, 3, 4)
    long_name_csv = (
        b"x,label\n" + b"1.5,a\n2.5,a\n" * 65_000 + b"7,%b\n8,%b\n" % ((b"b" * 20_000,) * 2)
    )

    def upload_repeatedly(client):
        for _ in range(5):
            assert client.upload_table(large_csv)

    cases = {
        "One table, uploaded six times": (1, lambda: large_csv, upload_repeatedly),
        "Five at once, every tab and the download": (
            5,
            lambda: large_csv,
            PenguinsClient.visit_every_tab,
        ),
        "Twenty at once, and the download": (
            20,
            lambda: large_csv,
            PenguinsClient.download_predictions,
        ),
        "Thirty at once, every tab and the download": (
            30,
            lambda: small_csv,
            PenguinsClient.visit_every_tab,
        ),
        "Thirty workbooks at once, and the download": (
            30,
            lambda: generate_workbook(26_000, 10, 3),
            PenguinsClient.download_predictions,
        ),
        "A workbook of 200,000 rows and 14 features": (
            1,
            lambda: generate_workbook(199_999, 14, 5),
            PenguinsClient.visit_every_tab,
        ),
        "25 MB of accented text": (1, generate_accented_csv, PenguinsClient.visit_every_tab),
        "30 classes that all overlap": (
            1,
            generate_overlapping_csv,
            PenguinsClient.visit_every_tab,
        ),
        "A class name of 20,000 characters": (
            1,
            lambda: long_name_csv,
            PenguinsClient.visit_every_tab,
        ),
        "200,000 rows, 29 features, 30 classes": (
            1,
            lambda: generate_csv(200_000, 29, 30, 1),
            PenguinsClient.visit_every_tab,
        ),
        "59,000 rows, 100 features, 30 classes": (
            1,
            lambda: generate_csv(59_000, 100, 30, 1),
            PenguinsClient.visit_every_tab,
        ),
    }
    yield "Case", "File (MB)", "Taken", "Idle (MB)", "Peak (MB)", "Removed (MB)", "Seconds"
    for name, (count, generate_content, run_client) in cases.items():
        if name_filter in name:
            yield name, *_measure_concurrent_uploads(count, generate_content(), run_client)


def _measure_concurrent_uploads(count, content, run_client):
    with run_memory_limited_server() as (server, monitor), ThreadPoolExecutor(count) as pool:
        idle, start = monitor.measure_bytes(), time.perf_counter()
        clients = [PenguinsClient(server) for _ in range(count)]
        accepted = list(pool.map(lambda client: client.upload_table(content), clients))
        clients = [
            client for client, is_accepted in zip(clients, accepted, strict=True) if is_accepted
        ]
        list(pool.map(run_client, clients))
        seconds = time.perf_counter() - start
        list(pool.map(PenguinsClient.remove_table, clients))
        sizes = (
            round(size / 1e6) for size in (idle, monitor.read_peak_bytes(), monitor.measure_bytes())
        )
        return f"{len(content) / 1e6:.1f}", f"{len(clients)} of {count}", *sizes, f"{seconds:.0f}"


def benchmark_widest_tables():
    """The server's time for each step on the tables that take most arithmetic, with 30 classes."""
    yield "Rows × features", "Upload", "Full model", *(tab.capitalize() for tab in TABS)
    for row_count, feature_count in (200_000, 29), (59_000, 100):
        content = generate_csv(row_count, feature_count, 30, 1)
        with run_memory_limited_server() as (server, _):
            client = PenguinsClient(server)
            times = [
                _time_step(client.upload_table, content),
                _time_step(client.dispatch_action, SelectModel("full")),
            ]
            times += [_time_step(client.dispatch_action, SelectTab(tab)) for tab in TABS]
        yield f"{row_count:,} × {feature_count}", *times


def _time_step(step, *arguments):
    start = time.perf_counter()
    assert step(*arguments)
    return f"{time.perf_counter() - start:.1f}"


def benchmark_upload():
    """200,000 rows, 10 features and 5 classes, through the browser."""
    yield "Step", "Seconds"
    with (
        tempfile.TemporaryDirectory() as directory,
        AppServer() as server,
        sync_playwright() as playwright,
    ):
        (path := Path(directory) / "table.csv").write_bytes(generate_csv(200_000, 10, 5, 7))
        page = launch_chromium(playwright).new_page(viewport=LAPTOP_VIEWPORT)
        page.goto(f"{server.url}/penguins")
        wait_for_streamlit(page)

        def click_button(name):
            page.get_by_role("button", name=name).click()

        def download_predictions():
            with page.expect_download(timeout=60_000) as saved:
                click_button("Download the table")
            saved.value.path()

        def wait_for_text(text):
            """Poll on each animation frame. `wait_for_selector` polls only twice a second."""
            script = "text => document.querySelector('.be-stage').textContent.includes(text)"
            page.wait_for_function(script, arg=text, timeout=60_000)

        click_button("Your own table")
        (file_input := page.locator("input[type=file]")).wait_for()
        steps = {
            "From choosing the file to the first answer": (
                lambda: file_input.set_input_files(path),
                "The posterior, from",
            ),
            "Another model": (lambda: click_button("QDA"), "different for each class"),
            "Data": (lambda: click_button("Data"), "Fitted covariance"),
            "Why “naive”": (lambda: click_button("Why"), "Correlations within"),
            "Compare": (lambda: click_button("Compare"), "Confusion matrix"),
            "Back to Classify": (lambda: click_button("Classify"), "Download the table"),
            "The download": (download_predictions, "Download the table"),
        }
        for name, (step, expected_text) in steps.items():
            start = time.perf_counter()
            step()
            wait_for_text(expected_text)
            yield name, f"{time.perf_counter() - start:.1f}"
