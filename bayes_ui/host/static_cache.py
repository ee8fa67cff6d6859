"""Serves immutable files, each compressed once: Streamlit's, the app's and the runtime's."""

import asyncio
import gzip
import re
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from io import BufferedIOBase, BytesIO
from pathlib import Path, PurePosixPath
from typing import Self

from starlette.datastructures import Headers
from starlette.responses import StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# Not `mimetypes`, whose answers on Windows come from the registry.
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".wasm": "application/wasm",
    ".woff2": "font/woff2",
    ".zip": "application/zip",
}
CHUNK_BYTES = 1 << 16
_GZIP_ACCEPTED = re.compile(r"\bgzip\b(?!\s*;\s*q=0[.0]*\s*(,|$))", re.IGNORECASE)
# zlib releases the GIL, so this thread does not delay the event loop.
_COMPRESSOR = ThreadPoolExecutor(max_workers=1, thread_name_prefix="compressor")


def accepts_gzip(scope: Scope) -> bool:
    return bool(_GZIP_ACCEPTED.search(Headers(scope=scope).get("accept-encoding", "")))


def compress_reproducibly(content: bytes) -> bytes:
    # With `mtime=0`, every replica produces the same bytes, and so the same hashed URLs.
    return gzip.compress(content, compresslevel=6, mtime=0)


class StaticFile:
    """A file whose URL changes with its content. Only its gzipped form is cached.

    No request waits for compression: until that has finished, the file is sent uncompressed.
    """

    def __init__(self, name: str, open_content: Callable[[], BufferedIOBase]) -> None:
        self.media_type, self.open_content = MEDIA_TYPES[PurePosixPath(name).suffix], open_content
        self._gzipped_content: bytes | None = None
        self._compression: Future[None] | None = None

    @classmethod
    def from_path(cls, path: Path) -> Self:
        return cls(path.name, lambda: path.open("rb"))

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        return cls(name, lambda: BytesIO(content))

    @classmethod
    def from_gzipped(cls, name: str, gzipped_content: bytes) -> Self:
        file = cls(name, lambda: gzip.open(BytesIO(gzipped_content)))  # noqa: SIM115
        file._gzipped_content = gzipped_content
        return file

    def start_compression(self) -> None:
        is_compressed = self._gzipped_content is not None or self.media_type == "font/woff2"
        if not is_compressed and not self._compression:
            self._compression = _COMPRESSOR.submit(self._compress)

    def create_response(self, scope: Scope) -> StreamingResponse:
        headers = {
            "cache-control": "public, max-age=31536000, immutable",
            "vary": "Accept-Encoding",
        }
        gzipped_content = self._gzipped_content if accepts_gzip(scope) else None
        if gzipped_content is None:
            self.start_compression()
            chunks = _iterate_chunks(self.open_content)
        else:
            headers |= {"content-encoding": "gzip", "content-length": str(len(gzipped_content))}
            chunks = _iterate_chunks(lambda: BytesIO(gzipped_content))
        return StreamingResponse(chunks, headers=headers, media_type=self.media_type)

    def _compress(self) -> None:
        with self.open_content() as stream:
            self._gzipped_content = compress_reproducibly(stream.read())


async def _iterate_chunks(open_content: Callable[[], BufferedIOBase]) -> AsyncIterator[bytes]:
    # Unchunked, the file would be copied into the send buffer of every slow connection.
    with open_content() as stream:
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk
            await asyncio.sleep(0)  # yields to other requests, and detects a disconnect


class StaticCacheMiddleware:
    """Serves `files_by_path`, ahead of Streamlit's own handler and its per-request compression."""

    def __init__(self, app: ASGIApp, files_by_path: Mapping[str, StaticFile]) -> None:
        self.app, self.files_by_path = app, files_by_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        file = scope.get("method") in ("GET", "HEAD") and self.files_by_path.get(scope["path"])
        await (file.create_response(scope) if file else self.app)(scope, receive, send)
