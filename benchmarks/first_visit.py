"""A first visit over a limited link, in a real browser and for a whole class."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle

import numpy as np

from bayes_ui.host.resource_limits import raise_open_file_limit
from benchmarks.browser import (
    BASELINE_SCRIPT,
    BOUNDARY_SELECTOR,
    CONTOUR_SELECTOR,
    open_idle_page,
    start_chromium,
)
from benchmarks.drag_timing import get_devtools_url, measure_drag, send_mouse_moves
from benchmarks.drags import SCENES
from benchmarks.hall import (
    ARRIVAL_SECONDS,
    VISITOR_COUNT,
    close_visitors,
    create_visitors,
    load_pages,
    record_file_paths,
)
from tests.support.browser_page import get_center, get_handle
from tests.support.chromium import LAPTOP_VIEWPORT
from tests.support.relay import Relay
from tests.support.server import AppServer

ROUND_TRIP_SECONDS = 0.15
VISITOR_BITS_PER_SECOND, CLASS_BITS_PER_SECOND = 10e6, 100e6
RUN_COUNT = 3
TIMEOUT_SECONDS = 60
CLASS_TIMEOUT_SECONDS = 10  # from the last arrival
SELECTORS_BY_MILESTONE = {
    "picture": f"{BOUNDARY_SELECTOR}, {CONTOUR_SELECTOR}",
    "handle": "[data-testid=stage][data-query] [data-handle]",
    "slider": "[data-testid=stSlider]",
    "surface": "[data-drawn], [data-testid=stPlotlyChart] #scene canvas",
    "worker": "[data-frames=browser]",
}
# Records the seconds from the navigation's start to the first animation frame with each selector,
# and to each frame that shows a new state.
RECORD_MILESTONES = f"""
Object.assign(window, {{ milestones: {{}}, redrawTimes: [] }});
let lastQuery;
(function poll() {{
  const now = performance.now() / 1000;
  for (const [name, selector] of Object.entries({SELECTORS_BY_MILESTONE}))
    if (!milestones[name] && document.querySelector(selector)) milestones[name] = now;
  const query = document.querySelector("[data-testid=stage]")?.dataset.query;
  if (query !== lastQuery) redrawTimes.push(now);
  lastQuery = query;
  requestAnimationFrame(poll);
}})();"""


@contextmanager
def connect_visitor(browser, server):
    """Yield a browser context with an empty cache, and its own link to `server`."""
    with (
        Relay(server.port, ROUND_TRIP_SECONDS, VISITOR_BITS_PER_SECOND) as relay,
        browser.new_context(viewport=LAPTOP_VIEWPORT) as context,
    ):
        context.add_init_script(RECORD_MILESTONES)
        yield context, relay


def build_classroom_url(relay):
    """A host name that the page does not take for loopback, on plain HTTP."""
    return f"http://classroom.test:{relay.port}"


def open_page(context, relay, path="/"):
    page = context.new_page()
    page.set_default_timeout(1000 * TIMEOUT_SECONDS)
    page.goto(build_classroom_url(relay) + path, wait_until="commit")
    return page


def wait_for_milestone(page, name):
    return page.wait_for_function(f"window.milestones?.{name}", polling=50).json_value()


def measure_passive_visit(browser, server, path, *milestone_names):
    """Return the seconds until each milestone, and the megabytes until the last, with no input."""
    with connect_visitor(browser, server) as (context, relay):
        page = open_page(context, relay, path)
        results = {name: wait_for_milestone(page, name) for name in milestone_names}
        return results | {"megabytes": relay.byte_count / 1e6}


def generate_drag_points(x, y, is_finished):
    """Move back and forth from (x, y) until the event `is_finished` is set."""
    for offset in cycle([*range(0, 150, 3), *range(150, 0, -3)]):
        if is_finished.is_set():
            return
        yield x + offset, y + offset / 3


def measure_dragging_visit(context, relay):
    """Drag as soon as possible, until the worker renders. The rate is measured until then."""
    initial_byte_count = relay.byte_count
    with open_page(context, relay) as page:
        wait_for_milestone(page, "handle")
        x, y = get_center(get_handle(page, "mean-1"))
        page.mouse.move(x, y)
        page.mouse.down()
        start_seconds = page.evaluate("performance.now() / 1000")
        is_finished = threading.Event()
        points = generate_drag_points(x, y, is_finished)
        with ThreadPoolExecutor() as executor:
            executor.submit(send_mouse_moves, get_devtools_url(page), points)
            try:
                worker_seconds = wait_for_milestone(page, "worker")
                megabytes = (relay.byte_count - initial_byte_count) / 1e6
            finally:
                is_finished.set()
        redraw_times = np.array(page.evaluate("redrawTimes"))
        page.mouse.up()
        page.wait_for_timeout(1000)  # for the worker to store its bytecode
    redraw_count = ((start_seconds < redraw_times) & (redraw_times < worker_seconds)).sum()
    rate = redraw_count / max(worker_seconds - start_seconds, 1e-3)
    return {"worker": worker_seconds, "megabytes": megabytes, "rate": rate}


def measure_visits(browser):
    """Return one run's results by (visit, measure). The first visit is the server's first too."""
    with AppServer() as server:
        visits = {
            "penguins": measure_passive_visit(browser, server, "/penguins", "picture"),
            "playground": measure_passive_visit(
                browser, server, "/", "picture", "handle", "surface"
            ),
        }
        with connect_visitor(browser, server) as (context, relay):
            visits["first"] = measure_dragging_visit(context, relay)
            visits["second"] = measure_dragging_visit(context, relay)
    with AppServer(script=BASELINE_SCRIPT) as server:
        visits["baseline"] = measure_passive_visit(
            browser, server, "/", "slider", "picture", "surface"
        )
    return {(visit, name): value for visit in visits for name, value in visits[visit].items()}


def measure_worker_drag_rate(browser):
    path, handle = SCENES["Hyperbola"]
    with (
        AppServer() as server,
        Relay(server.port, ROUND_TRIP_SECONDS) as relay,
        open_idle_page(browser, relay.url + path, renderer="browser") as page,
    ):
        return np.median([measure_drag(page, *handle, seconds=3.2)[0] for _ in range(RUN_COUNT)])


def measure_class_arrival(script, page_paths):
    """Return the time until 95 % of a class have a picture, formatted."""

    async def load_until_timeout(visitors, files_by_page):
        with suppress(TimeoutError):
            await load_pages(visitors, files_by_page, ARRIVAL_SECONDS + CLASS_TIMEOUT_SECONDS)
        await close_visitors(visitors)

    raise_open_file_limit()  # this process holds three sockets for each connection
    with AppServer(script=script) as server:
        files_by_page = record_file_paths(server, page_paths)
        with Relay(server.port, ROUND_TRIP_SECONDS, CLASS_BITS_PER_SECOND) as relay:
            visitors = create_visitors(relay.port, page_paths, VISITOR_COUNT)
            asyncio.run(load_until_timeout(visitors, files_by_page))
    picture_times = [visitor.first_picture_seconds for visitor in visitors]
    seconds = np.percentile(picture_times, 95, method="higher")
    has_timed_out = seconds > CLASS_TIMEOUT_SECONDS
    return f"over {CLASS_TIMEOUT_SECONDS} s" if has_timed_out else f"{seconds:.2f} s"


def benchmark_first_visit():
    yield "At 10 Mbit/s and 150 ms", "Target", "Ours", "Baseline"
    with start_chromium() as browser:
        runs = [measure_visits(browser) for _ in range(RUN_COUNT)]
        worker_drag_rate = measure_worker_drag_rate(browser)
    medians = {key: np.median([run[key] for run in runs]) for key in runs[0]}

    def format_seconds(visit, milestone):
        return f"{medians[visit, milestone]:.2f} s"

    def format_download(visit, milestone):
        return f"{format_seconds(visit, milestone)}, {medians[visit, 'megabytes']:.1f} MB"

    for page in "playground", "penguins":
        ratio = medians["baseline", "picture"] / medians[page, "picture"]
        yield (
            f"The first picture: {page}",
            "0.5 s, 15× sooner",
            f"{format_seconds(page, 'picture')}, {ratio:.0f}×",
            format_seconds("baseline", "picture"),
        )
    handle_times = format_seconds("playground", "handle"), format_seconds("baseline", "slider")
    yield "A handle or a slider can be dragged", "2 s", *handle_times
    surface_times = (format_download(visit, "surface") for visit in ("playground", "baseline"))
    yield "The 3-D view", "4 s", *surface_times
    first_visit, second_visit = (format_download(visit, "worker") for visit in ("first", "second"))
    yield "The browser draws, for a visitor who drags at once", "11 s, 10 MB", first_visit, ""
    yield "The same, on a second visit", "3 s", second_visit, ""
    yield "Redraws a second during the download", 12, f"{medians['first', 'rate']:.1f}", ""
    yield "Redraws a second by the browser, with the 3-D view", 55, f"{worker_drag_rate:.0f}", ""
    yield (
        "200 cold visitors in 10 s, sharing 100 Mbit/s: 95 % have a picture",
        "3 s",
        measure_class_arrival("app.py", ["", "penguins"]),
        measure_class_arrival(BASELINE_SCRIPT, [""]),
    )
