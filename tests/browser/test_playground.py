import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser_page import (
    block_streamlit,
    download_figure,
    get_button,
    get_center,
    get_field,
    get_handle,
    send_swipe,
    start_drag,
    wait_for_streamlit,
)
from tests.support.browser_playground import (
    assert_plot_matches_core,
    click_and_wait,
    convert_to_screen,
    drag_and_wait,
    enter_and_wait,
    parse_url_state,
    press_and_wait,
    read_state,
    run_and_wait,
    start_drag_to_point,
)
from tests.support.chromium import PHONE_OPTIONS
from tests.support.polling import wait_until
from tests.support.server import AppServer

CAMERA_EYE = (
    "document.querySelector('[data-testid=surface] > div')._fullLayout.scene._scene.getCamera().eye"
)
GET_HINT_TEXT = "handle => getComputedStyle(handle, '::after').content"


def test_cold_deep_link_and_presets_request_no_other_host(open_page):
    urls = []
    with AppServer() as server:
        page = open_page(
            f"{server.url}/penguins",
            lambda page: page.on("request", lambda request: urls.append(request.url)),
            webgl=True,
        )
        expect(page.get_by_test_id("posterior")).to_contain_text("99.55")
        page.get_by_role("link", name="Playground", exact=True).click()
        expect(page.get_by_test_id("case-label")).to_be_visible()
        for name in ("Hyperbola", "Ellipse", "Rotated", "Shifted", "Linear"):
            click_and_wait(page, name)
            expect(page.get_by_test_id("case-label").locator("strong")).to_have_text(name)
            assert_plot_matches_core(page)
        expect(page.get_by_test_id("surface")).to_have_attribute("data-drawn", re.compile("."))
        assert "Traceback" not in server.read_log()
    assert all(url.removeprefix("blob:").startswith((server.url, "data:")) for url in urls)


def test_handles_and_fields_match_core(open_page):
    page = open_page()
    expect(page.get_by_test_id("surface")).to_contain_text("needs WebGL")
    assert get_handle(page, "mean-1").evaluate(GET_HINT_TEXT) == '"Drag me"'
    assert drag_and_wait(page, "mean-1", (-2.03, 1.47)).classes.means[0] == (-2, 1.5)
    assert get_handle(page, "mean-1").evaluate(GET_HINT_TEXT) == "none"
    assert drag_and_wait(page, "mean-2", (2.25, -1)).classes.means[1] == pytest.approx(
        (2.25, -1), abs=0.03
    )
    expect(get_field(page, "m1-x")).to_have_value("-2")
    assert_plot_matches_core(page)
    assert drag_and_wait(page, "axis-1a", (1, 1.5)).classes.covs[0] == (2.25, 0, 1)
    assert read_state(page).boundary.case == "parabola"
    assert_plot_matches_core(page)
    assert drag_and_wait(page, "axis-2b", (1.5, -1.75)).classes.covs[1][1] < -0.2
    assert_plot_matches_core(page)

    assert enter_and_wait(page, "m1-y", "3").classes.means[0] == (-2, 3)
    assert get_center(get_handle(page, "mean-1")) == pytest.approx(
        convert_to_screen(page, (-2, 3)), abs=1
    )

    box = page.get_by_role("slider", name="Prior of class 1").bounding_box()
    for fraction, prior in ((0.2, pytest.approx(0.2, abs=0.025)), (0.515, 0.5)):
        point = box["x"] + fraction * box["width"], box["y"] + box["height"] / 2
        assert (
            run_and_wait(page, lambda point=point: page.mouse.click(*point)).classes.weights[0]
            == prior
        )
        assert_plot_matches_core(page)

    page.locator("summary", has_text="Tools").click()
    click_and_wait(page, "Probe")
    probed = drag_and_wait(page, "probe", (0, 0))
    expect(page.get_by_test_id("probe")).to_contain_text(
        f"{100 * probed.model.posterior([[0, 0]])[0, 0]:.2f}"
    )


