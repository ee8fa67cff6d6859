"""Each test runs once with the server rendering, and once with the browser's worker."""

import csv
from io import BytesIO

import pytest
from PIL import Image
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from tests.engines.window import select_test_id
from tests.support.browser_penguins import TEXT_BY_TAB_NAME

PAGE_PATH = "/penguins"
STAGE, POSTERIOR = select_test_id("stage"), select_test_id("posterior")


@pytest.fixture
def page(module_page):
    module_page.click_control("Classify")
    module_page.find_visible(POSTERIOR)
    return module_page


def enter_measurements(page, flipper, bill):
    page.replace_text(
        page.find_visible("[data-slot=measurements] input"), flipper, Keys.TAB, bill, Keys.ENTER
    )


def test_every_tab_renders(page):
    for tab, text in TEXT_BY_TAB_NAME.items():
        page.run_and_wait(lambda tab=tab: page.click_control(tab))
        page.expect_text(STAGE, text)
        assert page.find_oversized_svgs() == []


def test_typed_and_dragged_observation(page):
    enter_measurements(page, "185", "38")
    page.expect_text(f"{POSTERIOR} .be-predicted-class", "Adelie")
    page.run_and_wait(
        lambda: page.drag_element(page.find_visible("[data-handle=bird]"), (260, -120))
    )
    page.expect_text(f"{POSTERIOR} .be-predicted-class", "Gentoo")
    assert page.driver.execute_script("return String(getSelection())") == ""
    enter_measurements(page, "193", "48")
    page.expect_text(POSTERIOR, "99.55")


def test_probability_slider(page):
    page.run_and_wait(lambda: page.click_control("Why “naive”"))
    slider = page.find_visible("[data-slot=independence-example] input[type=range]")
    sunny = float(
        page.run_and_wait(lambda: page.drag_element(slider, (-40, 0)))["days"].split(",")[0]
    )
    assert sunny == pytest.approx(0.5 - 40 / slider.rect["width"], abs=0.04)


def test_share_dialog_and_png_download(page):
    page.click_control("Share")
    assert (
        page.find_visible(select_test_id("share-link")).get_property("value")
        == page.driver.current_url
    )
    page.click_control("Close")
    page.click_control("Download the map")
    image = Image.open(BytesIO(page.download_file(lambda: page.click_control("PNG"), ".png")))
    assert len(image.getcolors(1 << 24)) > 100


def test_playground_link_and_back(page):
    before = page.read_query()
    page.find_visible("Open this pair", By.PARTIAL_LINK_TEXT).click()
    page.expect_text(select_test_id("case-label"), "Adelie is narrower")
    page.driver.back()
    page.find_visible(POSTERIOR)
    assert page.read_query() == before


def test_upload_and_predictions_download(page, tmp_path):
    rows = [f"{i % 7 + 20 * (i % 2)},{i % 5},{('oak', 'elm')[i % 2]}" for i in range(30)]
    (tmp_path / "trees.csv").write_text("\n".join(["girth,age,kind", *rows, "23,2,"]))
    page.click_control("Your own table")
    page.choose_file(tmp_path / "trees.csv")
    page.expect_text(POSTERIOR, "oak")
    content = page.download_file(
        lambda: page.click_control("Download the table with predictions"), ".csv"
    )
    table = list(csv.reader(content.decode("utf-8-sig").splitlines()))
    assert len(table) == 32
    assert "elm" in table[-1]
    page.select_option("Palmer penguins")
    page.expect_text(POSTERIOR, "Adelie")
