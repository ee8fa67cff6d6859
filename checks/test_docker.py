"""Replays the Dockerfile without Docker.

A new virtual environment replaces the base image, and a directory each stage's WORKDIR. The
user is not created, npm is this machine's, and the server gets a loopback address and a free port.
"""

import json
import os
import re
import shlex
import shutil
import subprocess

from checks.support import CLEAN_ENV, check_both_pages, create_venv, run_command, run_server
from tests import PROJECT_ROOT
from tests.support.server import find_free_port

INSTRUCTIONS = re.findall(
    r"^([A-Z]+) (.*)", (PROJECT_ROOT / "Dockerfile").read_text().replace("\\\n", ""), re.M
)
LAST_ARGUMENTS = dict(INSTRUCTIONS)
BASE_IMAGE = INSTRUCTIONS[0][1].split()[0]
IMAGE_VARIABLES = dict(pair.split("=") for pair in shlex.split(LAST_ARGUMENTS["ENV"]))


def build_context(source_directory, work_directory):
    context = shutil.copytree(source_directory, work_directory / "context")
    for pattern in (source_directory / ".dockerignore").read_text().split():
        for path in list(context.glob(pattern)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return context


def replay_copy(context, stage_directory, *names):
    target = stage_directory / names[-1]
    for name in names[:-1]:
        if (context / name).is_dir():
            shutil.copytree(context / name, target, dirs_exist_ok=True)
        else:
            (target if names[-1].endswith("/") else target.parent).mkdir(exist_ok=True)
            shutil.copy(context / name, target)


def replay_build(context, work_directory, env):
    """Return the last stage's directory."""
    stages = {}
    for instruction, argument_text in INSTRUCTIONS:
        arguments = argument_text.split()
        if instruction == "FROM":
            stage_directory = work_directory / f"stage-{len(stages)}"
            shutil.copytree(
                stages[arguments[0]], stage_directory
            ) if stages else stage_directory.mkdir()
            stages[arguments[2] if "AS" in arguments else "last"] = stage_directory
        elif instruction == "COPY" and arguments[0].startswith("--from="):
            source_path = os.path.relpath(arguments[1], LAST_ARGUMENTS["WORKDIR"])
            replay_copy(
                stages[arguments[0].removeprefix("--from=")],
                stage_directory,
                source_path,
                arguments[2],
            )
        elif instruction == "COPY":
            replay_copy(context, stage_directory, *arguments)
        elif instruction == "RUN" and arguments[0] not in ("useradd", "apt-get"):
            run_command("sh", "-c", argument_text, cwd=stage_directory, env=env)
    return stage_directory


def test_dockerfile_user_address_and_layer_order():
    assert BASE_IMAGE.endswith("-slim")
    assert int(LAST_ARGUMENTS["USER"]) > 0
    assert any(
        re.match(rf"useradd .*--uid {LAST_ARGUMENTS['USER']} ", argument_text)
        for _, argument_text in INSTRUCTIONS
    )
    assert IMAGE_VARIABLES["STREAMLIT_SERVER_ADDRESS"] == "0.0.0.0"
    assert IMAGE_VARIABLES["STREAMLIT_SERVER_PORT"] == LAST_ARGUMENTS["EXPOSE"]
    assert IMAGE_VARIABLES["STREAMLIT_BROWSER_SERVER_ADDRESS"]
    install_index = next(
        i for i, (_, argument_text) in enumerate(INSTRUCTIONS) if "pip install" in argument_text
    )
    assert [
        argument_text
        for instruction, argument_text in INSTRUCTIONS[:install_index]
        if instruction == "COPY"
    ] == ["requirements.txt ./"]


def test_dockerfile_replay_serves_both_pages(source_directory, work_directory, browser):
    bin_directory, port = create_venv(work_directory), find_free_port()
    env = CLEAN_ENV | {"PATH": f"{bin_directory}{os.pathsep}{CLEAN_ENV['PATH']}"}
    version = re.search(r":([\d.]+)", BASE_IMAGE)[1]
    assert f" {version}." in run_command("python", "-V", env=env)
    stage_directory = replay_build(
        build_context(source_directory, work_directory), work_directory, env
    )

    env |= IMAGE_VARIABLES | {
        "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
        "STREAMLIT_SERVER_PORT": str(port),
    }
    env["BAYES_RUNTIME"] = env["BAYES_RUNTIME"].replace(
        LAST_ARGUMENTS["WORKDIR"], str(stage_directory), 1
    )
    start_command, health_command = (
        json.loads(LAST_ARGUMENTS["CMD"]),
        ["sh", "-c", LAST_ARGUMENTS["HEALTHCHECK"].split("CMD ", 1)[1]],
    )
    assert (
        subprocess.run(health_command, cwd=stage_directory, env=env, capture_output=True).returncode
        == 1
    )
    with run_server(start_command, port, stage_directory, env) as url:
        run_command(*health_command, cwd=stage_directory, env=env)
        check_both_pages(browser, url)

    env["STREAMLIT_SERVER_BASE_URL_PATH"] = "/bayes/"
    with run_server(start_command, port, stage_directory, env):
        run_command(*health_command, cwd=stage_directory, env=env)