def test_drag_renders_preview_and_defers_url_until_release(open_page):
    page = open_page("/?cov=shared")
    start, initial_url = read_state(page), page.url
    start_drag_to_point(page, "axis-1a", (2, 3), step_count=1)
    expect(page.get_by_test_id("case-label")).to_contain_text("Rotated")
    assert_plot_matches_core(page)
    assert (page.url, read_state(page).center_and_width) == (initial_url, start.center_and_width)
    expect(page.get_by_test_id("details")).to_have_css("opacity", "0.4")
    page.mouse.up()
    expect(page.get_by_test_id("details")).to_have_css("opacity", "1")


def test_keyboard_and_touch_move_coincident_means(open_page):
    page = open_page("/?m1=0,0&m2=0,0&s2=2,0,2", has_touch=True)
    moved = run_and_wait(page, lambda: get_handle(page, "mean-2").press("ArrowRight"))
    assert moved.classes.means[1] == (0.25, 0)
    swiped = run_and_wait(
        page, lambda: send_swipe(page, get_center(get_handle(page, "mean-1")), (0, 9))
    )
    assert swiped.classes.means[0][1] < -1
    assert press_and_wait(page, "5").boundary.case == "hyperbola"
    page.get_by_role("slider").press("4")  # a digit on a slider loads no preset
    typed = enter_and_wait(page, "m1-x", "4").classes
    assert (typed.means[0], typed.covs[0]) == ((4, 2), (0.1, 0, 0.75))


def test_invalid_field_keeps_text_and_error_until_preset(open_page):
    page = open_page()
    get_field(page, "s1-xy").fill("3")
    page.keyboard.press("Tab")
    expect(page.get_by_text("not a covariance matrix")).to_be_visible()
    expect(get_field(page, "s1-yy")).to_be_focused()
    expect(get_field(page, "s1-xy")).to_have_value("3")
    click_and_wait(page, "Ellipse")
    expect(get_field(page, "s1-xy")).to_have_value("0")
    expect(page.locator("[aria-invalid]")).to_have_count(0)


def test_state_survives_back_reload_and_page_switch(open_page):
    page = open_page("/?m1=oops&m2=2,0")
    expect(page.get_by_text("m1=oops was ignored")).to_be_visible()
    first = drag_and_wait(page, "mean-1", (-3, 1))
    assert first.classes.means[1] == (2, 0)
    second = click_and_wait(page, "Zoom in")
    assert second.center_and_width[2] < first.center_and_width[2]
    get_button(page, "Share").click()  # adds no history entry
    get_button(page, "Close").click()
    assert run_and_wait(page, page.go_back) == first
    expect(get_field(page, "m1-x")).to_have_value("-3")
    assert run_and_wait(page, page.go_forward) == second
    page.reload()
    assert read_state(page) == second
    page.get_by_role("link", name="Penguins").click()
    expect(page.get_by_test_id("posterior")).to_be_visible()
    page.get_by_role("link", name="Playground", exact=True).click()
    page.wait_for_url(re.compile("m1="))
    expect(page.get_by_test_id("case-label")).to_be_visible()
    assert read_state(page) == parse_url_state(page.url) == second


