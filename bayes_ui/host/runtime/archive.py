"""The archive of the app's Python that browsers download, and the release hash of its contents."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from bayes_ui.host.runtime.packaging import create_uncompressed_zip

ROOT = Path(__file__).parents[3]
SERVER_ONLY_PATHS = (
    "bayes_core/tables/",
    "bayes_ui/host/",
    "bayes_ui/launcher.py",
    "bayes_ui/notebook/",
    "bayes_ui/site/",  # an installed package's copy of app.py and the pages
)


def _read_worker_sources() -> list[tuple[str, bytes]]:
    paths = (path for name in ("bayes_core", "bayes_ui") for path in (ROOT / name).rglob("*.py"))
    names = sorted(path.relative_to(ROOT).as_posix() for path in paths)
    return [
        (name, (ROOT / name).read_bytes())
        for name in names
        if not name.startswith(SERVER_ONLY_PATHS)
    ]


# Read at import, so that the worker matches the running Python even after a `git pull`.
WORKER_SOURCES = _read_worker_sources()


@cache
def get_release_hash() -> str:
    """Return a hash that is the same on every replica of one commit."""
    return sha256(repr(WORKER_SOURCES).encode()).hexdigest()[:16]


def build_app_archive() -> bytes:
    return create_uncompressed_zip(WORKER_SOURCES)
