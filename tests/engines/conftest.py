from contextlib import contextmanager

import pytest

from bayes_ui.host.runtime.packaging import RUNTIME_FILES
from bayes_ui.host.static_cache import compress_reproducibly
from tests.engines.drivers import LAUNCHERS_BY_ENGINE, PROGRAMS_BY_ENGINE
from tests.engines.window import Window, select_test_id
from tests.support.prerequisites import skip_unless_ci
from tests.support.relay import Relay
from tests.support.server import AppServer


@pytest.fixture(scope="package", params=LAUNCHERS_BY_ENGINE)
def engine(request, tmp_path_factory):
    if missing := [name for name, path in PROGRAMS_BY_ENGINE[request.param].items() if not path]:
        skip_unless_ci(f"The {request.param} tests did not run: install {' and '.join(missing)}.")
    download_directory = tmp_path_factory.mktemp(request.param) / "downloads"
    download_directory.mkdir()
    with LAUNCHERS_BY_ENGINE[request.param](download_directory) as driver:
        yield driver, download_directory


@pytest.fixture(scope="session")
def corrupt_runtime_server(tmp_path_factory):
    """No worker can start from this server, even on a machine slow enough to try."""
    directory = tmp_path_factory.mktemp("runtime")
    for name in RUNTIME_FILES:
        (directory / f"{name}.gz").write_bytes(compress_reproducibly(b"corrupt content"))
    with AppServer(variables={"BAYES_RUNTIME": str(directory)}) as server:
        yield server
        assert "Traceback" not in server.read_log()


@contextmanager
def open_window(engine, url):
    window = Window(*engine, url)
    try:
        yield window
        assert window.list_errors() == []
    finally:
        window.driver.get("about:blank")  # ends the page's worker and its session


@pytest.fixture
def window(engine, corrupt_runtime_server):
    with open_window(engine, corrupt_runtime_server.url) as window:
        yield window


@pytest.fixture(scope="module", params=["server", "browser"])
def renderer(request):
    return request.param


@pytest.fixture(scope="module")
def app_url(renderer, request):
    if renderer == "server":
        yield request.getfixturevalue("corrupt_runtime_server").url
        return
    request.getfixturevalue("runtime")
    # A page starts its worker only if the round trip is long.
    with Relay(request.getfixturevalue("server").port, 0.06) as relay:
        yield relay.url


@pytest.fixture(scope="module")
def module_window(engine, app_url, renderer, request):
    with open_window(engine, app_url) as window:
        window.open_page(request.module.PAGE_PATH)
        if renderer == "browser":
            window.dispatch_first_action()
        window.find_visible(f"{select_test_id('stage')}[data-frames={renderer}]", timeout=90)
        yield window


@pytest.fixture
def module_page(module_window, renderer):
    """The module's `PAGE_PATH`, opened once for all its tests, as a worker is slow to start."""
    yield module_window
    assert module_window.list_errors() == []
    stage = module_window.find_visible(select_test_id("stage"))
    assert stage.get_attribute("data-frames") == renderer
