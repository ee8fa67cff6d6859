import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from checks.support import run_command
from tests import PROJECT_ROOT
from tests.support.checkout import commit_all
from tests.support.chromium import launch_chromium

expect.set_options(timeout=60_000)  # a new environment's first page compiles its libraries


@pytest.fixture(scope="session")
def source_directory(tmp_path_factory):
    """A new repository of the working tree, without the files that git ignores."""
    directory = tmp_path_factory.mktemp("source")
    names = run_command(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=PROJECT_ROOT
    )
    for name in names.split("\0"):
        if (PROJECT_ROOT / name).is_file():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT_ROOT / name, directory / name)
    commit_all(directory)
    return directory


@pytest.fixture
def work_directory(tmp_path):
    """Removed afterwards, because an environment takes half a gigabyte."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)
