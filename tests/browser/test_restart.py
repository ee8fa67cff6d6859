"""A new commit restarts the server while pages are open."""

import os

import pytest
from playwright.sync_api import expect

from tests.support.browser_page import click_button, get_button, start_worker, wait_for_streamlit
from tests.support.checkout import (
    TOOLBAR_PATH,
    commit_all,
    create_checkout,
    replace_in_file,
    wait_for_toolbar_text,
)
from tests.support.relay import Relay
from tests.support.server import AppServer


def assert_single_release(page, is_new):
    expect(page.get_by_test_id("case-label")).to_contain_text("Hyperbola")
    expect(page.get_by_text("New page")).to_have_count(int(is_new))
    expect(get_button(page, "New toolbar" if is_new else "Present")).to_be_visible()


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot replace a process.")
def test_open_page_never_mixes_releases_and_keeps_state(open_page, runtime, tmp_path):
    with AppServer(cwd=create_checkout(tmp_path)) as server, Relay(server.port, 0.06) as relay:
        worker_page = open_page(relay.url)
        server_page = open_page(server.url, lambda page: page.add_init_script("delete self.Worker"))
        start_worker(worker_page)
        for page in worker_page, server_page:
            wait_for_streamlit(page)
            expect(get_button(page, "Present")).to_be_visible()

        with (tmp_path / "pages/playground.py").open("a") as page_file:
            page_file.write('import streamlit as st\nst.text("New page")\n')
        replace_in_file(tmp_path / TOOLBAR_PATH, '"Present"', '"New toolbar"')
        commit_all(tmp_path)
        wait_for_toolbar_text(server, "New toolbar")

        # A page reloads when it next needs the server.
        for page in server_page, worker_page:
            click_button(page, "Hyperbola")
            assert_single_release(page, is_new=page is server_page)
        with worker_page.expect_event("load"):
            worker_page.get_by_role("link", name="Playground").click()
        start_worker(worker_page)
        click_button(worker_page, "Hyperbola")
        assert_single_release(worker_page, is_new=True)
        assert "Traceback" not in server.read_log()
