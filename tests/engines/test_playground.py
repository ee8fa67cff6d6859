"""Each test runs once with the server rendering, and once with the browser's worker."""

from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import Keys

from bayes_core import bayes_error
from bayes_ui.playground.url_keys import parse_url_query
from tests.engines.window import select_test_id

PAGE_PATH = "/"
LABEL = select_test_id("case-label")


def assert_label_and_error(window, case):
    window.expect_text(LABEL, case)
    error = bayes_error(parse_url_query(window.read_query())[0].model)
    window.expect_text(select_test_id("bayes-error"), f"{100 * error:.2f}")


def get_relative_position(handle, plane):
    return np.array([handle.rect[axis] - plane.rect[axis] for axis in "xy"])


def parse_numbers(text):
    return [float(part) for part in text.split(",")]


@pytest.fixture
def page(module_page):
    module_page.click_control("Shape")
    module_page.click_control("Shifted")
    module_page.expect_text(LABEL, "Shifted")
    module_page.run_and_wait(lambda: module_page.click_control("Linear"))
    return module_page


def test_every_tab_renders(page):
    page.click_control("Errors")
    page.find_visible(f"{select_test_id('companion')} svg[role=img]")
    page.run_and_wait(lambda: page.click_control("Unequal costs"))
    page.find_visible("[data-field=cost]")
    assert page.find_oversized_svgs() == []
    page.run_and_wait(lambda: page.click_control("Unequal costs"))

    page.click_control("Samples")
    page.expect_text(select_test_id("companion"), "Training error")
    assert page.find_oversized_svgs() == []

    page.click_control("Shape")
    page.expect_text(select_test_id("details"), "Why this shape")
    page.find_visible(f"{select_test_id('surface')}[data-drawn] canvas")
    assert page.find_oversized_svgs() == []


def test_mean_drag(page):
    handle = page.find_visible("[data-handle=mean-1]")
    plane = page.find_visible(select_test_id("plane"))
    before = get_relative_position(handle, plane)
    x, y = parse_numbers(page.run_and_wait(lambda: page.drag_element(handle, (-60, 80)))["m1"])
    assert x < -1.5
    assert y < 1
    offset = get_relative_position(handle, plane) - before
    assert offset == pytest.approx((-60, 80), abs=6)  # it snaps to round numbers
    assert_label_and_error(page, "Linear")


def test_pan_selects_no_text(page):
    plane = page.find_visible(select_test_id("plane"))
    # From a corner, over the axis's labels and the controls under them.
    view = page.read_query()["view"]
    assert (
        page.run_and_wait(lambda: page.drag_element(plane, (-80, 200), start=(-120, 140)))["view"]
        != view
    )
    assert page.driver.execute_script("return String(getSelection())") == ""


def test_typed_numbers(page):
    page.run_and_wait(lambda: page.click_control("Ellipse"))
    page.replace_text(page.find_visible("[data-field=m1-x]"), "-2.5", Keys.TAB, "1.5", Keys.ENTER)
    page.wait_until(lambda: page.read_query().get("m1") == "-2.5,1.5")
    assert_label_and_error(page, "Ellipse")


def test_prior_slider(page):
    slider = page.find_visible("[aria-label='Prior of class 1, slider' i]")
    quarter = round(slider.rect["width"] / 4)
    prior = float(page.run_and_wait(lambda: page.drag_element(slider, (quarter, 0)))["p1"])
    assert prior == pytest.approx(0.75, abs=0.05)
    assert_label_and_error(page, "Shifted")


def test_share_dialog(page):
    page.run_and_wait(lambda: page.click_control("Hyperbola"))
    page.click_control("Share")
    assert (
        page.find_visible(select_test_id("share-link")).get_property("value")
        == page.driver.current_url
    )
    page.wait_until(lambda: page.find_visible("dialog img").get_property("naturalWidth"))
    page.click_control("Close")


def test_svg_and_png_downloads(page):
    def download_plot(format_name):
        page.click_control("Download the plane")
        page.click_control(format_name)

    svg = ElementTree.fromstring(page.download_file(lambda: download_plot("SVG"), ".svg"))
    assert svg.find(".//*[@data-layer='boundary']") is not None
    image = Image.open(BytesIO(page.download_file(lambda: download_plot("PNG"), ".png")))
    assert image.width > 1000
    assert len(image.getcolors(1 << 24)) > 100  # an engine that cannot rasterize it gives a blank
