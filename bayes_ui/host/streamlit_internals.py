"""The server's assumptions about Streamlit beyond its public API. See docs/architecture.md."""

import socket
from asyncio import base_events
from pathlib import Path

from streamlit import file_util


def read_index_html() -> str:
    return Path(file_util.get_static_dir(), "index.html").read_text(encoding="utf-8")


def list_hashed_files() -> dict[str, Path]:
    """Return the front end's files by URL path. Their names include a hash of their contents."""
    root = Path(file_util.get_static_dir())
    return {path.relative_to(root).as_posix(): path for path in root.glob("static/*/*")}


def disable_nagle_algorithm() -> None:
    """Set TCP_NODELAY, or each response's body waits 40 ms or a round trip after its headers.

    asyncio sets it only on sockets created with IPPROTO_TCP, and Streamlit's socket is not.
    """

    def set_no_delay(connection: socket.socket) -> None:
        if connection.family in (socket.AF_INET, socket.AF_INET6):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    base_events._set_nodelay = set_no_delay  # type: ignore[attr-defined]
