"""Load tests of a lecture hall's visitors, on loopback, bounded in count and time."""

import asyncio
import time

import numpy as np

from bayes_ui.framework.actions import DragHandle
from bayes_ui.playground.actions import SetSampleSize
from benchmarks.browser import BASELINE_SCRIPT, open_idle_page, start_chromium
from benchmarks.memory import MemoryMonitor
from benchmarks.visitor import Visitor
from tests.support.browser_page import disable_worker, start_handle_drag
from tests.support.relay import Relay
from tests.support.server import AppServer

VISITOR_COUNT, ARRIVAL_SECONDS = 200, 10
DRAGGING_VISITOR_COUNT = 30
RELEASE_COUNT, RELEASE_INTERVAL_SECONDS = 4, 5
SOAK_MINUTES = 5
TIMEOUT_SECONDS = 300
SLOWEST_URL_QUERY = "s2=0.3,0,0.4&view=0,0,12&tab=samples&n=10000&many=1"
# Records the seconds from each pointer release to the URL's change.
RECORD_URL_LATENCIES = """() => {
  window.latencies = [];
  let releaseTime;
  addEventListener("pointerup", (event) => (releaseTime = event.timeStamp), true);
  navigation.onnavigate = () => latencies.push((performance.now() - releaseTime) / 1000);
}"""


def record_file_paths(server, page_paths):
    """Return the files that a cold browser fetches after each page's HTML, and warm the server."""
    with start_chromium() as browser:
        return {path: _record_page_files(browser, server, path) for path in page_paths}


def _record_page_files(browser, server, page_path):
    with browser.new_context() as context:
        page, responses = context.new_page(), []
        disable_worker(page)
        page.on("response", lambda response: responses.append(response))
        page.goto(f"{server.url}/{page_path}")
        page.get_by_test_id("stMain").locator(".js-plotly-plot, .be-chart").first.wait_for()
        page.wait_for_timeout(2000)
    return [
        response.url.removeprefix(server.url)
        for response in responses[1:]
        if response.ok and response.url.startswith(server.url) and response.request.method == "GET"
    ]


def create_visitors(port, page_paths, count):
    """Three in four open the playground, each with a different URL. The rest open the last page."""
    return [
        Visitor(port, page_paths[-1])
        if i % 4 == 3
        else Visitor(port, "", f"m1={-1 - i / 100},1&s2={0.3 + i / 100},0.1,0.4&view=0,0,12")
        for i in range(count)
    ]


async def load_pages(visitors, files_by_page, timeout_seconds=TIMEOUT_SECONDS):
    """Spread the visitors over `ARRIVAL_SECONDS`, and return each one's load time."""

    async def load_after_delay(index, visitor):
        await asyncio.sleep(ARRIVAL_SECONDS * index / len(visitors))
        return await visitor.load_page(files_by_page[visitor.page_path])

    loads = (load_after_delay(index, visitor) for index, visitor in enumerate(visitors))
    return await asyncio.wait_for(asyncio.gather(*loads), timeout_seconds)


async def close_visitors(visitors):
    await asyncio.gather(*(visitor.close() for visitor in visitors))


def create_drag_action(index):
    return DragHandle("mean-1", dx=index % 97, speed=3)


async def measure_drag_rates(visitors, seconds):
    drags = (visitor.measure_drag_rate(seconds, create_drag_action) for visitor in visitors)
    return await asyncio.wait_for(asyncio.gather(*drags), TIMEOUT_SECONDS)


async def measure_concurrent_drags(visitors, files_by_page):
    """The server renders them, as it does until the visitors' workers have started."""
    dragging = [visitor for visitor in visitors if not visitor.page_path][:DRAGGING_VISITOR_COUNT]
    drags = asyncio.create_task(measure_drag_rates(dragging, 10))
    await asyncio.sleep(3)
    load_seconds = await Visitor(visitors[0].port).load_page(files_by_page[""])
    rates = await drags
    name = f"{DRAGGING_VISITOR_COUNT} drag at once on the server: redraws a second"
    return [
        (name, f"{min(rates):.1f} to {max(rates):.1f}", ""),
        ("A newcomer's wait meanwhile (s)", f"{load_seconds:.2f}", ""),
    ]


