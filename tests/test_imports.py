"""The direction of imports, and the boundary between the server's code and the worker's."""

import ast
import json
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import PurePosixPath

import pytest

from bayes_ui.host.runtime.archive import WORKER_SOURCES
from tests import PROJECT_ROOT

FORBIDDEN_IMPORTS = {
    "bayes_core": {"app", "pages", "bayes_ui", "streamlit", "plotly", "matplotlib", "seaborn"},
    "bayes_ui": {"app", "pages"},
    "pages": {"app"},
}
WORKER_PACKAGES = {"bayes_core", "bayes_ui", "numpy"}
SERVER_ONLY_NAMES = "host", "notebook", "launcher.py"  # directly under bayes_ui/


def list_source_paths(package):
    paths = (PROJECT_ROOT / package).rglob("*.py")
    return {PurePosixPath(path.relative_to(PROJECT_ROOT).as_posix()) for path in paths}


def list_worker_ui_paths():
    return {
        path for path in list_source_paths("bayes_ui") if path.parts[1] not in SERVER_ONLY_NAMES
    }


def list_imports(path):
    """Return the absolute dotted name of all that a file imports, also inside functions."""
    names = []
    for node in ast.walk(ast.parse((PROJECT_ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parts[:-1]))
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names


def get_packages(module_names):
    """Return the top-level packages that are not in the standard library."""
    packages = {name.partition(".")[0] for name in module_names} - sys.stdlib_module_names
    return {name for name in packages if not name.startswith(("_", "cython"))}


def find_loaded_packages(script, cwd=PROJECT_ROOT):
    """Run `script` in a new interpreter, and return the packages that it loads."""
    script = f"import sys; old = set(sys.modules)\n{script}\nprint(*set(sys.modules) - old)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=cwd, text=True)
    return get_packages(output.split())


@pytest.mark.parametrize("package", FORBIDDEN_IMPORTS)
def test_imports_follow_layer_order(package):
    for path in list_source_paths(package):
        assert not get_packages(list_imports(path)) & FORBIDDEN_IMPORTS[package], path


def test_only_host_and_launcher_import_streamlit():
    for path in list_source_paths("bayes_ui"):
        if path.parts[1] not in ("host", "launcher.py"):
            assert "streamlit" not in get_packages(list_imports(path)), path


def test_worker_sources_are_all_of_bayes_ui_except_server_directories():
    paths = {PurePosixPath(name) for name, _ in WORKER_SOURCES if name.startswith("bayes_ui/")}
    assert PurePosixPath("bayes_ui/worker.py") in paths
    assert paths == list_worker_ui_paths()


def test_worker_modules_import_only_numpy_standard_library_and_worker_modules():
    for path in list_worker_ui_paths():
        server_only = ["bayes_ui.host", "bayes_ui.launcher", "bayes_core.tables"]
        if path != PurePosixPath("bayes_ui/__init__.py"):  # which has it under TYPE_CHECKING
            server_only.append("bayes_ui.notebook")
        names = list_imports(path)
        assert get_packages(names) <= WORKER_PACKAGES, path
        assert not [name for name in names if name.startswith(tuple(server_only))], path


def test_worker_sources_alone_import_and_render_with_only_numpy(tmp_path):
    for name, source in WORKER_SOURCES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(source)
    module_names = [
        name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        for name, _ in WORKER_SOURCES
    ]
    download = {"type": "download", "figure": "plane", "format": "svg", "caption": True}
    tabs = "why&posterior=1", "errors&costs=1&reject=0.9", "samples&many=1&curve=1&n=10000"
    requests = [
        {
            "page": "playground",
            "url_query": f"probe=1,1&{classes}&tab={tab}",
            "actions": [{"type": "share"}, download],
            "requested_parts": ["surface", "details"],
            "max_step_count": 99,
        }
        for classes in ("s2=2,0,3", "m3=0,-2&m4=3,3")
        for tab in tabs
    ]
    script = f"""
from importlib import import_module
assert all(import_module(name).__file__.startswith({str(tmp_path)!r}) for name in {module_names})
from bayes_ui.worker import handle_request
import_module("sys").platform = "emscripten"  # as in Pyodide, which has no BLAS threads to limit
assert all("slots" in handle_request(request) for request in {list(map(json.dumps, requests))})"""
    assert find_loaded_packages(script, tmp_path) == WORKER_PACKAGES


def test_notebook_functions_load_no_streamlit():
    assert "streamlit" not in find_loaded_packages("from bayes_ui import plot, playground_link")


def test_app_import_loads_no_plotting_library():
    assert not {"seaborn", "matplotlib", "scipy"} & find_loaded_packages("import app")
