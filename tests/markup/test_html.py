from xml.etree import ElementTree

import numpy as np
import pytest

from bayes_ui.markup.html import Html, join_html, render_attributes, render_html

UNSAFE_TEXT = """<b a="1" b='2'>&amp;"""
ESCAPED_TEXT = "&lt;b a=&quot;1&quot; b=&#x27;2&#x27;&gt;&amp;amp;"


def test_render_html_escapes_text_and_keeps_literal_markup():
    markup = render_html(t"<p>&nbsp;{UNSAFE_TEXT}</p>")
    assert (markup, type(markup)) == (f"<p>&nbsp;{ESCAPED_TEXT}</p>", Html)


def test_render_html_escapes_attributes_in_either_quotes():
    markup = render_html(t"""<p a="{UNSAFE_TEXT}" b='{UNSAFE_TEXT}'/>""")
    assert ElementTree.fromstring(markup).attrib == {"a": UNSAFE_TEXT, "b": UNSAFE_TEXT}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3, "3"),
        (0.5, "0.5"),
        (np.float64(0.5), "0.5"),
        (np.str_("<"), "&lt;"),
        (ValueError("<"), "&lt;"),
    ],
)
def test_render_html_converts_and_escapes_other_types(value, expected):
    assert render_html(t"{value}") == expected


def test_render_html_applies_format_spec_before_escaping():
    assert render_html(t"{1 / 3:.2f} {0.25:.0%} {'<':&>3}") == "0.33 25% &amp;&amp;&lt;"


def test_render_html_escapes_nested_values_once():
    inner = t"<i>{UNSAFE_TEXT}</i>"
    expected = f"<p><i>{ESCAPED_TEXT}</i></p>"
    for value in inner, render_html(inner), [inner], ((item,) for item in [render_html(inner)]):
        assert render_html(t"<p>{value}</p>") == expected


def test_html_add_escapes_str_on_either_side():
    line_break = Html("<br>")
    sums = line_break + "<", "<" + line_break, line_break + line_break
    assert sums == ("<br>&lt;", "&lt;<br>", "<br><br>")
    assert set(map(type, sums)) == {Html}


def test_render_html_escapes_html_that_passed_through_str_formatting():
    line_break = Html("<br>")
    for text in f"{line_break}.", "".join([line_break, "."]):
        assert render_html(t"{text}") == "&lt;br&gt;."


def test_join_html_escapes_items_and_separator():
    assert join_html([Html("<br>"), "<", t"<hr>"], "&") == "<br>&amp;&lt;&amp;<hr>"


def test_render_attributes_converts_names_and_omits_empty_values():
    markup = render_attributes(class_="a", title="", aria_label=UNSAFE_TEXT)
    assert markup == f' class="a" aria-label="{ESCAPED_TEXT}"'
