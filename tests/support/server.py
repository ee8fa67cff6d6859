"""Runs a real server on loopback, in a subprocess."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from tests import PROJECT_ROOT
from tests.support.polling import wait_until

START_TIMEOUT_SECONDS = 90
STOP_TIMEOUT_SECONDS = 10


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class ServerClient:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def send_request(self, path, body=None, headers=None, timeout=30):
        """Send a GET, or a POST if there is a `body`. Return the response, with its `content`."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=timeout)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers or {})
            response = connection.getresponse()
            response.content = response.read()
            return response


class ServerProcess(ServerClient):
    """A context manager that runs `command`, which must listen on `port`."""

    def __init__(self, command, port, cwd, env):
        super().__init__(port)
        self.command, self.cwd, self.env = command, cwd, env

    def __enter__(self):
        self._log_directory = tempfile.TemporaryDirectory()
        self._log_path = Path(self._log_directory.name, "server.log")
        self.start()
        return self

    def __exit__(self, error_type, *_):
        self.stop()
        if error_type:
            print(self.read_log())
        self._log_directory.cleanup()

    def start(self):
        with self._log_path.open("ab") as log_file:
            self.process = subprocess.Popen(
                self.command, cwd=self.cwd, env=self.env, stdout=log_file, stderr=log_file
            )
        try:
            wait_until(self._is_ready, START_TIMEOUT_SECONDS, ignored_errors=OSError)
        except TimeoutError, RuntimeError:
            self.stop()
            raise RuntimeError(f"The server did not start:\n{self.read_log()}") from None

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(STOP_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def read_log(self):
        return self._log_path.read_text("utf-8", errors="replace")

    def _is_ready(self):
        if self.process.poll() is not None:
            raise RuntimeError(f"The server exited with status {self.process.returncode}.")
        # Under a path prefix, this path answers 404.
        return self.send_request("/_stcore/health", timeout=2).status in (200, 404)


class AppServer(ServerProcess):
    """`streamlit run` on a free port. `variables` are added to its environment."""

    def __init__(self, *flags, script="app.py", cwd=PROJECT_ROOT, variables=None):
        port = find_free_port()
        command = [sys.executable, "-m", "streamlit", "run", script, *flags]
        command += f"--server.port={port}", "--server.address=127.0.0.1", "--server.headless=true"
        super().__init__(command, port, cwd, os.environ | (variables or {}))
