import asyncio
import gzip
import threading

import pytest

from bayes_ui.host import static_cache
from bayes_ui.host.static_cache import CHUNK_BYTES, StaticFile, accepts_gzip
from bayes_ui.host.streamlit_internals import list_hashed_files, read_index_html
from bayes_ui.host.web_assets import ASSET_PATH
from tests.support.polling import wait_until

CONTENT = b"0123456789" * CHUNK_BYTES


def create_scope(accept_encoding):
    return {"type": "http", "headers": [(b"accept-encoding", accept_encoding.encode())]}


def fetch_body(file, accept_encoding="gzip"):
    async def read_body():
        response = file.create_response(create_scope(accept_encoding))
        return b"".join([chunk async for chunk in response.body_iterator])

    return asyncio.run(read_body())


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        *((header, True) for header in ("gzip", "br, GZIP", "gzip;q=0.5", "gzip, br;q=0")),
        *((header, False) for header in ("", "identity", "br", "gzip;q=0", "gzip; q=0.0, br")),
    ],
)
def test_accepts_gzip(header, expected):
    assert accepts_gzip(create_scope(header)) == expected


def test_static_file_is_compressed_once_and_no_request_waits(monkeypatch):
    can_finish, compressed_contents = threading.Event(), []

    def compress_when_allowed(content):
        can_finish.wait(10)
        compressed_contents.append(content)
        return gzip.compress(content)

    monkeypatch.setattr(static_cache, "compress_reproducibly", compress_when_allowed)
    file = StaticFile.from_bytes("a.js", CONTENT)
    assert [fetch_body(file) for _ in range(3)] == [CONTENT] * 3
    can_finish.set()
    wait_until(lambda: fetch_body(file) != CONTENT)
    assert gzip.decompress(fetch_body(file)) == CONTENT
    assert fetch_body(file, "identity") == CONTENT
    assert compressed_contents.count(CONTENT) == 1


def find_streamlit_script():
    return next(path for path in list_hashed_files() if f'src="./{path}"' in read_index_html())


@pytest.mark.parametrize(
    "path", [find_streamlit_script(), f"{ASSET_PATH}/mount.js", f"{ASSET_PATH}/plotly.js"]
)
def test_server_compresses_script_only_on_request(server, path):
    def fetch_compressed():
        return server.send_request(f"/{path}", headers={"accept-encoding": "gzip"})

    wait_until(lambda: fetch_compressed().headers["content-encoding"] == "gzip")
    plain, compressed = server.send_request(f"/{path}"), fetch_compressed()
    assert "content-encoding" not in plain.headers
    assert gzip.decompress(compressed.content) == plain.content
    for response in plain, compressed:
        assert response.headers["vary"] == "Accept-Encoding"
        assert "immutable" in response.headers["cache-control"]
        assert response.headers["content-type"].startswith("text/javascript")


def test_missing_static_file_is_not_immutable(server):
    response = server.send_request("/static/js/missing.js")
    assert "immutable" not in response.headers.get("cache-control", "")
