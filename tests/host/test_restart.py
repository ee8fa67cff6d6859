"""The commit watcher, with plain `streamlit run` in a checkout that gets new commits."""

import os
import sys
import threading
import time
from urllib.parse import urlsplit

import psutil
import pytest

from bayes_ui.host import restart
from tests.support.checkout import (
    TOOLBAR_PATH,
    commit_all,
    create_checkout,
    replace_in_file,
    wait_for_toolbar_text,
)
from tests.support.polling import wait_until
from tests.support.server import AppServer, ServerClient

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows cannot replace a process.")


def test_server_restarts_only_for_commit_that_starts(tmp_path):
    toolbar_path, page_path = tmp_path / TOOLBAR_PATH, tmp_path / "pages/penguins.py"
    with AppServer(cwd=create_checkout(tmp_path)) as server:
        old_reply = wait_for_toolbar_text(server, "Present")

        def assert_commit_is_rejected(expected_count):
            commit_all(tmp_path)
            wait_until(lambda: server.read_log().count("does not start") == expected_count)
            assert server.read_log().count("SyntaxError") == expected_count
            assert wait_for_toolbar_text(server, "") == old_reply

        replace_in_file(toolbar_path, '"Present"', '"Broken')
        assert_commit_is_rejected(1)

        replace_in_file(toolbar_path, '"Broken', '"Fixed"')
        replace_in_file(page_path, '("penguins")', '("penguins"')
        assert_commit_is_rejected(2)

        replace_in_file(page_path, '("penguins"', '("penguins")')
        time.sleep(1.5 * restart.POLL_SECONDS)  # an uncommitted edit must not restart it
        assert wait_for_toolbar_text(server, "") == old_reply
        assert "restarting" not in server.read_log()

        commit_all(tmp_path)
        assert wait_for_toolbar_text(server, "Fixed")["release"] != old_reply["release"]
        assert server.read_log().count("restarting") == 1
        assert server.process.poll() is None  # the same process id, which a supervisor watches


@pytest.mark.parametrize(
    ("script_name", "has_git", "expected_count"),
    [
        ("checkout/app.py", True, 1),
        ("checkout/app.py", False, 0),
        ("checkout/.venv/site/app.py", True, 0),  # installed inside another project's checkout
        ("plain/app.py", True, 0),
    ],
)
def test_start_commit_watcher_needs_own_checkout(
    tmp_path, monkeypatch, script_name, has_git, expected_count
):
    for name in {"checkout/app.py", script_name}:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    commit_all(tmp_path / "checkout")
    started_threads = []
    monkeypatch.setattr(threading.Thread, "start", lambda thread: started_threads.append(thread))
    if not has_git:
        monkeypatch.setenv("PATH", str(tmp_path))
    restart.start_commit_watcher(tmp_path / script_name)
    assert len(started_threads) == expected_count


@pytest.mark.skipif(sys.platform != "linux", reason="It reads another process's limits.")
def test_local_server_opens_browser_once_keeps_port_and_raises_file_limit(tmp_path):
    checkout = create_checkout(tmp_path / "checkout")
    url_log_path, browser_path = tmp_path / "urls.log", tmp_path / "browser"
    browser_path.write_text(f'#!/bin/sh\necho "$1" >> "{url_log_path}"')
    browser_path.chmod(0o755)
    # Port 0 is any free port, as when Streamlit's default port is in use.
    replace_in_file(checkout / ".streamlit/config.toml", "[server]", "[server]\nport = 0")
    flags = "--server.address=127.0.0.1 --server.headless=false"
    command = [
        "sh",
        "-c",
        f'ulimit -Sn 256; exec "{sys.executable}" -m streamlit run app.py {flags}',
    ]
    env = os.environ | {"BROWSER": str(browser_path)}
    with psutil.Popen(command, cwd=checkout, env=env) as process:
        try:
            url = wait_until(lambda: url_log_path.exists() and url_log_path.read_text().strip())
            server = ServerClient(urlsplit(url).port)
            wait_for_toolbar_text(server, "Present")
            assert process.rlimit(psutil.RLIMIT_NOFILE)[0] > 256
            replace_in_file(checkout / TOOLBAR_PATH, '"Present"', '"Changed"')
            commit_all(checkout)
            wait_for_toolbar_text(server, "Changed")
            assert url_log_path.read_text().split() == [f"{server.url}/"]
        finally:
            process.terminate()
