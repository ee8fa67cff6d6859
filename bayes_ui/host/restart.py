"""In a git checkout, restarts the process when the commit changes and the new release starts.

Community Cloud pulls a push into the running app's directory, and relies on Streamlit's file
watcher. That watcher never reloads app.py or the routes, so only a restart deploys a release.
"""

import logging
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import streamlit as st

RESTARTED_VARIABLE = "BAYES_RESTARTED"  # set in the environment of a restarted process
POLL_SECONDS = 2.0
START_TIMEOUT_SECONDS = 300.0

logger = logging.getLogger(__name__)


def start_commit_watcher(script_path: Path) -> None:
    # Windows cannot replace a running process.
    if os.name == "posix" and (commit := _read_commit(script_path.parent)):
        arguments = script_path, commit
        threading.Thread(target=_watch_commit, args=arguments, name="restart", daemon=True).start()


def _read_commit(directory: Path) -> str:
    """Return the hash of HEAD, or "" if `directory` is not a checkout or git is missing."""
    try:
        command = ["git", "--git-dir", f"{directory / '.git'}", "rev-parse", "HEAD"]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    except OSError, subprocess.SubprocessError:
        return ""


def _watch_commit(script_path: Path, checked_commit: str) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        commit = _read_commit(script_path.parent)
        if commit and commit != checked_commit:
            checked_commit = commit
            if _can_start(script_path) and _read_commit(script_path.parent) == commit:
                _restart_process()


def _can_start(script_path: Path) -> bool:
    """Try the release first: if it crashed, no process would notice the commit that fixes it."""
    page_paths = map(str, script_path.parent.glob("pages/*.py"))
    try:
        for arguments in ["-c", f"import {script_path.stem}"], ["-m", "py_compile", *page_paths]:
            command = [sys.executable, *arguments]
            subprocess.run(
                command, cwd=script_path.parent, check=True, timeout=START_TIMEOUT_SECONDS
            )
    except subprocess.SubprocessError:
        logger.warning("The new commit does not start, so the app keeps its current release.")
        return False
    return True


def _restart_process() -> None:
    logger.warning("The commit has changed, so the app is restarting.")
    for descriptor in map(int, os.listdir("/dev/fd")):
        if descriptor > 2:  # Streamlit's listening socket is inheritable, and would hold the port
            with suppress(OSError):  # closed since it was listed
                os.set_inheritable(descriptor, False)
    variables = {
        "STREAMLIT_SERVER_PORT": str(st.get_option("server.port")),
        RESTARTED_VARIABLE: "1",
    }
    os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | variables)
