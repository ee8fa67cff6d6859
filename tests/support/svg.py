"""Checks that a download uses only SVG that LibreOffice Impress and librsvg both render.

Render a new element or property in both before adding it here.
"""

import re
from xml.etree import ElementTree

from bayes_ui.plotting.theme import BACKGROUND, FOREGROUND

XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
SHAPES = {"path", "rect", "circle", "ellipse"}
ELEMENTS = SHAPES | {"g", "text", "title", "image", "clipPath", "defs", "use"}
NUMBER = r"-?\d*\.?\d+(e-?\d+)?"
# download.js replaces FOREGROUND and BACKGROUND with the theme's colors.
COLOR = rf"none|#[0-9a-f]{{6}}|{FOREGROUND}|{re.escape(BACKGROUND)}"
PROPERTIES = {
    **dict.fromkeys(("x", "y", "width", "height", "r", "rx", "ry", "stroke-width"), NUMBER),
    **dict.fromkeys(("opacity", "fill-opacity", "stroke-opacity", "font-weight"), NUMBER),
    **dict.fromkeys(("fill", "stroke"), COLOR),
    **dict.fromkeys(("id", "data-layer"), r"[\w-]+"),
    "d": r"[MLHVCZlz\d\s,.e-]*",
    "transform": r"((translate|rotate)\([\d .e-]+\) ?)+",
    "clip-path": r"url\(#[\w-]+\)",
    "fill-rule": "evenodd",
    "stroke-dasharray": r"none|[\d ]+",
    "stroke-linecap": "butt|round|square",
    "stroke-linejoin": "miter|round",
    "font-size": r"\d+(px)?",
    "text-anchor": "start|middle|end",
    "preserveAspectRatio": "none",
    XLINK_HREF: r"#\w+|data:image/png;base64,[\w+/=]+",
}


def assert_portable_svg(svg):
    root = ElementTree.fromstring(svg)
    targets = {element.get("id") for element in root.iter()}
    assert set(re.findall(r'(?:url\(|href=")#([\w-]+)', svg)) <= targets
    for element in root:
        assert_portable_element(element, {})


def assert_portable_element(element, inherited):
    tag, properties = element.tag.partition("}")[2], dict(element.attrib)
    properties |= re.findall(r"([\w-]+)\s*:\s*([^;]+)", properties.pop("style", ""))
    assert tag in ELEMENTS
    for name, value in properties.items():
        assert name in PROPERTIES
        assert re.fullmatch(PROPERTIES[name], value.strip()), f"<{tag}> has {name}={value:.60}"
    properties = inherited | properties
    # The default fill is black, and Impress applies it even to a path of straight strokes.
    if tag in SHAPES | {"text", "use"}:
        assert "fill" in properties, f"<{tag}> has no fill"
    assert tag != "text" or "stroke" not in properties
    for child in element:  # a definition is painted only where it is referenced
        is_definition = tag in ("defs", "clipPath")
        assert_portable_element(
            child, properties | {"fill": "none"} if is_definition else properties
        )
