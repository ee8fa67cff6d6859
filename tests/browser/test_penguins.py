import re

import pytest
from playwright.sync_api import expect

from tests.support.browser_page import (
    click_button,
    download_figure,
    get_stage,
    record_request_urls,
    start_handle_drag,
    start_worker,
    wait_for_streamlit,
)
from tests.support.browser_penguins import enter_measurement, get_predicted_class
from tests.support.relay import Relay


def test_example_table_on_discriminant_axes(open_page):
    page = open_page("/penguins?model=shared")
    page.get_by_label("Example table").select_option("Iris")
    expect(page.get_by_test_id("map-errors")).to_have_attribute("data-error-count", "30")
    page.get_by_label("Across").select_option("ld1")
    expect(page.get_by_label("Up", exact=True)).to_have_value("ld2")
    expect(page.get_by_test_id("map-errors")).to_have_attribute("data-error-count", "3")
    expect(page.get_by_text("explains 99.12")).to_be_visible()
    start_handle_drag(page, "bird", 400, 0)
    expect(get_predicted_class(page)).to_contain_text("virginica")
    page.mouse.up()
    expect(page).to_have_url(re.compile("data=iris.*bird=.*petal_width.*map=ld1,ld2"))


def test_lesson_through_every_tab(open_page):
    page = open_page("/penguins")
    posterior, warnings = page.get_by_test_id("posterior"), page.get_by_test_id("cautions")
    expect(posterior).to_contain_text(re.compile(r"0\.33.*99\.55.*0\.12"))
    click_button(page, "Move earlier")
    expect(page.get_by_text("Step 1: Bill length")).to_be_visible()

    enter_measurement(page, "Bill length", "")
    expect(posterior).to_contain_text(re.compile(r"51\.30.*48\.65.*0\.05"))
    expect(warnings).to_contain_text("anywhere on the dashed line")
    start_handle_drag(page, "bird", 170, -20)
    expect(get_predicted_class(page)).to_contain_text("Gentoo")
    page.mouse.up()
    expect(page.get_by_role("textbox", name="Bill length")).not_to_have_value("")
    enter_measurement(page, "Body mass", "900")
    expect(warnings).to_contain_text(re.compile("unlike every species.*By the map alone"))

    click_button(page, "Data")
    expect(page.get_by_label("Fitted means")).to_contain_text("189.95 ± 6.518")
    page.get_by_label("Of", exact=True).select_option("Gentoo")
    expect(page.get_by_label("Fitted covariance")).to_contain_text("252067")
    assert (
        download_figure(page, "the figure “Scatter plot", "PNG with a caption")
        .read_bytes()
        .startswith(b"\x89PNG")
    )
    click_button(page, "Why “naive”")
    page.get_by_role("slider", name="P(hot drink | cloudy)").fill("0.2")
    expect(page.get_by_text("the assumption does no harm")).to_be_visible()
    click_button(page, "Compare")
    click_button(page, "QDA")
    expect(page).to_have_url(re.compile("model=full.*tab=compare&days=0.7,0.2,0.2&of=gentoo"))
    page.reload()
    expect(page.get_by_text("Misclassified birds: 4")).to_be_visible()
    click_button(page, "Present")
    expect(page.get_by_label("Example table")).to_be_hidden()
    click_button(page, "Share")
    expect(page.get_by_test_id("share-link")).to_have_value(page.url)


def test_history_navigation_between_pages(open_page):
    page = open_page("/penguins")
    click_button(page, "QDA")
    page.get_by_label("Pair").select_option("All three species")
    page.get_by_role("link", name="Open all three").click()
    expect(page.get_by_test_id("plane")).to_contain_text("Flipper length, standardised")
    expect(page.locator("[data-handle^=mean]")).to_have_count(3)
    playground_url = page.url
    page.get_by_role("link", name="Penguins").click()
    expect(page.get_by_role("button", name="QDA")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    expect(page.get_by_test_id("plane")).to_contain_text("Flipper length, standardised")
    assert page.url == playground_url
    expect(page.locator(".be-notice")).to_have_count(0)
    page.go_back()
    expect(page.get_by_role("link", name="Open all three")).to_be_visible()


def test_consecutive_edits_all_apply_with_latency(open_page, server):
    with Relay(server.port, 0.3) as relay:
        page = open_page(f"{relay.url}/penguins")
        expect(get_predicted_class(page)).to_be_visible()
        click_button(page, "LDA")
        page.get_by_role("checkbox", name="Bill depth").click()
        page.get_by_role("checkbox", name="Body mass").click()
        page.get_by_role("textbox", name="Flipper length").fill("220")
        page.keyboard.press("Tab")
        page.keyboard.type("50.5")
        click_button(page, "Empirical")
        url_query = "features=bill_length,flipper_length&model=shared&priors=empirical"
        expect(page).to_have_url(
            f"{relay.url}/penguins?{url_query}&bird=flipper_length:220,bill_length:50.5"
        )
        expect(get_predicted_class(page)).to_contain_text("Gentoo")
        plot_markup = page.get_by_test_id("plane").inner_html()
        direct_page = open_page(page.url.replace(relay.url, server.url))
        expect(get_predicted_class(direct_page)).to_be_visible()
        boundary = direct_page.locator("[data-layer=boundary]").get_attribute("d")
        assert boundary in plot_markup


def test_worker_renders_observation_offline(open_page, server, runtime):
    with Relay(server.port, 0.1) as relay:
        page = open_page(f"{relay.url}/penguins?model=full")
        start_worker(page)
        wait_for_streamlit(page)
        urls = record_request_urls(page)
        page.context.set_offline(True)
        start_handle_drag(page, "bird", 190, 0)
        expect(get_predicted_class(page)).to_contain_text("Gentoo")
        page.mouse.up()
        enter_measurement(page, "Bill depth", "15")
        expect(page.get_by_text("Step 3: Bill depth (mm) = 15")).to_be_visible()
        assert (
            b"Gentoo: mean" in download_figure(page, "the map", "SVG with a caption").read_bytes()
        )
        assert b"Bill depth" in download_figure(page, "the chart of step 3", "SVG").read_bytes()
        assert not [url for url in urls if "stage/" in url]

        click_button(page, "Naive Bayes")
        enter_measurement(page, "Body mass", "5000")
        expect(page.get_by_text("Waiting for the server")).to_be_visible()
        page.context.set_offline(False)
        expect(page).to_have_url(re.compile(r"\?bird=.*bill_depth:15,body_mass:5000$"))
        click_button(page, "Why “naive”")
        expect(page.get_by_label("Three answers")).to_contain_text("0.224")
        urls.clear()
        page.get_by_role("slider", name="P(sunny)").fill("0.5")
        expect(page.get_by_label("Three answers")).to_contain_text("0.5 × 0.4")
        assert not [url for url in urls if "stage/" in url]


@pytest.mark.parametrize("url_query", ["", "present=1", "tab=data", "tab=naive", "tab=compare"])
def test_phone_layout_shows_posterior_and_map_without_overflow(open_page, url_query):
    page = open_page(f"/penguins?{url_query}", viewport={"width": 360, "height": 640})
    wait_for_streamlit(page)
    stage = get_stage(page)
    assert stage.evaluate("stage => stage.scrollWidth <= stage.clientWidth")
    if "tab" not in url_query:
        expect(page.get_by_test_id("posterior")).to_be_in_viewport(ratio=1)
        expect(page.get_by_test_id("plane")).to_be_in_viewport(ratio=1)