def test_camera_is_kept_shared_downloaded_and_reset(open_page):
    page = open_page(webgl=True)
    surface = page.get_by_test_id("surface")

    def redraw_and_read_eye(send_input):
        before = surface.get_attribute("data-drawn")
        send_input()
        expect(surface).not_to_have_attribute("data-drawn", before)
        return page.evaluate(CAMERA_EYE)

    expect(surface).to_have_attribute("data-drawn", re.compile("."))
    default_eye, (x, y) = page.evaluate(CAMERA_EYE), get_center(surface)
    start_drag(page, (x, y), (x + 70, y + 20))
    page.mouse.up()
    rotated_eye = redraw_and_read_eye(lambda: click_and_wait(page, "Ellipse"))
    assert rotated_eye != pytest.approx(default_eye, abs=0.1)
    click_and_wait(page, "Errors")
    drag_and_wait(page, "mean-1", (-3, 3))
    assert redraw_and_read_eye(lambda: click_and_wait(page, "Shape")) == pytest.approx(
        rotated_eye, abs=1e-3
    )
    with Image.open(download_figure(page, "the 3-D view", "PNG")) as image:
        red, _, blue = np.array(image.convert("RGB"), int)[: image.height * 3 // 4].T
        assert min((blue > red + 30).mean(), (red > blue + 30).mean()) > 0.01

    shared = click_and_wait(page, "Share")
    page.wait_for_function("document.querySelector('dialog img').naturalWidth")
    expect(page.get_by_text("works on this computer only")).to_be_visible()
    shared_page = open_page(page.get_by_test_id("share-link").input_value(), webgl=True)
    assert read_state(shared_page) == shared
    expect(shared_page.get_by_test_id("surface")).to_have_attribute("data-drawn", re.compile("."))
    assert shared_page.evaluate(CAMERA_EYE) == pytest.approx(rotated_eye, abs=0.01)
    assert click_and_wait(shared_page, "Reset view").camera_eye is None
    assert shared_page.evaluate(CAMERA_EYE) == pytest.approx(default_eye, abs=0.01)


def test_first_surface_draw_waits_for_end_of_drag(open_page):
    routes = []

    def set_up(page):
        block_streamlit(page)
        page.route("**/plotly.js", lambda route: routes.append(route))

    page = open_page(set_up=set_up, webgl=True, wait_until="commit")
    start_drag_to_point(page, "mean-1", (-2, 2))
    wait_until(lambda: page.wait_for_timeout(10) or routes)
    routes[0].fulfill(content_type="text/javascript", body="Plotly = { react() {} }")
    page.mouse.move(*convert_to_screen(page, (-3, 3)))
    expect(get_field(page, "m1-x")).to_have_value("-3")
    assert page.get_by_test_id("surface").get_attribute("data-drawn") is None
    page.mouse.up()
    expect(page.get_by_test_id("surface")).to_have_attribute("data-drawn", re.compile("."))
    assert len(routes) == 1


def test_phone_surface_loads_when_visible_and_rotates_only_on_horizontal_swipe(open_page):
    urls = []
    page = open_page(
        set_up=lambda page: page.on("request", lambda request: urls.append(request.url)),
        webgl=True,
        **PHONE_OPTIONS | {"viewport": {"width": 360, "height": 600}},
    )
    surface = page.get_by_test_id("surface")
    wait_for_streamlit(page)
    expect(page.get_by_test_id("details")).to_contain_text("Why this shape")
    expect(surface).not_to_be_in_viewport(ratio=0.15)
    assert not [url for url in urls if "plotly" in url]
    surface.scroll_into_view_if_needed()
    expect(surface).to_have_attribute("data-drawn", re.compile("."))
    default_eye = page.evaluate(CAMERA_EYE)
    send_swipe(page, get_center(surface), (-10, 0))
    page.wait_for_function(f"Math.abs({CAMERA_EYE}.x - {default_eye['x']}) > 0.3")
    top = surface.bounding_box()["y"]
    send_swipe(page, get_center(surface), (0, -12))
    page.wait_for_function(
        "([surface, top]) => surface.getBoundingClientRect().y < top - 30",
        arg=[surface.element_handle(), top],
    )
    assert page.evaluate(CAMERA_EYE)["z"] == pytest.approx(default_eye["z"])


def test_pin_ask_present_and_downloads(open_page):
    page = open_page()
    plane = page.get_by_test_id("plane")
    press_and_wait(page, "p")
    line = plane.locator("[data-layer=boundary]").get_attribute("d")
    press_and_wait(page, "a")
    press_and_wait(page, "4")
    expect(plane.locator("[data-layer=pinned]")).to_have_attribute("d", line)
    expect(plane.locator("[data-layer=boundary], [data-layer^=region]")).to_have_count(0)
    for name in ("bayes-error", "details"):
        expect(page.get_by_test_id(name)).to_be_empty()
    expect(page.get_by_test_id("surface")).to_be_hidden()
    expect(get_button(page, "Ellipse")).to_have_attribute("aria-pressed", "false")
    click_and_wait(page, "Reveal")
    assert_plot_matches_core(page)

    with Image.open(download_figure(page, "the plane", "PNG")) as image:
        assert image.width >= 1500
        assert image.convert("RGBA").getpixel((2, 2)) == (255, 255, 255, 255)
    file = download_figure(page, "the plane", "SVG with a caption")
    text = "".join(ElementTree.parse(file).getroot().itertext())
    assert all(
        expected in text for expected in ("Ellipse", "Pinned", "Midpoint", "3.32", "[0.3 0; 0 0.4]")
    )

    wait_for_streamlit(page)
    width = plane.bounding_box()["width"]
    click_and_wait(page, "Present")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    assert plane.bounding_box()["width"] > 1.1 * width
    press_and_wait(page, "Escape")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()


def test_off_screen_boundary_notice_and_pan(open_page):
    page = open_page("/?m1=0,0&m2=0.1,0&p1=0.9")
    expect(page.get_by_text("The boundary is out of view")).to_be_visible()
    before = click_and_wait(page, "Show it")
    assert_plot_matches_core(page)

    def pan_viewport():
        start_drag(page, *convert_to_screen(page, [(10, 5), (13, 5)]), step_count=1)
        page.mouse.up()

    assert run_and_wait(page, pan_viewport).center_and_width[0] == pytest.approx(
        before.center_and_width[0] - 3, abs=0.1
    )


def test_add_drag_type_focus_and_remove_classes(open_page):
    page = open_page()
    click_and_wait(page, "Add a class")
    assert drag_and_wait(page, "mean-3", (-1, -2)).classes.means[2] == (-1, -2)
    assert enter_and_wait(page, "p3", "0.5").model.priors.tolist() == [0.25, 0.25, 0.5]
    assert_plot_matches_core(page)
    border = read_state(page).regions.borders[0, 2][0].mean(axis=0)
    assert run_and_wait(
        page, lambda: page.mouse.click(*convert_to_screen(page, border))
    ).focused_pair == (0, 2)
    expect(page.get_by_test_id("case-label")).to_contain_text("Class 1 and class 3 in focus")
    assert_plot_matches_core(page)
    click_and_wait(page, "Add a class")
    expect(get_button(page, "Add a class")).to_have_count(0)
    expect(get_button(page, "Remove class 4")).to_be_focused()
    assert click_and_wait(page, "Remove class 1").classes.means[:2] == ((1, 0), (-1, -2))
    expect(get_handle(page, "mean-4")).to_have_count(0)


ONLY_HINTS_HIT_TEST_CSS = (
    "[data-handle] { pointer-events: none } ::after { pointer-events: auto !important }"
)
# Whether a corner, an edge's middle or the centre of a handle's icon lies under the hint.
IS_UNDER_HINT = """(handle, hinted) => {
  const { x, y, width, height } = handle.querySelector("svg > *").getBoundingClientRect();
  const under = (a, b) => document.elementsFromPoint(x + a * width, y + b * height);
  return [0, 0.5, 1].some((a) => [0, 0.5, 1].some((b) => under(a, b).includes(hinted)));
}"""


@pytest.mark.parametrize("options", [{}, PHONE_OPTIONS], ids=["laptop", "phone"])
def test_drag_hint_covers_no_handle(open_page, server, options):
    page = open_page(set_up=block_streamlit, **options)
    for url_query in ("s1=1,0,0.1", "s1=0.2,0,0.2", "m1=0,0&m2=0,0.9", "s1=0.5,0.3,0.5"):
        page.goto(f"{server.url}/?{url_query}")
        get_handle(page, "mean-1").scroll_into_view_if_needed()
        page.add_style_tag(content=ONLY_HINTS_HIT_TEST_CSS)
        handles = page.query_selector_all("[data-handle]")
        (hinted_handle,) = (
            handle for handle in handles if handle.evaluate(GET_HINT_TEXT) == '"Drag me"'
        )
        assert not any(
            handle.evaluate(IS_UNDER_HINT, hinted_handle)
            for handle in handles
            if handle != hinted_handle
        ), url_query
