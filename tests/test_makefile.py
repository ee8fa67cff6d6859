"""Runs the real Makefile, with pip's package index disabled."""

import os
import shutil
import subprocess
import sys

import pytest

from tests import PROJECT_ROOT

pytestmark = pytest.mark.skipif(not shutil.which("make") or os.name != "posix", reason="No make.")

# Runs this Python, with `sys.version_info` patched to 3.9.
OLD_PYTHON_SCRIPT = f"""#!/bin/sh
exec "{sys.executable}" -c "import sys; sys.version_info = (3, 9, 18); $2"
"""


def run_make(directory, *arguments):
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHON", "MAKEFLAGS")}
    env |= {"PATH": f"{directory / 'old'}:{env['PATH']}", "PIP_NO_INDEX": "1"}
    command = ["make", "-f", PROJECT_ROOT / "Makefile", *arguments]
    return subprocess.run(command, cwd=directory, env=env, capture_output=True, text=True)


def write_old_python(path):
    path.parent.mkdir(parents=True)
    path.write_text(OLD_PYTHON_SCRIPT)
    path.chmod(0o755)


def test_make_run_rejects_old_python_and_creates_no_environment(tmp_path):
    write_old_python(tmp_path / "old/python3")
    (tmp_path / "requirements.txt").touch()
    result = run_make(tmp_path, "run")
    assert result.returncode
    assert "needs Python 3.15 or newer" in result.stderr
    assert "is 3.9:" in result.stderr
    assert "PYTHON=" in result.stderr
    assert not (tmp_path / ".venv").exists()


def test_make_rebuilds_environment_of_old_python(tmp_path):
    write_old_python(tmp_path / "old/python3")
    write_old_python(tmp_path / ".venv/bin/python")
    (tmp_path / "requirements.txt").touch()
    run_make(tmp_path, ".venv/.requirements", f"PYTHON={sys.executable}")
    script = "import sys; print(sys.version_info[:2])"
    output = subprocess.check_output([tmp_path / ".venv/bin/python", "-c", script], text=True)
    assert output.strip() == str(sys.version_info[:2])
