"""Server-side rendering over a connection that is slow, reorders replies, or is down."""

import random
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bayes_ui.framework.actions import DragHandle
from bayes_ui.playground.action_handlers import apply_action
from bayes_ui.playground.actions import (
    AddClass,
    LoadPreset,
    SelectTab,
    SetField,
    StepZoom,
    ToggleOption,
)
from bayes_ui.playground.presets import MAIN_PRESET_NAMES
from bayes_ui.playground.url_keys import serialize_url_query
from tests.support.browser_page import (
    disable_worker,
    get_button,
    get_center,
    get_field,
    get_handle,
    read_url_query,
    wait_for_streamlit,
)
from tests.support.browser_playground import (
    assert_plot_matches_core,
    click_and_wait,
    convert_to_screen,
    drag_and_wait,
    enter_and_wait,
    parse_url_state,
    read_state,
    run_and_wait,
    start_drag_to_point,
)
from tests.support.relay import Relay
from tests.support.server import AppServer

RECORD_HANDLE_POSITIONS = """() => {
  const handle = document.querySelector("[data-handle=mean-1]");
  window.positions = [];
  new MutationObserver(() => positions.push(parseFloat(handle.style.left)))
    .observe(handle, { attributeFilter: ["style"] });
}"""
# Delays and reorders the replies, and loses 15 % of them.
UNRELIABLE_FETCH = """
const originalFetch = fetch;
let state = 12345;
const random = () => (state = (state * 16807) % 2147483647) / 2147483647;
window.fetch = async (url, ...rest) => {
  const response = await originalFetch(url, ...rest);
  if (!String(url).endsWith("stage/frame")) return response;
  await new Promise((resolve) => setTimeout(resolve, 100 + 400 * random()));
  if (random() < 0.15) throw new TypeError("Lost");
  return response;
};
"""


@pytest.fixture
def distant_page(open_page, server):
    """A page with a round trip of 300 ms to its server."""
    with Relay(server.port, 0.3) as relay:
        page = open_page(f"{relay.url}/?view=0,0,12", disable_worker)
        read_url_query(page)
        yield page
        page.close()


def wait_for_state(page, expected):
    page.wait_for_url(
        lambda url: serialize_url_query(parse_url_state(url)) == serialize_url_query(expected)
    )
    expect(page.get_by_test_id("stage")).to_have_attribute("data-query", urlsplit(page.url).query)


def test_drag_with_latency_has_bounded_requests_and_monotonic_handle(open_page, server):
    in_flight, in_flight_counts = set(), []

    def record_request(request):
        if "stage/frame" in request.url:
            in_flight.add(request)
            in_flight_counts.append(len(in_flight))

    def track_requests(page):
        disable_worker(page)
        page.on("request", record_request)
        page.on("response", lambda response: in_flight.discard(response.request))

    with Relay(server.port, 0.15) as relay:
        page = open_page(f"{relay.url}/?m1=-5,2&s2=0.3,0,0.4&view=0,0,12", track_requests)
        points = convert_to_screen(page, [(x / 10, 2) for x in range(-50, 21)])
        page.evaluate(RECORD_HANDLE_POSITIONS)
        page.mouse.move(*points[0])
        # The second drag starts before the first one's reply.
        for drag_points in (points[1:41], points[41:]):
            page.mouse.down()
            for point in drag_points:
                page.mouse.move(*point)
                assert get_center(get_handle(page, "mean-1")) == pytest.approx(point, abs=3)
            page.mouse.up()
        page.wait_for_url(lambda url: parse_url_state(url).classes.means[0] == (2, 2))
        expect(get_field(page, "m1-x")).to_have_value("2")
        assert_plot_matches_core(page)
        positions = page.evaluate("positions")
        assert all(after > before - 0.3 for before, after in pairwise(positions))
        assert 0 < max(in_flight_counts) <= 8

        relay.drop_connections()
        assert drag_and_wait(page, "mean-2", (3, -2)).classes.means == ((2, 2), (3, -2))
        page.close()


def test_consecutive_actions_all_apply_with_latency(distant_page):
    for name, target in (("mean-1", (-3, 3)), ("mean-2", (2, -2))):
        start_drag_to_point(distant_page, name, target, step_count=1)
        distant_page.mouse.up()
    distant_page.wait_for_url(lambda url: parse_url_state(url).classes.means == ((-3, 3), (2, -2)))

    distant_page.keyboard.type("5p")
    distant_page.wait_for_url(lambda url: "pin=" in url)
    assert parse_url_state(distant_page.url).pinned_classes.covs == ((0.1, 0, 0.75), (0.7, 0, 0.1))

    distant_page.get_by_role("slider").press("ArrowRight")
    get_button(distant_page, "Share").click()
    assert "p1=0.51" in distant_page.get_by_test_id("share-link").input_value()
    get_button(distant_page, "Close").click()

    distant_page.get_by_label("Download the plane").click()
    with distant_page.expect_download() as download:
        get_button(distant_page, "SVG with a caption").click()
        distant_page.keyboard.press("4")
    assert "Hyperbola" in download.value.path().read_text("utf-8")
    expect(distant_page.get_by_test_id("case-label")).to_contain_text("Ellipse")


