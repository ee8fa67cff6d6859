import os

import pytest

from tests.support.prerequisites import skip_unless_ci
from tests.support.server import AppServer


@pytest.fixture(scope="session")
def server():
    """The server that all tests share, unless they stop it or configure it."""
    with AppServer() as server:
        yield server
        assert "Traceback" not in server.read_log()


@pytest.fixture(scope="session")
def runtime():
    if os.environ["BAYES_RUNTIME"] == "off":
        skip_unless_ci("The browser's worker was not tested: run `make runtime` first.")
