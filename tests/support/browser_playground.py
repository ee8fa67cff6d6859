"""Operates the playground through Playwright. Each `*_and_wait` returns the resulting state."""

import re
from urllib.parse import urlsplit

import numpy as np
import pytest

from bayes_core import bayes_error, decision_boundary
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.playground.url_keys import parse_url_query
from bayes_ui.plotting.viewport import WIDTH
from tests.scenes import compute_distance_to_curves
from tests.support.browser_page import (
    get_button,
    get_center,
    get_field,
    get_handle,
    read_url_query,
    start_drag,
)

_HAS_RENDERED_NEW_URL = """previousUrl => {
  const renderedQuery = document.querySelector("[data-testid=stage]").dataset.query;
  const urlQuery = decodeURIComponent(location.search.slice(1));
  return location.href !== previousUrl && urlQuery === renderedQuery;
}"""


def parse_url_state(url):
    return parse_url_query(parse_query(urlsplit(url).query))[0]


def read_state(page):
    """Return the state on screen."""
    return parse_url_state(f"?{read_url_query(page)}")


def run_and_wait(page, send_input):
    """Call `send_input`, and wait until the URL has changed and its state is on screen."""
    read_url_query(page)
    previous_url = page.url
    send_input()
    page.wait_for_function(_HAS_RENDERED_NEW_URL, arg=previous_url)
    return read_state(page)


def click_and_wait(page, button_name):
    return run_and_wait(page, get_button(page, button_name).click)


def press_and_wait(page, key):
    return run_and_wait(page, lambda: page.keyboard.press(key))


def enter_and_wait(page, field_name, text):
    get_field(page, field_name).fill(text)
    return press_and_wait(page, "Enter")


def drag_and_wait(page, handle_name, point):
    def drag_handle():
        start_drag_to_point(page, handle_name, point)
        page.mouse.up()

    return run_and_wait(page, drag_handle)


def start_drag_to_point(page, handle_name, point, step_count=4):
    """Drag a handle to `point`, in data units, without releasing it."""
    end = convert_to_screen(page, point)
    start_drag(page, get_center(get_handle(page, handle_name)), end, step_count)


def convert_to_screen(page, points):
    """Convert one point or several from data units to the window's pixels."""
    viewport, box = read_state(page).viewport, page.get_by_test_id("plane").bounding_box()
    return (viewport.to_pixels(points) * box["width"] / WIDTH + (box["x"], box["y"])).tolist()


def parse_polylines(path_data):
    return [
        np.array([vertex.split(",") for vertex in subpath.split()], float)
        for subpath in path_data.split("M")[1:]
    ]


def assert_plot_matches_core(page):
    """Compare the boundary, the case label and the Bayes error on screen with `bayes_core`'s."""
    state = read_state(page)
    boundary, viewport = decision_boundary(state.pair_model), state.viewport
    path = page.get_by_test_id("plane").locator("[data-layer=boundary]")
    actual = parse_polylines(path.get_attribute("d"))
    expected = [viewport.to_pixels(curve) for curve in boundary.curves(*viewport.get_limits())]
    if not state.is_multiclass:
        assert compute_distance_to_curves(actual, np.vstack(expected)).max() < 0.3
    # The path extends slightly past the plot area.
    assert compute_distance_to_curves(expected, np.vstack(actual)).max() < 10
    label = page.get_by_test_id("case-label").inner_text().lower()
    assert label.rpartition("in focus: ")[2].startswith(boundary.case)
    percent = re.search(r"[\d.]+", page.get_by_test_id("bayes-error").inner_text()).group()
    assert float(percent) == pytest.approx(100 * bayes_error(state.model), abs=0.011)
