"""Operates either page through Playwright. Most functions also accept a frame locator as `page`."""

from playwright.sync_api import expect

WORKER_START_TIMEOUT_MS = 120_000
STREAMLIT_SCRIPT_GLOB = "**/static/js/index.*.js"


def get_stage(page):
    return page.get_by_test_id("stage")


def get_button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def get_field(page, name):
    return page.locator(f"[data-field={name}]")


def get_handle(page, name):
    return page.locator(f"[data-handle={name}]")


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def read_url_query(page):
    """Wait until the page is live, and return the URL query of the state on screen."""
    return page.locator("[data-testid=stage][data-query]").get_attribute("data-query")


def wait_for_streamlit(page):
    """Wait until the page has moved from the first paint into Streamlit's components."""
    page.locator(".be-mount > .be-stage[data-query]").wait_for(state="attached")


def wait_for_renderer(page, renderer):
    """`renderer` is "server" or "browser"."""
    stage = get_stage(page)
    expect(stage).to_have_attribute("data-frames", renderer, timeout=WORKER_START_TIMEOUT_MS)


def start_worker(page):
    """Dispatch an action that changes no state, and wait until the worker renders."""
    click_button(page, "Share")
    click_button(page, "Close")
    wait_for_renderer(page, "browser")


def disable_worker(page):
    """Enable the browser's data saver. Call this before navigating."""
    page.add_init_script(
        "Object.defineProperty(navigator, 'connection', { value: { saveData: true } })"
    )


def block_streamlit(page):
    """Keep the page in its first paint. Call this before navigating."""
    page.route(STREAMLIT_SCRIPT_GLOB, lambda route: route.abort())


def record_request_urls(page):
    """Return a list that receives the URL of each later request, including the worker's."""
    urls = []
    page.context.on("request", lambda request: urls.append(request.url))
    return urls


def click_button(page, name):
    get_button(page, name).click()


def start_drag(page, start, end, step_count=4):
    """Press the mouse at `start` and move it to `end`, without releasing it."""
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=step_count)


def start_handle_drag(page, name, dx, dy):
    handle = get_handle(page, name)
    handle.scroll_into_view_if_needed()
    x, y = get_center(handle)
    start_drag(page, (x, y), (x + dx, y + dy))


def send_swipe(page, start, step):
    """Touch the screen at `start`, move by the offset `step` eight times, and release."""
    session = page.context.new_cdp_session(page)
    for index, event_type in enumerate(["touchStart", *["touchMove"] * 8]):
        point = {"x": start[0] + index * step[0], "y": start[1] + index * step[1]}
        session.send("Input.dispatchTouchEvent", {"type": event_type, "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def download_file(page, button_name):
    """Click a button, and return the path of the file that it downloads."""
    with page.expect_download(timeout=60_000) as download:
        click_button(page, button_name)
    return download.value.path()


def download_figure(page, description, format_name):
    page.get_by_label(f"Download {description}").click()
    return download_file(page, format_name)
