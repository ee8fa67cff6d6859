"""The trimmed runtime. The real one runs under Node.js, with the settings of web/worker.js."""

import gzip
import json
import re
import shutil
import subprocess
from itertools import product

from bayes_ui.framework.actions import DownloadFigure, DragHandle
from bayes_ui.host.runtime.archive import WORKER_SOURCES, build_app_archive
from bayes_ui.host.runtime.packaging import read_runtime_files
from bayes_ui.host.runtime.trimming import strip_documentation
from bayes_ui.playground.state import TABS
from tests import RUNTIME_DIRECTORY
from tests.support.penguins import PenguinsDriver
from tests.support.prerequisites import skip_unless_ci

NODE_SCRIPT = """
import { readFileSync } from "node:fs";
import { loadPyodide } from "./pyodide.mjs";
process.on("uncaughtException", (error) => (console.error(error.message), process.exit(1)));
const pyodide = await loadPyodide({ env: { PYTHONOPTIMIZE: "2" } });
for (const name of ["numpy.zip", "app.zip"])
  pyodide.unpackArchive(new Uint8Array(readFileSync(name)), "zip");
pyodide.runPython(readFileSync("script.py", "utf-8"));
"""
SOURCE = b'''# Copyright
"""Module."""
class Empty:
    """Class."""
def get_text():  # comment
    """Function."""
    return """text"""
'''


def test_strip_documentation_keeps_code_and_header_comment():
    stripped = strip_documentation(SOURCE)
    assert stripped.startswith(b"# Copyright\n")
    assert not re.search(b"Module|Class|Function|comment", stripped)
    exec(stripped, namespace := {})
    assert namespace["get_text"]() == "text"
    assert namespace["Empty"].__doc__ is None


def list_requests():
    download = {"type": "download", "figure": "plane", "format": "svg", "caption": True}
    options = "probe=1,1&posterior=1&costs=1&reject=0.9&many=1&curve=1"
    requests = [
        {
            "page": "playground",
            "url_query": f"{options}&{scene}&tab={tab}",
            "actions": [{"type": "share"}, download],
            "requested_parts": ["surface", "details"],
            "max_step_count": 1,
        }
        for scene, tab in product(("s2=2,0,3", "m3=0,-2&m4=3,3", "ask=1"), TABS)
    ]
    driver = PenguinsDriver("model=full", use_worker=True)
    actions = DragHandle("bird", 90, -40), DownloadFigure("map", "svg", True)
    return [*map(json.dumps, requests), *map(driver.build_request, actions)]


def test_every_worker_module_and_view_runs_on_trimmed_runtime(runtime, tmp_path):
    if not shutil.which("node"):
        skip_unless_ci("The trimmed runtime was not tested: install Node.js.")
    for name, content in read_runtime_files(RUNTIME_DIRECTORY).items():
        (tmp_path / name).write_bytes(gzip.decompress(content))
    (tmp_path / "app.zip").write_bytes(build_app_archive())
    module_names = [
        re.sub(r"(/__init__)?\.py$", "", name).replace("/", ".") for name, _ in WORKER_SOURCES
    ]
    # numpy imports its submodules on first use, possibly in a branch that no request reaches.
    sources = b"".join(source for _, source in WORKER_SOURCES).decode()
    numpy_names = sorted(set(re.findall(r"\bnp\.(\w+)", sources)))
    requests = list_requests()
    script = f"""
import importlib, json, numpy
from bayes_ui.worker import handle_request
for name in {module_names}: importlib.import_module(name)
for name in {numpy_names}: getattr(numpy, name)
print(json.dumps([list(json.loads(handle_request(request))) for request in {requests}]))"""
    (tmp_path / "script.py").write_text(script, "utf-8")
    (tmp_path / "main.mjs").write_text(NODE_SCRIPT)
    result = subprocess.run(["node", "main.mjs"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    has_result = ["render_result" in fields for fields in json.loads(result.stdout)]
    assert has_result == [True] * len(requests)
