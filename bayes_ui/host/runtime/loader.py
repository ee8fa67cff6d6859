"""Loads the runtime into memory once, in a background thread."""

import logging
import os
import threading
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from time import monotonic

from platformdirs import user_cache_path

from bayes_ui.host.runtime.archive import ROOT
from bayes_ui.host.runtime.downloads import PYODIDE_VERSION, download_from_cdn
from bayes_ui.host.runtime.packaging import build_runtime, is_runtime_complete, read_runtime_files
from bayes_ui.host.runtime.trimming import compute_trimming_hash
from bayes_ui.host.static_cache import StaticFile

LOCAL_DIRECTORY = ROOT / ".runtime"
RETRY_SECONDS = 300.0  # from a failed attempt to the next

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    version: str
    files: dict[str, StaticFile]


class RuntimeLoader:
    """Loads the runtime from `directory`, after downloading it if missing and `allow_download`."""

    def __init__(self, directory: Path, allow_download: bool) -> None:
        self.directory, self.allow_download = directory, allow_download
        self.runtime: Runtime | None = None
        self._thread = threading.Thread()
        self._next_attempt_time = monotonic()

    def ensure_loading(self) -> bool:
        """Start an attempt if one is due, without blocking. Return whether one is in progress."""
        if self._thread.is_alive():
            return True
        if self.runtime or monotonic() < self._next_attempt_time:
            return False
        self._thread = threading.Thread(target=self._load_runtime, name="runtime", daemon=True)
        self._thread.start()
        return True

    def _load_runtime(self) -> None:
        try:
            if self.allow_download and not is_runtime_complete(self.directory):
                build_runtime(self.directory, download_from_cdn)
            files = read_runtime_files(self.directory)
        except Exception as error:  # whatever the cause, the server can still render
            self._next_attempt_time = monotonic() + RETRY_SECONDS
            logger.warning(
                "The runtime is unavailable, so this server renders for browsers: %s", error
            )
        else:
            version = sha256(b"".join(files.values())).hexdigest()[:16]
            static_files = {name: StaticFile.from_gzipped(name, files[name]) for name in files}
            self.runtime = Runtime(version, static_files)


def create_runtime_loader() -> RuntimeLoader | None:
    """Use BAYES_RUNTIME if it is set, else the output of `make runtime`, else the CDN."""
    setting = os.environ.get("BAYES_RUNTIME", "").strip()
    if setting.lower() == "off":
        return None
    if setting:
        return RuntimeLoader(Path(setting).expanduser(), allow_download=False)
    if is_runtime_complete(LOCAL_DIRECTORY):
        return RuntimeLoader(LOCAL_DIRECTORY, allow_download=False)
    directory_name = f"pyodide-{PYODIDE_VERSION}-{compute_trimming_hash()}"
    return RuntimeLoader(user_cache_path("bayes-explorer") / directory_name, allow_download=True)
