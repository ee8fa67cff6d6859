"""The runtime's routes on a real socket, behind Streamlit's gzip, with a mock CDN."""

import gzip
import json
import shutil
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

import pytest
import requests
import uvicorn
from starlette.applications import Starlette
from streamlit.web.server.starlette.starlette_app import create_streamlit_middleware

from bayes_ui.host.runtime import (
    archive,
    create_runtime_routes,
    downloads,
    get_release_hash,
    loader,
    packaging,
)
from tests import PROJECT_ROOT, RUNTIME_DIRECTORY
from tests.support.mock_cdn import PACKAGE_CHECKSUMS, PACKAGE_FILES, USED_NUMPY_PATHS, MockCdn
from tests.support.polling import wait_until


@pytest.fixture
def cdn(monkeypatch, tmp_path):
    """A deployment with no setting, no `.runtime/` and an empty cache."""
    server = MockCdn()
    monkeypatch.setattr(downloads, "CDN_URL", server.url)
    monkeypatch.setattr(downloads, "SHA256_BY_FILE", PACKAGE_CHECKSUMS)
    monkeypatch.setattr(loader, "LOCAL_DIRECTORY", tmp_path / "local")
    monkeypatch.setattr(loader, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.delenv("BAYES_RUNTIME")
    yield server
    server.close()
    for thread in threading.enumerate():  # a download must not outlive the patched CDN_URL
        if thread.name == "runtime":
            thread.join()


@contextmanager
def serve_runtime_routes(prefix):
    app = Starlette(routes=create_runtime_routes(prefix), middleware=create_streamlit_middleware())
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}{prefix}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def start_server(cdn):
    with ExitStack() as stack:
        yield lambda prefix="/": stack.enter_context(serve_runtime_routes(prefix))


def fetch_manifest(base_url):
    response = requests.get(f"{base_url}stage/runtime/manifest.json", timeout=10)
    assert response.headers["Cache-Control"] == "no-store"
    return response.json()


def wait_for_manifest(base_url):
    wait_until(lambda: fetch_manifest(base_url)["state"] != "preparing")
    return fetch_manifest(base_url)


def fetch_zip_members(url):
    with ZipFile(BytesIO(requests.get(url).content)) as zip_file:
        return {name: zip_file.read(name) for name in zip_file.namelist()}


@pytest.mark.parametrize("prefix", ["/", "/base/"])
def test_runtime_files_are_gzipped_once_and_immutable(start_server, prefix):
    base_url = start_server(prefix)
    runtime_url = base_url + wait_for_manifest(base_url)["runtime"]
    for name, content in PACKAGE_FILES.items():
        response = requests.get(runtime_url + name, stream=True)
        assert gzip.decompress(response.raw.read()) == content
        assert response.headers["Content-Encoding"] == "gzip"
        assert "immutable" in response.headers["Cache-Control"]
        response = requests.get(runtime_url + name, headers={"Accept-Encoding": "identity"})
        assert response.content == content
        assert "Content-Encoding" not in response.headers
    assert (
        requests.get(f"{runtime_url}pyodide.asm.wasm").headers["Content-Type"] == "application/wasm"
    )
    assert list(fetch_zip_members(f"{runtime_url}numpy.zip")) == USED_NUMPY_PATHS


def test_runtime_is_downloaded_once_on_first_request(start_server, cdn):
    base_url = start_server()
    assert cdn.requested_paths == []
    cdn.can_respond.clear()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fetch_manifest, [base_url] * 24)) == [{"state": "preparing"}] * 24
    cdn.can_respond.set()
    manifest = wait_for_manifest(base_url)
    assert manifest["state"] == "ready"
    assert wait_for_manifest(start_server()) == manifest  # a restart, which finds the cache
    assert sorted(cdn.requested_paths) == sorted(cdn.files)


def test_replica_serves_files_from_other_replicas_manifest(start_server, tmp_path, monkeypatch):
    runtime_url = wait_for_manifest(start_server())["runtime"]
    monkeypatch.setattr(loader, "user_cache_path", lambda name: tmp_path / "another")
    assert (
        requests.get(f"{start_server()}{runtime_url}pyodide.mjs").content
        == PACKAGE_FILES["pyodide.mjs"]
    )