def benchmark_arrivals():
    yield "Measure", "Ours", "Baseline"
    columns, drag_rows = [], []

    async def run_visitors(visitors, files_by_page, include_drags):
        load_times = await load_pages(visitors, files_by_page)
        if include_drags:
            drag_rows.extend(await measure_concurrent_drags(visitors, files_by_page))
        await close_visitors(visitors)
        return load_times

    for script, page_paths in (("app.py", ["", "penguins"]), (BASELINE_SCRIPT, [""])):
        with AppServer(script=script) as server, MemoryMonitor(server) as monitor:
            files_by_page = record_file_paths(server, page_paths)
            visitors = create_visitors(server.port, page_paths, VISITOR_COUNT)
            load_times = asyncio.run(run_visitors(visitors, files_by_page, script == "app.py"))
            columns.append(
                {
                    "Served": len(load_times),
                    "Median wait (s)": f"{np.median(load_times):.2f}",
                    "95th-percentile wait (s)": f"{np.percentile(load_times, 95):.2f}",
                    "Server's peak (MB)": round(monitor.read_peak_bytes() / 1e6),
                    "Files a visit": 1 + len(files_by_page[""]),
                }
            )
    for name in columns[0]:
        yield name, *(column[name] for column in columns)
    yield from drag_rows


def benchmark_releases():
    yield "200 visitors release a drag every 5 s", "95 % of addresses (s)", "A newcomer (s)"

    async def release_periodically(index, visitor):
        start = time.perf_counter() + RELEASE_INTERVAL_SECONDS * index / VISITOR_COUNT
        latencies = []
        for count in range(RELEASE_COUNT):
            await asyncio.sleep(start + RELEASE_INTERVAL_SECONDS * count - time.perf_counter())
            latencies.append(await visitor.dispatch_action(create_drag_action(20 + count)))
        return latencies

    def release_in_browser(port):
        """The worker sends the server no request, so one browser represents all visitors."""
        with (
            start_chromium() as browser,
            Relay(port, 0.15) as relay,
            open_idle_page(browser, relay.url, renderer="browser") as page,
        ):
            page.evaluate(RECORD_URL_LATENCIES)
            for index in range(20):
                start_handle_drag(page, "mean-1", 40 * (-1) ** index, 0)
                page.mouse.up()
                page.wait_for_timeout(1000)
            return page.evaluate("latencies")

    async def measure_rows(port, files_by_page):
        visitors = create_visitors(port, [""], VISITOR_COUNT)
        await load_pages(visitors, files_by_page)
        rows = []
        for name, start_releases in {
            "Drawn by the browser": lambda: asyncio.to_thread(release_in_browser, port),
            "Drawn by the server": lambda: asyncio.gather(
                *map(release_periodically, range(VISITOR_COUNT), visitors, strict=True)
            ),
        }.items():
            releases = asyncio.ensure_future(start_releases())
            await asyncio.sleep(RELEASE_INTERVAL_SECONDS * RELEASE_COUNT * 0.75)
            load_seconds = await Visitor(port).load_page(files_by_page[""])
            latencies = await asyncio.wait_for(releases, TIMEOUT_SECONDS)
            rows.append((name, f"{np.percentile(latencies, 95):.2f}", f"{load_seconds:.2f}"))
        await close_visitors(visitors)
        return rows

    with AppServer() as server:
        yield from asyncio.run(measure_rows(server.port, record_file_paths(server, [""])))


def benchmark_neighbor():
    yield "One visitor's drag, drawn by the server", "Redraws a second"

    async def measure_rates(port):
        fast, slow = Visitor(port, "", "view=0,0,12"), Visitor(port, "", SLOWEST_URL_QUERY)
        solo_rate = await fast.measure_drag_rate(6, create_drag_action)
        concurrent_rates = await asyncio.gather(
            fast.measure_drag_rate(6, create_drag_action),
            slow.measure_drag_rate(6, lambda index: SetSampleSize(13 + index % 2)),
        )
        return solo_rate, *concurrent_rates

    names = "Alone", "Beside the heaviest slider", "That slider itself"
    with AppServer() as server:
        for name, rate in zip(names, asyncio.run(measure_rates(server.port)), strict=True):
            yield name, f"{rate:.0f}"


def benchmark_soak():
    """Each minute has new visitors, so memory is level only if closed sessions are freed."""
    yield "Moment", "Server's memory (MB)"

    async def drag_for_one_minute(port):
        visitors = create_visitors(port, ["", "penguins"], 40)
        await asyncio.gather(*(visitor.load_page([]) for visitor in visitors))
        deadline = time.perf_counter() + 60
        while time.perf_counter() < deadline:
            await measure_drag_rates([visitor for visitor in visitors if not visitor.page_path], 5)
        await close_visitors(visitors)

    with AppServer() as server:
        record_file_paths(server, ["", "penguins"])
        monitor = MemoryMonitor(server)
        yield "At the start", round(monitor.measure_bytes() / 1e6)
        for minute in range(1, SOAK_MINUTES + 1):
            asyncio.run(drag_for_one_minute(server.port))
            yield f"After minute {minute}", round(monitor.measure_bytes() / 1e6)
