"""Times each playground control, from its input event to the frame that shows the result."""

import numpy as np

from benchmarks.browser import BOUNDARY_SELECTOR, measure_latency, open_idle_page, start_chromium
from tests.support.browser_page import get_button, get_field
from tests.support.relay import Relay
from tests.support.server import AppServer

PLOT_SELECTOR, SIDE_PANEL_SELECTOR = "[data-slot=plot]", "[data-testid=companion]"
ROUND_TRIP_SECONDS = 0.3


def list_inputs(page):
    """Return each input's name, a selector of what it changes, and a function that sends it."""

    def click_button(name):
        return get_button(page, name).click

    def press_key(name):
        return lambda: page.get_by_test_id("plane").press(name)

    def enter_text(name, text):
        return lambda: (get_field(page, name).fill(text), page.keyboard.press("Enter"))

    def step_slider(name):
        return lambda: page.get_by_role("slider", name=name).first.press("ArrowLeft")

    return [
        ("A preset", BOUNDARY_SELECTOR, click_button("Ellipse")),
        ("A typed mean", BOUNDARY_SELECTOR, enter_text("m1-x", "-2")),
        ("A typed covariance", BOUNDARY_SELECTOR, enter_text("s1-xy", "0.4")),
        ("The prior", BOUNDARY_SELECTOR, step_slider("Prior")),
        ("Zoom", BOUNDARY_SELECTOR, click_button("Zoom in")),
        ("Pin", PLOT_SELECTOR, press_key("p")),
        ("Probe", PLOT_SELECTOR, press_key("b")),
        ("Posterior", PLOT_SELECTOR, click_button("Posterior")),
        ("Errors", SIDE_PANEL_SELECTOR, click_button("Errors")),
        ("A threshold", SIDE_PANEL_SELECTOR, step_slider("threshold")),
        ("Unequal costs", SIDE_PANEL_SELECTOR, click_button("Unequal costs")),
        ("Reject option", SIDE_PANEL_SELECTOR, click_button("Reject option")),
        ("A preset, in Errors", BOUNDARY_SELECTOR, click_button("Hyperbola")),
        ("Samples", SIDE_PANEL_SELECTOR, click_button("Samples")),
        ("Many draws", PLOT_SELECTOR, click_button("Many draws")),
        ("Add a class", PLOT_SELECTOR, click_button("Add a class")),
        (
            "The whole learning curve",
            ".be-learning-curve .be-chart",
            click_button("Learning curve"),
        ),
    ]


def benchmark_controls():
    yield "Control, 300 ms away", "Drawn by the browser (ms)", "Drawn by the server (ms)"
    times = {}
    with start_chromium() as browser:
        for _ in range(3):
            with AppServer() as server, Relay(server.port, ROUND_TRIP_SECONDS) as relay:
                for renderer in ("browser", "server"):
                    with open_idle_page(browser, relay.url, renderer=renderer) as page:
                        for name, selector, send_input in list_inputs(page):
                            times_by_renderer = times.setdefault(
                                name, {"browser": [], "server": []}
                            )
                            times_by_renderer[renderer].append(
                                measure_latency(page, selector, send_input)
                            )
    for name, times_by_renderer in times.items():
        yield name, *(f"{np.median(runs):.0f}" for runs in times_by_renderer.values())