@pytest.mark.parametrize("failure", ["corrupt", "corrupt numpy", "refusing", "closed", "hanging"])
def test_failed_download_leaves_no_files_and_is_logged(
    failure, start_server, cdn, monkeypatch, tmp_path, caplog
):
    if failure.startswith("corrupt"):
        cdn.files[list(cdn.files)[-1 if "numpy" in failure else 2]] += b"!"
    elif failure == "refusing":
        cdn.status_code = 403
    elif failure == "closed":
        cdn.close()
    else:
        monkeypatch.setattr(downloads, "CDN_TIMEOUT_SECONDS", 0.2)
        cdn.can_respond.clear()
    base_url = start_server()
    assert wait_for_manifest(base_url) == {"state": "unavailable"}
    assert fetch_manifest(base_url) == {"state": "unavailable"}
    assert len(cdn.requested_paths) == len(set(cdn.requested_paths))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    cause = {"refusing": "403", "closed": "refused", "hanging": "timed out"}.get(failure, "SHA256")
    assert cause in caplog.text
    assert "Traceback" not in caplog.text


def test_failed_download_is_retried_after_delay(start_server, cdn, monkeypatch):
    cdn.status_code = 503
    base_url = start_server()
    assert wait_for_manifest(base_url) == {"state": "unavailable"}
    cdn.status_code = 200
    assert wait_for_manifest(base_url) == {"state": "unavailable"}
    retry_time = time.monotonic() + loader.RETRY_SECONDS
    monkeypatch.setattr(loader, "monotonic", lambda: retry_time)
    assert wait_for_manifest(base_url)["state"] == "ready"


@pytest.mark.parametrize(
    ("setting", "built_directory", "expected_state"),
    [
        ("off", "local", "unavailable"),
        ("{}/custom", "custom", "ready"),
        ("{}/misspelt", "custom", "unavailable"),
        ("", "local", "ready"),
    ],
)
def test_local_or_disabled_runtime_is_never_downloaded(
    setting, built_directory, expected_state, start_server, cdn, tmp_path, monkeypatch
):
    packaging.build_runtime(tmp_path / built_directory, downloads.download_from_cdn)
    cdn.requested_paths.clear()
    monkeypatch.setenv("BAYES_RUNTIME", setting.format(tmp_path))
    assert wait_for_manifest(start_server())["state"] == expected_state
    assert cdn.requested_paths == []


def test_unknown_version_or_name_is_uncached_404(start_server):
    base_url = start_server()
    runtime_url = wait_for_manifest(base_url)["runtime"]
    for path in (
        "stage/runtime/0/app.zip",
        "stage/runtime/0/pyodide.mjs",
        f"{runtime_url}numpy.whl",
    ):
        response = requests.get(base_url + path)
        assert (response.status_code, response.headers["Cache-Control"]) == (404, "no-store")


def test_app_archive_has_only_worker_sources(start_server):
    base_url = start_server()
    manifest = wait_for_manifest(base_url)
    assert manifest["release"] == get_release_hash()
    modules = fetch_zip_members(base_url + manifest["app"])
    assert {"bayes_core/__init__.py", "bayes_ui/plotting/svg.py"} <= set(modules)
    for name, source in modules.items():
        assert name.endswith(".py")
        assert not name.startswith(("bayes_ui/host/", "bayes_core/tables/", "pages/"))
        assert source == (PROJECT_ROOT / name).read_bytes()


@pytest.mark.parametrize(
    ("name", "changes_hash"), [("bayes_core/errors.py", True), ("bayes_ui/host/restart.py", False)]
)
def test_get_release_hash_depends_only_on_worker_sources(name, changes_hash, monkeypatch, tmp_path):
    previous_hash = get_release_hash()
    for package in ("bayes_core", "bayes_ui"):
        shutil.copytree(PROJECT_ROOT / package, tmp_path / package)
    with (tmp_path / name).open("a") as file:
        file.write("\n")
    monkeypatch.setattr(archive, "ROOT", tmp_path)
    monkeypatch.setattr(archive, "WORKER_SOURCES", archive._read_worker_sources())
    assert (get_release_hash.__wrapped__() != previous_hash) == changes_hash


@pytest.mark.skipif(
    not RUNTIME_DIRECTORY.is_dir(), reason="There is no runtime: run `make runtime`."
)
def test_real_runtime_matches_checksums_and_is_under_7_mb():
    files = packaging.read_runtime_files(RUNTIME_DIRECTORY)
    app_archive = gzip.compress(archive.build_app_archive())
    assert sum(map(len, [*files.values(), app_archive])) < 7_000_000, "Run `make runtime`."
    for name in downloads.SHA256_BY_FILE.keys() - {packaging.STDLIB_ARCHIVE}:
        assert sha256(gzip.decompress(files[name])).hexdigest() == downloads.SHA256_BY_FILE[name]
    # `download_from_cdn` reads numpy's file name and checksum here, and downloads no dependencies.
    numpy_entry = json.loads(gzip.decompress(files["pyodide-lock.json"]))["packages"]["numpy"]
    assert numpy_entry["file_name"].endswith("wasm32.whl")
    assert len(numpy_entry["sha256"]) == 64
    assert numpy_entry["depends"] == []
