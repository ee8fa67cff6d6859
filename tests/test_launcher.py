"""Runs the real launcher up to the point where Streamlit would open its socket."""

import json
import os
import subprocess
import sys

import pytest

from tests import PROJECT_ROOT

DRY_RUN_SCRIPT = """
import json
from streamlit import config, net_util
from streamlit.web import bootstrap
from bayes_ui.launcher import main

def print_settings(script, *_):
    net_util.get_external_ip()
    names = "server.address", "server.port", "theme.light.primaryColor"
    settings = {name: config.get_option(name) for name in names}
    print(json.dumps(settings | {"requested_urls": requested_urls}))

requested_urls = []
net_util._make_blocking_http_get = lambda url, timeout: requested_urls.append(url)
bootstrap.run_asgi_app = print_settings
main()
"""


@pytest.fixture
def run_launcher(tmp_path):
    """A function that returns the settings that the server would start with, and the log."""

    def run_with_settings(*flags, variable=None, **config_texts):
        for name in ("home", "cwd"):
            (tmp_path / name / ".streamlit").mkdir(parents=True)
            (tmp_path / name / ".streamlit" / "config.toml").write_text(config_texts.get(name, ""))
        env = {name: value for name, value in os.environ.items() if "STREAMLIT" not in name}
        env |= dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path / "home"))
        env |= {"PYTHONPATH": str(PROJECT_ROOT)}
        if variable is not None:
            env["STREAMLIT_SERVER_ADDRESS"] = variable
        command = [sys.executable, "-c", DRY_RUN_SCRIPT, *flags]
        result = subprocess.run(
            command, cwd=tmp_path / "cwd", env=env, capture_output=True, text=True, check=True
        )
        return json.loads(result.stdout), result.stderr

    return run_with_settings


def test_launcher_defaults_to_loopback_and_theme_in_any_directory(run_launcher):
    settings, log = run_launcher("--server.port", "9000")
    assert settings["server.address"] == "127.0.0.1"
    assert settings["server.port"] == 9000
    assert (
        settings["theme.light.primaryColor"]
        in (PROJECT_ROOT / ".streamlit/config.toml").read_text()
    )
    assert settings["requested_urls"] == []
    assert log == ""


ADDRESS_CONFIG = 'server.address = "127.0.0.2"'


@pytest.mark.parametrize(
    ("flags", "sources", "expected_address"),
    [
        ([], {"home": ADDRESS_CONFIG}, "127.0.0.2"),
        ([], {"cwd": ADDRESS_CONFIG}, "127.0.0.2"),
        ([], {"cwd": ADDRESS_CONFIG, "variable": "127.0.0.3"}, "127.0.0.3"),
        (
            ["--server.address=127.0.0.4"],
            {"cwd": ADDRESS_CONFIG, "variable": "127.0.0.3"},
            "127.0.0.4",
        ),
        ([], {"cwd": "[server", "variable": ""}, "127.0.0.1"),
    ],
    ids=["home file", "cwd file", "variable", "flag", "broken file and empty variable"],
)
def test_launcher_address_precedence_is_flag_variable_file(
    run_launcher, flags, sources, expected_address
):
    assert run_launcher(*flags, **sources)[0]["server.address"] == expected_address
