"""The first HTML response, which holds the first paint."""

import gzip
import json
import re
from html import unescape
from html.parser import HTMLParser
from urllib.parse import urlencode

import pytest

from bayes_ui.framework.protocol import RenderRequest
from bayes_ui.framework.reducer import reduce_request
from bayes_ui.host.pages import PAGES


def fetch_html(server, path):
    response = server.send_request(path)
    assert response.status == 200
    return response.content.decode()


def list_tag_names(html):
    parser, names = HTMLParser(), []
    parser.handle_starttag = lambda name, _: names.append(name)
    parser.feed(html)
    return names


@pytest.mark.parametrize(
    ("path", "page_name", "url_query", "expected_text"),
    [
        ("/", "playground", "", "<strong>Linear</strong>"),
        ("/", "playground", "s2=0.3,0,0.4&tab=errors", "<strong>Ellipse</strong>"),
        ("/", "playground", "m1=oops", "m1=oops was ignored"),
        ("/penguins", "penguins", "", "99.55"),
        ("/penguins", "penguins", "bird=flipper_length:193", "51.30"),
    ],
)
def test_first_paint_has_every_slot_of_url(server, path, page_name, url_query, expected_text):
    html = fetch_html(server, f"{path}?{url_query}")
    assert 'data-testid="first-paint"' in html
    assert 'data-layer="boundary"' in html
    assert expected_text in html
    reply = reduce_request(PAGES[page_name], RenderRequest(page_name, url_query=url_query))
    html = html.replace("data-inactive-testid", "data-testid")
    for name, markup in reply.render_result.slots.items():
        slot_start = re.search(f'<div data-slot="{name}"[^>]*>', html).end()
        assert html.startswith(f"{markup}</div>", slot_start), name


def test_first_paint_hides_answer_when_asking_class(server):
    html = fetch_html(server, "/?s2=0.3,0,0.4&ask=1")
    assert "Reveal" in html
    assert 'data-layer="boundary"' not in html
    assert "<strong>Ellipse</strong>" not in html
    assert "3.32" not in html  # the Bayes error
    assert "3.32" in fetch_html(server, "/?s2=0.3,0,0.4")


@pytest.mark.parametrize(
    "name", ["<u>a</u>", '"><u>', "</script><u>", "</style><u>", r"\1 \g<0>", 'a data-testid="b"']
)
def test_first_paint_keeps_names_as_text(server, name):
    html, plain_html = (
        fetch_html(server, "/?" + urlencode({"name1": text, "xname": text, "m1": text}))
        for text in (name, "a")
    )
    assert list_tag_names(html) == list_tag_names(plain_html)
    assert f">{name}<" in unescape(html)
    data = json.loads(unescape(re.search('data-initial="([^"]*)"', html)[1]))
    assert "name1=" in data["reply"]["url_query"]


def test_index_page_is_compressed_only_on_request(server):
    plain, compressed = (
        server.send_request("/", headers=headers) for headers in ({}, {"accept-encoding": "gzip"})
    )
    assert "content-encoding" not in plain.headers
    assert gzip.decompress(compressed.content) == plain.content
    assert "Accept-Encoding" in compressed.headers["vary"]
    assert compressed.headers["cache-control"] == "no-cache"


def test_oversized_query_gets_index_page_without_first_paint(server):
    html = fetch_html(server, "/?a=" + "1" * 16_001)
    assert "first-paint" not in html
    assert '<div id="root">' in html
