"""Drags in a real browser: on loopback and with latency, rendered by the server and the worker."""

import numpy as np

from benchmarks.browser import (
    PHONE_VIEWPORT,
    measure_baseline_latency,
    open_idle_page,
    start_chromium,
)
from benchmarks.drag_timing import measure_drag
from tests.support.chromium import LAPTOP_VIEWPORT
from tests.support.relay import Relay
from tests.support.server import AppServer

MEAN_HANDLE, BIRD_HANDLE = ("mean-1", r"m1=([^,]+)"), ("bird", r"flipper_length:([^,]+)")
POINT_HANDLE = "point-1-1", r"moved=1,1,([^,]+)"
ELLIPSE_PATH = "/?s2=0.3,0,0.4"
FOUR_CLASSES_PATH = (
    "/?m1=-2.5,1.5&m2=1.5,2&m3=-1.5,-2&m4=2.5,-1.5&s1=1,.4,1&s2=.4,0,.3&s3=1.5,-.4,.5&s4=.6,0,1.5"
)
SCENES = {
    "Linear": ("/", MEAN_HANDLE),
    "Hyperbola": ("/?s1=0.1,0,0.75&s2=0.7,0,0.1", MEAN_HANDLE),
    "Ellipse, shaded by posterior": (f"{ELLIPSE_PATH}&posterior=1", MEAN_HANDLE),
    "Errors, with costs": (f"{ELLIPSE_PATH}&tab=errors&costs=1", MEAN_HANDLE),
    "Samples, with many draws": (f"{ELLIPSE_PATH}&tab=samples&many=1", MEAN_HANDLE),
    "Samples, a point": (f"{ELLIPSE_PATH}&tab=samples&moved=1,1,-4,3", POINT_HANDLE),
    "Four classes": (FOUR_CLASSES_PATH, MEAN_HANDLE),
    "The new penguin": ("/penguins?bird=flipper_length:185,bill_length:42", BIRD_HANDLE),
}
ONE_SCENE_PER_PAGE = "Hyperbola", "The new penguin"
# Chromium's CPU throttle does not apply to workers, so this delays each reply in proportion.
THROTTLE_WORKER = """factor => {
  const [post, schedule] = [postMessage.bind(self), setTimeout.bind(self)];
  let start;
  self.setTimeout = (callback) => schedule(() => callback((start = performance.now())));
  self.postMessage = (message) => {
    const end = message.reply ? start + factor * (performance.now() - start) : 0;
    while (performance.now() < end);
    post(message);
  };
}"""


def throttle_cpu(page, factor):
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": factor})
    for worker in page.workers:
        worker.evaluate(THROTTLE_WORKER, factor)


def measure_scene(browser, host, scene, renderer, is_phone=False):
    """Return the median rate and lag of three drags, and the bytes relayed during them."""
    path, handle = SCENES[scene]
    viewport = PHONE_VIEWPORT if is_phone else LAPTOP_VIEWPORT
    with open_idle_page(browser, host.url + path, renderer=renderer, viewport=viewport) as page:
        runs, initial_byte_count = [], getattr(host, "byte_count", 0)
        if is_phone:
            throttle_cpu(page, 4)
        for _ in range(3):
            page.locator(f"[data-handle={handle[0]}]").scroll_into_view_if_needed()
            runs.append(measure_drag(page, *handle, distance=80 if is_phone else 150, seconds=3.2))
            page.wait_for_timeout(1200)
        return *np.median(runs, axis=0), getattr(host, "byte_count", 0) - initial_byte_count


def benchmark_loopback_drags():
    yield "Drag, on loopback", "Redraws a second", "Lag (ms)", "Baseline's lag (ms)", "Ratio"
    with start_chromium() as browser:
        baseline_lag = measure_baseline_latency(browser)
        with AppServer() as server:
            for scene in SCENES:
                rate, lag, _ = measure_scene(browser, server, scene, "server")
                yield (
                    scene,
                    f"{rate:.0f}",
                    f"{lag:.0f}",
                    f"{baseline_lag:.0f}",
                    f"{baseline_lag / lag:.1f}×",
                )


def benchmark_distant_drags():
    yield (
        "Drag",
        "Round trip (ms)",
        "Browser: redraws a second, lag (ms)",
        "Its traffic (bytes)",
        "Server: redraws a second, lag (ms)",
    )
    cases = [(scene, 150, False) for scene in SCENES]
    cases += [(scene, 300, False) for scene in ONE_SCENE_PER_PAGE]
    cases += [(scene, 150, True) for scene in ONE_SCENE_PER_PAGE]
    with start_chromium() as browser, AppServer() as server:
        for scene, round_trip_ms, is_phone in cases:
            with Relay(server.port, round_trip_ms / 1000) as relay:
                browser_result, server_result = (
                    measure_scene(browser, relay, scene, renderer, is_phone)
                    for renderer in ("browser", "server")
                )
            name = f"{scene}, slowed four times" if is_phone else scene
            yield (
                name,
                round_trip_ms,
                "{:.0f}, {:.0f}".format(*browser_result),
                browser_result[2],
                "{:.0f}, {:.0f}".format(*server_result),
            )