def test_back_undoes_pending_action(distant_page):
    click_and_wait(distant_page, "Ellipse")
    expected = click_and_wait(distant_page, "Hyperbola")
    get_button(distant_page, "Rotated").evaluate("button => { button.click(); history.back(); }")
    distant_page.wait_for_timeout(1000)  # for its reply, which must change nothing
    wait_for_state(distant_page, expected)
    assert run_and_wait(distant_page, distant_page.go_back).boundary.case == "ellipse"
    assert run_and_wait(distant_page, distant_page.go_forward) == expected


def test_tab_key_types_whole_state_with_latency(distant_page):
    get_button(distant_page, "Linear").click()
    get_field(distant_page, "m1-x").focus()
    distant_page.keyboard.press("Control+A")
    for text in ("0", "0", "2", "1", "2", "2", "1", "1", "0", "1"):
        distant_page.keyboard.type(text, delay=90)
        distant_page.keyboard.press("Tab")
    expect(distant_page.get_by_test_id("case-label")).to_contain_text("Parabola")
    distant_page.wait_for_url(
        lambda url: parse_url_state(url).classes.covs == ((2, 1, 2), (1, 0, 1))
    )
    assert parse_url_state(distant_page.url).classes.means == ((0, 0), (2, 1))
    expect(get_button(distant_page, "Add a class")).to_be_focused()


def test_reply_does_not_overwrite_field_being_edited(distant_page):
    field = get_field(distant_page, "m1-x")
    field.fill("5")
    field.press("Enter")
    field.fill("-1")
    expect(field).to_have_attribute("value", "5")
    field.press_sequentially(".25")
    field.press("Enter")
    distant_page.wait_for_url(lambda url: parse_url_state(url).classes.means[0] == (-1.25, 2))


@pytest.mark.parametrize("seed", range(3))
def test_random_actions_apply_in_order_over_unreliable_connection(open_page, seed):
    page = open_page(
        "/", lambda page: (disable_worker(page), page.add_init_script(UNRELIABLE_FETCH))
    )
    rng, expected = random.Random(seed), read_state(page)

    def press_key(name, action):
        page.get_by_test_id("plane").press(name)
        return action

    def dispatch_click(name, action):
        get_button(page, name).dispatch_event("click")
        return action

    def type_number():
        name, text = rng.choice(["m1-x", "m2-y", "s1-xx", "s2-xy", "p1"]), rng.choice("012")
        get_field(page, name).fill(text)
        get_field(page, name).press("Enter")
        return SetField(name, text)

    def nudge_handle():
        name = rng.choice(["mean-1", "mean-2"])
        get_handle(page, name).press("Shift+ArrowUp")
        return [
            DragHandle(name, 0, -44),
            dispatch_click("Shape", SelectTab("shape")),
        ]  # ends the gesture

    inputs = [
        lambda: [
            press_key(str(digit := rng.randint(1, 5)), LoadPreset(MAIN_PRESET_NAMES[digit - 1]))
        ],
        lambda: [press_key("p", ToggleOption("pin"))],
        lambda: [press_key("b", ToggleOption("probe"))],
        lambda: [dispatch_click("Zoom out", StepZoom("out"))],
        lambda: [dispatch_click("Errors", SelectTab("errors"))],
        lambda: [type_number()],
        lambda: [type_number()],
        nudge_handle,
    ]
    for _ in range(25):
        for action in rng.choice(inputs)():
            expected = apply_action(expected, action)
        page.wait_for_timeout(rng.choice([0, 0, 150]))
    wait_for_state(page, apply_action(expected, dispatch_click("Add a class", AddClass())))


def test_server_outage_shows_status_keeps_focus_and_loses_no_action(open_page):
    with AppServer() as server:
        page = open_page(server.url, disable_worker)
        drag_and_wait(page, "mean-1", (-3, 3))
        wait_for_streamlit(page)
        server.stop()
        get_field(page, "m2-x").fill("2")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Waiting for the server")).to_be_visible()
        get_field(page, "m1-y").focus()
        page.wait_for_timeout(6000)  # Streamlit would open its dialog after about 4 s
        expect(get_field(page, "m1-y")).to_be_focused()
        expect(page.get_by_test_id("stDialog")).to_have_count(0)
        server.start()
        page.wait_for_url(lambda url: parse_url_state(url).classes.means == ((-3, 3), (2, 0)))
        expect(page.get_by_text("Waiting for the server")).to_have_count(0)
        page.wait_for_selector("[data-test-connection-state=CONNECTED]")
        expect(page.get_by_test_id("stDialog")).to_have_count(0)
        assert enter_and_wait(page, "m1-x", "-4").classes.means == ((-4, 3), (2, 0))
        assert_plot_matches_core(page)


def test_invalid_action_shows_error_and_keeps_other_actions(distant_page):
    get_button(distant_page, "Fit").evaluate("""fit => {
      fit.dataset.action = '{"type": "set_projection", "value": "zzz"}';
      fit.click();
    }""")
    distant_page.keyboard.press("4")
    expect(distant_page.get_by_text("could not be made")).to_be_visible()
    expect(distant_page.get_by_test_id("case-label")).to_contain_text("Ellipse")
    assert read_state(distant_page).projection_direction == "means"
