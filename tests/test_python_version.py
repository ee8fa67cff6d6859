import subprocess
import sys

from tests import PROJECT_ROOT

PATCH_VERSION_SCRIPT = "import sys, streamlit; sys.version_info = (3, 13, 0, 'final', 0); "


def run_as_old_python(script):
    command = [sys.executable, "-c", PATCH_VERSION_SCRIPT + script]
    return subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, text=True)


def test_launcher_names_required_version():
    result = run_as_old_python("import bayes_ui.launcher")
    assert result.returncode == 1
    assert result.stderr.startswith("Bayes Explorer needs Python 3.15")
    assert result.stderr.endswith("but this is 3.13.\n")


def test_app_shows_required_version_instead_of_exiting():
    result = run_as_old_python("import app; streamlit.error = print; app.show_version_error()")
    assert result.returncode == 0
    assert result.stdout.count("Bayes Explorer needs Python 3.15") == 2  # the log and the page
