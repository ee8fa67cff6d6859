"""Measures the redraw rate and the lag of a drag in a real browser."""

import json
import re
import time

import numpy as np
from websockets.sync.client import connect

from tests.support.browser_page import get_center, get_handle
from tests.support.server import find_free_port

MOVES_PER_SECOND = 60  # a page gets at most one move per animation frame
DEBUGGING_PORT = find_free_port()
DEBUGGING_FLAG = f"--remote-debugging-port={DEBUGGING_PORT}"

# Records each pointer move, and each animation frame that shows a new state.
RECORD_DRAG = """() => {
  const stage = document.querySelector("[data-testid=stage]");
  const recording = (window.recording = { moves: [], renders: [] });
  const recordMove = ({ buttons, timeStamp, clientX }) =>
    buttons && recording.moves.push([timeStamp, clientX]);
  addEventListener("pointermove", recordMove, true);
  let lastQuery = stage.dataset.query;
  (function poll() {
    const { query } = stage.dataset;
    if (query !== lastQuery) recording.renders.push([performance.now(), (lastQuery = query)]);
    if (window.recording === recording) requestAnimationFrame(poll);
  })();
}"""


def get_devtools_url(page):
    target = page.context.new_cdp_session(page).send("Target.getTargetInfo")["targetInfo"]
    return f"ws://127.0.0.1:{DEBUGGING_PORT}/devtools/page/{target['targetId']}"


def send_mouse_moves(devtools_url, points):
    """Send moves at a fixed rate. Playwright's mouse would wait for the page to handle each."""
    with connect(devtools_url, max_queue=None, proxy=None) as devtools:
        start = time.perf_counter()
        for index, (x, y) in enumerate(points):
            time.sleep(max(0, start + index / MOVES_PER_SECOND - time.perf_counter()))
            event = {"type": "mouseMoved", "x": x, "y": y, "button": "left", "buttons": 1}
            devtools.send(
                json.dumps({"id": index, "method": "Input.dispatchMouseEvent", "params": event})
            )


def measure_drag(page, handle_name, pattern, distance=150, seconds=6):
    """Return redraws per second and the median lag in ms. `pattern` captures x in a URL query."""
    x, y = get_center(get_handle(page, handle_name))
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate(RECORD_DRAG)
    phase = np.arange(round(seconds * MOVES_PER_SECOND)) / MOVES_PER_SECOND / 0.8
    points = [(x + distance * t, y + distance * t / 3) for t in 1 - abs(phase % 2 - 1)]
    send_mouse_moves(get_devtools_url(page), points)
    page.wait_for_timeout(300)
    recording = page.evaluate("[window.recording, window.recording = null][0]")
    page.mouse.up()
    move_times, pointer_xs = np.array(recording["moves"]).T
    render_times, values = np.array(
        [
            (render_time, float(re.search(pattern, query)[1]))
            for render_time, query in recording["renders"]
        ]
    ).T
    # A render's lag is the time since the latest move to the position that it shows.
    rendered_xs = np.interp(
        values, [values.min(), values.max()], [pointer_xs.min(), pointer_xs.max()]
    )
    lags = [
        render_time - move_times[matches].max()
        for render_time, rendered_x in zip(render_times, rendered_xs, strict=True)
        if (
            matches := (move_times < render_time)
            & (move_times > render_time - 700)
            & (abs(pointer_xs - rendered_x) <= 1.6)
        ).any()
    ]
    return 1000 * (render_times <= move_times[-1]).sum() / np.ptp(move_times), float(
        np.median(lags)
    )
