"""The upload routes on a real server, behind Streamlit's middleware."""

import gzip
import json

import pytest

from tests.support.penguins import encode_csv, generate_frame


@pytest.mark.parametrize(
    ("route", "headers", "body", "expected_status"),
    [
        ("table", {}, b'{"size": 4}\na,b\n', 200),
        ("table", {"sec-fetch-site": "cross-site"}, b'{"size": 4}\na,b\n', 403),
        ("table", {}, b'{"size": 3}\na,b\n', 400),
        ("table", {}, b'{"size": 5}\na,b\n', 400),
        ("table", {}, b'{"size": -4}\na,b\n', 400),
        ("table", {}, b"a,b\n", 400),
        ("table", {}, b'{"size": 1000000000}\na,b\n', 413),
        ("table/room", {}, b"", 400),
        ("table/keep", {}, b"\xff", 400),
        ("table/keep", {}, b'{"token": "unknown"}', 410),
        ("predictions", {}, b'{"upload_token": "unknown"}', 410),
    ],
)
def test_upload_routes_validate_requests(server, route, headers, body, expected_status):
    assert server.send_request(f"/stage/{route}", body, headers).status == expected_status


def test_predictions_are_compressed_once_at_fastest_level(server):
    content = encode_csv(generate_frame(classes=("oak", "elm")).drop(columns="site"))
    upload = server.send_request("/stage/table", b'{"size": %d}\n%s' % (len(content), content))
    state = json.dumps({"upload_token": json.loads(upload.content)["token"]})
    plain, compressed = (
        server.send_request("/stage/predictions", state, headers).content
        for headers in ({}, {"accept-encoding": "gzip"})
    )
    assert b"P(oak)" in plain
    assert gzip.decompress(compressed) == plain
    assert compressed[8] == 4  # RFC 1952: the compressor used its fastest algorithm
