"""Copies the app into a git repository that a test may change."""

import json
import shutil
import subprocess
from http.client import HTTPException

from tests import PROJECT_ROOT
from tests.support.polling import wait_until

TOOLBAR_PATH = "bayes_ui/playground/views/toolbar.py"  # it holds the button caption "Present"


def create_checkout(directory):
    for name in ("bayes_core", "bayes_ui", "pages", ".streamlit"):
        shutil.copytree(PROJECT_ROOT / name, directory / name)
    for name in ("app.py", ".gitignore"):
        shutil.copy(PROJECT_ROOT / name, directory)
    commit_all(directory)
    return directory


def commit_all(directory):
    """Commit every file, in a new repository if `directory` is not one."""
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    commit = *author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Snapshot"
    for arguments in (["init"], ["add", "."], commit):
        subprocess.run(["git", *arguments], cwd=directory, check=True, capture_output=True)


def replace_in_file(path, old_text, new_text):
    text = path.read_text(encoding="utf-8")
    assert old_text in text
    path.write_text(text.replace(old_text, new_text), encoding="utf-8")


def wait_for_toolbar_text(server, text):
    """Return the first reply whose toolbar has `text`. A restart may interrupt the requests."""

    def get_matching_reply():
        reply = json.loads(server.send_request("/stage/frame", '{"page": "playground"}').content)
        return text in reply["render_result"]["slots"]["toolbar"] and reply

    return wait_until(get_matching_reply, 90, ignored_errors=(OSError, HTTPException))
