"""Dragging a sample point by mouse, keyboard and touch, and clicking a model's row."""

import pytest
from playwright.sync_api import expect

from bayes_ui.playground.training_sample import TrainingSample
from tests.support.browser_page import block_streamlit, send_swipe, start_drag
from tests.support.browser_playground import (
    convert_to_screen,
    press_and_wait,
    read_state,
    run_and_wait,
)
from tests.support.chromium import PHONE_OPTIONS

PATH = "/?tab=samples&view=0,0,12"
POINT_INDEX = 3  # of class 1; no handle or other point is near it


def find_point(page):
    return convert_to_screen(page, TrainingSample(read_state(page)).points[0, POINT_INDEX])


def test_point_follows_mouse_and_keyboard(open_page):
    page = open_page(PATH, block_streamlit)
    true_error = page.locator("[data-model=logistic] [data-score=true]")
    assert "logistic" in run_and_wait(page, true_error.click).shown_models
    original_error = true_error.text_content()
    start_drag(page, find_point(page), convert_to_screen(page, (4, -3)))
    expect(true_error).not_to_have_text(original_error)
    (point,) = run_and_wait(page, page.mouse.up).moved_points
    assert point == pytest.approx((0, POINT_INDEX, 4, -3), abs=0.05)

    page.keyboard.press("Space")
    first, second = press_and_wait(page, "ArrowUp").moved_points
    assert (first, second.point_index) == (point, POINT_INDEX + 1)
    assert press_and_wait(page, "Delete").moved_points == (point,)


def test_vertical_touch_drags_point_without_scrolling(open_page):
    page = open_page(PATH, block_streamlit, **PHONE_OPTIONS)
    (x, y), plane_box = find_point(page), page.get_by_test_id("plane").bounding_box()
    run_and_wait(page, lambda: send_swipe(page, (x, y), (0, -6)))
    assert find_point(page) == pytest.approx([x, y - 48], abs=1.5)
    assert page.get_by_test_id("plane").bounding_box() == plane_box
