"""The app in a real browser, against the baseline of sliders and `st.plotly_chart`."""

from contextlib import contextmanager

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.drag_timing import DEBUGGING_FLAG
from tests.support.browser_page import disable_worker, start_worker
from tests.support.chromium import LAPTOP_VIEWPORT, launch_chromium
from tests.support.server import AppServer

BASELINE_SCRIPT = "benchmarks/baseline_app.py"
PHONE_VIEWPORT = {"width": 390, "height": 700}
CONTOUR_SELECTOR, BOUNDARY_SELECTOR = ".contourlevel path", ".be-plot-area [data-layer=boundary]"
# Times from the last input event to the animation frame in which `selector`'s markup has changed.
START_LATENCY_TIMER = """selector => {
  const readMarkup = () => [...document.querySelectorAll(selector)].map((e) => e.outerHTML).join();
  const before = readMarkup();
  let start;
  for (const type of ["pointerup", "keydown", "change"])
    addEventListener(type, (event) => (start = event.timeStamp), true);
  window.latency = new Promise((resolve) => (function poll() {
    const now = readMarkup();
    if (now && now !== before) resolve(performance.now() - start);
    else requestAnimationFrame(poll);
  })());
}"""


@contextmanager
def start_chromium():
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright, DEBUGGING_FLAG)
        yield browser
        browser.close()


@contextmanager
def open_idle_page(
    browser,
    url,
    ready_selector=".be-mount > [data-query]",
    renderer="server",
    viewport=LAPTOP_VIEWPORT,
):
    """Yield a fully loaded page. `renderer` is "server" or "browser"."""
    with browser.new_context(viewport=viewport) as context:
        page = context.new_page()
        if renderer == "server":
            disable_worker(page)
        page.goto(url)
        page.locator(ready_selector).first.wait_for(state="attached")
        if renderer == "browser":
            start_worker(page)
        page.wait_for_timeout(3000)  # for the 3-D view
        yield page


def measure_latency(page, selector, send_input):
    page.evaluate(START_LATENCY_TIMER, selector)
    send_input()
    timeout = "new Promise((_, reject) => setTimeout(reject, 30_000))"
    latency_ms = page.evaluate(f"Promise.race([latency, {timeout}])")
    page.wait_for_timeout(900)
    return latency_ms


def measure_baseline_latency(browser):
    """Return the median milliseconds from releasing a slider to the redrawn boundary."""
    with (
        AppServer(script=BASELINE_SCRIPT) as server,
        open_idle_page(browser, server.url, CONTOUR_SELECTOR) as page,
    ):
        box = page.get_by_test_id("stSlider").nth(1).bounding_box()

        def measure_click(fraction):
            point = box["x"] + fraction * box["width"], box["y"] + box["height"] * 0.7
            return measure_latency(page, CONTOUR_SELECTOR, lambda: page.mouse.click(*point))

        return float(np.median([measure_click(fraction) for fraction in np.linspace(0.1, 0.35, 9)]))
