"""Input that must be neither lost nor applied twice."""

from playwright.sync_api import expect

from tests.support.browser_page import (
    get_button,
    get_field,
    read_url_query,
    start_handle_drag,
    wait_for_streamlit,
)
from tests.support.browser_playground import (
    click_and_wait,
    parse_url_state,
    press_and_wait,
    read_state,
    run_and_wait,
)
from tests.support.relay import Relay

# Throws as WebKit does past its limit of 100 writes in 10 s.
LIMIT_HISTORY = """
for (const name of ["pushState", "replaceState"]) {
  const write = history[name].bind(history);
  history[name] = (...parameters) => {
    if (window.isLimited) throw new DOMException("Too many", "SecurityError");
    write(...parameters);
  };
}"""


def test_shortcuts_work_after_slider_use_but_not_after_tab(open_page):
    page = open_page("/")
    slider = page.get_by_role("slider")
    run_and_wait(page, lambda: slider.click(position={"x": 30, "y": 8}))
    assert press_and_wait(page, "4").boundary.case == "ellipse"
    assert press_and_wait(page, "p").pinned_classes

    get_field(page, "p1").focus()
    page.keyboard.press("Tab")
    expect(slider).to_be_focused()
    page.keyboard.press("5")
    assert press_and_wait(page, "ArrowRight").boundary.case == "ellipse"
    assert press_and_wait(page, "a").is_answer_hidden


def test_late_reply_keeps_selection_of_focused_field(open_page):
    page = open_page("/?m1=-1,7")
    wait_for_streamlit(page)
    field = get_field(page, "m1-y")
    field.select_text()
    run_and_wait(page, lambda: get_button(page, "Linear").dispatch_event("click"))
    expect(field).to_have_value("2")
    page.keyboard.type("3")
    expect(field).to_have_value("3")


def test_double_click_acts_once_except_on_zoom(open_page):
    page = open_page("/?m3=0,-2&m4=3,3&ask=1&view=0,0,12")
    page.get_by_role("button", name="Remove class 2").dblclick(delay=120)
    get_button(page, "Reveal").dblclick(delay=120)
    get_button(page, "Zoom out").dblclick()
    page.wait_for_url(lambda url: parse_url_state(url).center_and_width[2] == 27)
    assert (len(parse_url_state(page.url).classes), parse_url_state(page.url).is_answer_hidden) == (
        3,
        False,
    )


def test_ellipse_handles_never_move_mean_on_phone(open_page):
    page = open_page("/", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    for name in "1a", "1b", "2a", "2b":
        preset = press_and_wait(page, "5")  # Hyperbola
        start_handle_drag(page, f"axis-{name}", 15, 15)
        classes = run_and_wait(page, page.mouse.up).classes
        assert classes.means == preset.classes.means
        assert classes.covs != preset.classes.covs


def test_url_is_written_again_after_history_rate_limit(open_page):
    page = open_page("/", lambda page: page.add_init_script(LIMIT_HISTORY))
    read_url_query(page)
    page.evaluate("window.isLimited = true")
    get_button(page, "Ellipse").click()
    expect(page.get_by_test_id("case-label")).to_contain_text("Ellipse")
    assert "s2=0.3" not in page.url
    page.evaluate("window.isLimited = false")
    expected = read_state(page)
    page.wait_for_url(lambda url: parse_url_state(url) == expected)


def test_share_explains_missing_qr_code(open_page):
    page = open_page(
        "/", lambda page: page.route(lambda url: "stage/qr" in url, lambda route: route.abort())
    )
    get_button(page, "Share").click()
    expect(page.get_by_text("could not be reached for the QR code")).to_be_visible()
    expect(page.locator("dialog img")).to_have_count(0)


def test_worker_does_not_restart_after_crash(open_page, server, runtime):
    # A crash fires no event. These listeners come first, and hide a reload's events.
    script = """for (const type of ["pagehide", "visibilitychange"])
      addEventListener(type, (event) => window.isCrash && event.stopImmediatePropagation(), true)"""
    with Relay(server.port, 0.06) as relay:
        page = open_page(relay.url, lambda page: page.add_init_script(script))
        for is_crash in False, True:
            click_and_wait(page, "Ellipse" if is_crash else "Hyperbola")
            page.workers or page.wait_for_event("worker")
            page.evaluate("isCrash => window.isCrash = isCrash", is_crash)
            page.reload()
        click_and_wait(page, "Linear")
        page.wait_for_timeout(1500)  # the five round-trip probes take about 0.4 s
        assert not page.workers
        page.close()
