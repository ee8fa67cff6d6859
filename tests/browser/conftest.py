import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import LAPTOP_VIEWPORT, find_chromium, launch_chromium
from tests.support.prerequisites import skip_unless_ci

TIMEOUT_MS = 20_000

expect.set_options(timeout=TIMEOUT_MS)


# Not for the session: while Playwright runs, no other test can start an event loop in this thread.
@pytest.fixture(scope="package")
def browsers_by_webgl():
    """Most tests run without WebGL, because software rendering doubles their time."""
    if not find_chromium():
        skip_unless_ci("Browser tests did not run: install Chromium or Chrome, or set CHROMIUM.")
    with sync_playwright() as playwright:
        yield {
            True: launch_chromium(playwright),
            False: launch_chromium(playwright, "--disable-3d-apis"),
        }


@pytest.fixture
def open_page(browsers_by_webgl, server):
    """A function that opens a URL, or a path of the shared server, in a new browser context."""
    contexts, errors = [], []

    def open_in_new_context(url="/", set_up=None, webgl=False, wait_until="load", **options):
        """`set_up` is called with the page before it navigates. `options` are the context's."""
        context = browsers_by_webgl[webgl].new_context(**{"viewport": LAPTOP_VIEWPORT} | options)
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("pageerror", lambda error: errors.append(error))
        if set_up:
            set_up(page)
        page.goto(url if "://" in url else server.url + url, wait_until=wait_until)
        return page

    yield open_in_new_context
    for context in contexts:
        context.close()
    assert not errors
