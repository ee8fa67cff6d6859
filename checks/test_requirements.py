"""What Community Cloud does: install requirements.txt alone, then `streamlit run app.py`."""

import os

from checks.support import check_both_pages, create_venv, run_server
from tests.support.server import find_free_port

CLOUD_PYTHON = os.environ.get("CLOUD_PYTHON", "python3.14")


def test_requirements_on_cloud_python(source_directory, work_directory, browser):
    requirements = "--only-binary", ":all:", "-r", source_directory / "requirements.txt"
    bin_directory, port = (
        create_venv(work_directory, *requirements, python=CLOUD_PYTHON),
        find_free_port(),
    )
    flags = f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"
    with run_server(
        [bin_directory / "streamlit", "run", "app.py", *flags], port, source_directory
    ) as url:
        check_both_pages(browser, url)


def test_no_lock_file_overrides_requirements(source_directory):
    assert not any(
        (source_directory / name).exists() for name in ("uv.lock", "Pipfile", "environment.yml")
    )
