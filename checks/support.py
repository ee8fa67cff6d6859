"""Creates virtual environments, runs a shipped server's own command, and checks both pages."""

import os
import re
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from tests import PROJECT_ROOT
from tests.support.browser_page import get_button, start_worker
from tests.support.browser_penguins import TEXT_BY_TAB_NAME, upload_table
from tests.support.browser_playground import assert_plot_matches_core, drag_and_wait
from tests.support.chromium import LAPTOP_VIEWPORT
from tests.support.relay import Relay
from tests.support.server import ServerProcess

CLEAN_ENV = {
    name: value for name, value in os.environ.items() if not re.match("STREAMLIT|PYTHON", name)
}
LIGHT_THEME = tomllib.loads((PROJECT_ROOT / ".streamlit" / "config.toml").read_text())["theme"][
    "light"
]


def run_command(*command, cwd=None, env=CLEAN_ENV):
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def create_venv(directory, *requirements, python=sys.executable):
    """Create a virtual environment with only `requirements`, and return its bin directory."""
    run_command(python, "-m", "venv", directory / "venv")
    if requirements:
        run_command(directory / "venv/bin/pip", "install", "--no-compile", *requirements)
    return directory / "venv/bin"


@contextmanager
def run_server(command, port, cwd, env=CLEAN_ENV):
    """Yield the URL of a server, which must listen only on loopback and log no warning."""
    with ServerProcess(command, port, cwd, env) as server:
        sockets = psutil.Process(server.process.pid).net_connections()
        assert [s.laddr for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", port)]
        yield server.url
        assert not re.search("Traceback|Warning|restart streamlit|external IP", server.read_log())


def check_both_pages(browser, url):
    """Open each tab of the penguins page, upload a table, and drag in the playground."""
    with browser.new_context(viewport=LAPTOP_VIEWPORT) as context:
        page, errors, hosts = context.new_page(), [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(f"{url}/penguins")
        expect(page.get_by_test_id("posterior")).to_contain_text("99.55")
        _check_theme(page)
        for tab, text in TEXT_BY_TAB_NAME.items():
            get_button(page, tab).click()
            expect(page.get_by_test_id("stage")).to_contain_text(text)
        _check_upload(page)

        page.get_by_role("link", name="Open this pair in the playground").click()
        expect(page.get_by_test_id("case-label")).to_be_visible()
        expect(page.get_by_test_id("surface")).to_have_attribute("data-drawn", re.compile("."))
        assert drag_and_wait(page, "mean-1", (-1, 1)).classes.means[0] == (-1, 1)
        assert_plot_matches_core(page)
        _check_theme(page)
        assert not errors
        assert hosts - {None} == {"127.0.0.1"}
    _check_worker_start(browser, urlsplit(url))


def _check_upload(page):
    """The libraries that parse a table are imported only by an upload."""
    upload_table(page)
    expect(page.get_by_test_id("posterior")).to_contain_text("oak")
    page.get_by_label("Example table").select_option("iris")
    expect(page.get_by_test_id("posterior")).to_contain_text("setosa")


def _check_worker_start(browser, url_parts):
    """Through a relay, because a page with a fast loopback server starts no worker."""
    with Relay(url_parts.port, 0.15) as relay, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{relay.url}{url_parts.path}/")
        start_worker(page)


def _check_theme(page):
    red, green, blue = bytes.fromhex(LIGHT_THEME["textColor"][1:])
    expect(page.get_by_test_id("stApp")).to_have_css("color", f"rgb({red}, {green}, {blue})")
