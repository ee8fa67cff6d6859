"""The first paint: its layout, and the input that it takes before it moves into Streamlit."""

import shutil

import pytest
from playwright.sync_api import expect
from streamlit import file_util

from tests.support.browser_page import (
    STREAMLIT_SCRIPT_GLOB,
    click_button,
    disable_worker,
    get_button,
    get_field,
    get_handle,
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
from tests.support.checkout import replace_in_file
from tests.support.chromium import PHONE_OPTIONS
from tests.support.server import AppServer

# Buffers Streamlit's first message, which has the URL's query as it was when Streamlit loaded.
PAUSE_SOCKET = """{
  const { send } = WebSocket.prototype;
  const sends = [];
  WebSocket.prototype.send = function (data) {
    sends.push(send.bind(this, data));
    window.resumeSocket = () => {
      WebSocket.prototype.send = send;
      for (const sendBuffered of sends) sendBuffered();
    };
  };
}"""
MEASURE_LAYOUT = """() => {
  const plotArea = document.querySelector(".be-plot-area");
  const style = getComputedStyle(plotArea);
  const { x, y, width, height } = plotArea.getBoundingClientRect();
  const background = getComputedStyle(document.querySelector(".be-first-paint, .stApp"));
  return { box: [x, y, width, height], colors: [style.color, background.backgroundColor] };
}"""
MOVE_DELAY_MS = 800  # longer than first_paint.js waits before it moves an idle page


def open_with_paused_scripts(open_page, path, url_glob, **options):
    """Return the page, and a function that lets the scripts matching `url_glob` load."""
    routes = []

    def set_up(page):
        disable_worker(page)
        page.route(url_glob, lambda route: routes.append(route))

    page = open_page(path, set_up, wait_until="commit", **options)
    page.locator(".be-first-paint .be-share").wait_for(state="attached")  # the last element

    def resume():
        page.route(url_glob, lambda route: route.continue_())
        for route in routes:
            route.continue_()

    return page, resume


def open_with_paused_socket(open_page, path="/", **options):
    """Return the page, once Streamlit has read its URL, and a function that resumes Streamlit."""
    page = open_page(path, lambda page: page.add_init_script(PAUSE_SOCKET), **options)
    page.wait_for_function("'resumeSocket' in window")
    return page, lambda: page.evaluate("resumeSocket()")


def wait_for_postponed_move(page):
    page.wait_for_selector(".be-mount[data-mounted]", state="attached")
    page.wait_for_timeout(MOVE_DELAY_MS)
    expect(page.locator(".be-first-paint")).to_be_visible()


@pytest.mark.parametrize(
    ("path", "options"),
    [
        pytest.param("/?s2=0.3,0,0.4", {}, id="laptop"),
        pytest.param("/?s2=0.3,0,0.4", PHONE_OPTIONS | {"color_scheme": "dark"}, id="dark phone"),
        pytest.param("/?present=1", {"color_scheme": "dark"}, id="dark present"),
        pytest.param("/?embed=true&embed_options=dark_theme", {}, id="dark embed"),
        pytest.param("/penguins", {"color_scheme": "dark"}, id="dark penguins"),
        pytest.param("/penguins?embed=true", PHONE_OPTIONS, id="penguins embed on phone"),
    ],
)
def test_first_paint_has_position_and_colors_of_live_page(open_page, path, options):
    page, resume = open_with_paused_scripts(open_page, path, "**/*.js", **options)
    expect(page.get_by_test_id("first-paint").locator("[data-layer=boundary]")).to_be_visible()
    expect(page.get_by_test_id("plane")).to_have_count(0)
    page.evaluate("document.fonts.load('1em \"Source Sans Swap\"')")
    first_layout = page.evaluate(MEASURE_LAYOUT)
    resume()
    wait_for_streamlit(page)
    live_layout = page.evaluate(MEASURE_LAYOUT)
    assert first_layout["box"] == pytest.approx(live_layout["box"], abs=1)
    assert first_layout["colors"] == live_layout["colors"]
    expect(page.locator(".be-first-paint")).to_have_count(0)
    expect(page.get_by_test_id("plane")).to_have_count(1)


@pytest.mark.parametrize("paused_part", ["script", "socket"])
def test_actions_history_and_focus_before_move_are_kept(open_page, paused_part):
    path = "/?m2=2,0&view=0,0,12"
    if paused_part == "script":
        page, resume = open_with_paused_scripts(open_page, path, STREAMLIT_SCRIPT_GLOB)
    else:
        page, resume = open_with_paused_socket(open_page, path)
    dragged = drag_and_wait(page, "mean-1", (-3, 3))
    typed = enter_and_wait(page, "m2-y", "-1")
    assert typed.classes.means == ((-3, 3), (2, -1))
    preset = click_and_wait(page, "Ellipse")
    assert run_and_wait(page, lambda: page.evaluate("history.back()")) == typed
    get_field(page, "m1-y").focus()
    url = page.url

    resume()
    wait_for_streamlit(page)
    page.wait_for_selector("[data-test-script-state=notRunning]")
    assert (page.url, read_state(page)) == (url, typed)
    expect(get_field(page, "m1-y")).to_be_focused()
    assert run_and_wait(page, page.go_forward) == preset
    assert run_and_wait(page, page.go_back) == typed
    assert run_and_wait(page, page.go_back) == dragged
    assert enter_and_wait(page, "m1-x", "-4").classes.means == ((-4, 3), (2, 0))
    assert parse_url_state(page.url) == read_state(page)
    assert_plot_matches_core(page)


def test_drag_postpones_move(open_page):
    page, resume = open_with_paused_socket(open_page)
    start_drag_to_point(page, "mean-1", (-2, 2))
    resume()
    wait_for_postponed_move(page)
    page.mouse.move(*convert_to_screen(page, (-3, 3)), steps=3)
    assert run_and_wait(page, page.mouse.up).classes.means[0] == (-3, 3)
    wait_for_streamlit(page)
    expect(get_handle(page, "mean-1")).to_be_focused()
    assert drag_and_wait(page, "mean-2", (2, -2)).classes.means == ((-3, 3), (2, -2))


def test_half_typed_number_and_dialog_postpone_move(open_page):
    page, resume = open_with_paused_socket(open_page)
    get_field(page, "m1-x").fill("-2")
    resume()
    wait_for_postponed_move(page)
    page.keyboard.type(".5")
    assert press_and_wait(page, "Tab").classes.means[0] == (-2.5, 2)
    wait_for_streamlit(page)
    page.keyboard.type("3")  # replaces the text that Tab selected
    assert press_and_wait(page, "Enter").classes.means[0] == (-2.5, 3)

    page.reload()
    page.wait_for_function("'resumeSocket' in window")
    click_button(page, "Share")
    expect(page.get_by_test_id("share-link")).to_be_visible()
    resume()
    wait_for_postponed_move(page)
    click_button(page, "Close")
    wait_for_streamlit(page)
    expect(get_button(page, "Share")).to_be_focused()


def test_move_keeps_scroll_positions(open_page):
    page, resume = open_with_paused_socket(open_page, "/?m3=0,-2&m4=3,3")
    expect(page.get_by_test_id("details")).not_to_be_empty()
    for container in page.locator(".be-first-paint > div").all():
        assert container.evaluate("element => (element.scrollTop = 60, element.scrollTop)") == 60
    elements = page.get_by_test_id("plane"), get_field(page, "m2-x")
    expected = [element.bounding_box()["y"] for element in elements]
    resume()
    wait_for_streamlit(page)
    assert [element.bounding_box()["y"] for element in elements] == pytest.approx(expected, abs=2)


def test_link_and_back_switch_pages_before_streamlit_connects(open_page):
    page, resume = open_with_paused_socket(open_page, "/penguins?model=full")
    page.get_by_role("link", name="Open this pair").click()
    resume()
    expect(page.get_by_test_id("case-label")).to_be_visible()
    assert read_state(page) == parse_url_state(page.url)
    assert read_state(page).class_names[:2] == ("Adelie", "Chinstrap")
    expect(get_field(page, "m1-x")).to_be_visible()
    page.get_by_role("link", name="Penguins").click()
    expect(get_button(page, "QDA")).to_have_attribute("aria-pressed", "true")

    page.reload()
    page.wait_for_function("'resumeSocket' in window")
    page.evaluate("history.back()")
    expect(page.get_by_test_id("plane")).to_contain_text("Flipper length, standardised")


def test_unexpected_index_html_is_served_untouched_and_works(open_page, tmp_path):
    static_directory = shutil.copytree(file_util.get_static_dir(), tmp_path / "static")
    replace_in_file(static_directory / "index.html", "<body>", '<body class="new">')
    # Python imports `sitecustomize` at startup.
    (tmp_path / "sitecustomize.py").write_text(
        "from streamlit import file_util\n"
        f"file_util.get_static_dir = lambda: {str(static_directory)!r}\n"
    )
    with AppServer(variables={"PYTHONPATH": str(tmp_path)}) as server:
        assert server.send_request("/").content == (static_directory / "index.html").read_bytes()
        page = open_page(f"{server.url}/?m2=2,0")
        assert drag_and_wait(page, "mean-1", (-2, 1)).classes.means == ((-2, 1), (2, 0))
        assert enter_and_wait(page, "m2-y", "-1").classes.means[1] == (2, -1)
        assert_plot_matches_core(page)
        assert "Traceback" not in server.read_log()
