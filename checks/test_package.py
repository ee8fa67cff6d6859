"""Each installation source gives the same command and the same library."""

import sys

import pytest

from checks.support import CLEAN_ENV, check_both_pages, create_venv, run_command, run_server
from tests.support.server import find_free_port

NOTEBOOK_SCRIPT = """
import sys
from importlib.metadata import files
import bayes_core

assert bayes_core.__file__.startswith(sys.prefix)
assert len(bayes_core.load_penguins()) == 344
for name, row_count in (("iris", 150), ("wine", 178), ("cancer", 569)):
    assert len(bayes_core.load_dataset(name)) == row_count
assert "streamlit" not in sys.modules
assert {"py.typed", "LICENSE"} <= {file.name for file in files("bayes-explorer")}
"""


@pytest.mark.parametrize("install_source", ["directory", "wheel", "git"])
def test_installed_command_and_library(install_source, source_directory, work_directory, browser):
    target = f"git+{source_directory.as_uri()}" if install_source == "git" else source_directory
    if install_source == "wheel":  # built from the source archive, so this checks that too
        run_command(sys.executable, "-m", "build", "--outdir", work_directory, source_directory)
        [target] = work_directory.glob("*.whl")
    bin_directory = create_venv(work_directory, target)
    cwd = work_directory / "cwd"
    (cwd / ".streamlit").mkdir(parents=True)
    run_command(bin_directory / "python", "-c", NOTEBOOK_SCRIPT, cwd=cwd)

    # One setting each by flag, variable and file, and no address.
    port = find_free_port()
    command = [bin_directory / "bayes-explorer", "--server.port", str(port)]
    (cwd / ".streamlit/config.toml").write_text("server.headless = true")
    with run_server(command, port, cwd, CLEAN_ENV | {"STREAMLIT_SERVER_BASE_URL_PATH": "a"}) as url:
        check_both_pages(browser, f"{url}/a")
