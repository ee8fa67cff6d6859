"""Records the README's animation from a real drag: `make pictures`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.browser_page import get_center, get_handle, wait_for_streamlit
from tests.support.browser_playground import convert_to_screen
from tests.support.chromium import LAPTOP_VIEWPORT, launch_chromium
from tests.support.server import AppServer

# Handles and their targets. The boundary becomes a line, a parabola, an ellipse and a hyperbola.
DRAGS = [
    ("mean-2", (2, -1)),
    ("axis-2a", (1, -1)),
    ("axis-2b", (2, -2.25)),
    ("axis-2a", (-1.5, -1)),
]
POINTER_SVG = """<svg id="pointer" viewBox="0 0 20 20" style="position: fixed; z-index: 9;
  width: 26px; pointer-events: none"><path d="M1,1V17L6,12H13z"
  fill="black" stroke="white"/></svg>"""


def record_frames(page):
    """Yield each frame of the animation, with its duration in milliseconds."""
    wait_for_streamlit(page)
    page.locator("[data-testid=surface][data-drawn]").wait_for()
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", POINTER_SVG)
    headline, panels = (
        page.locator(part).bounding_box() for part in (".be-headline", ".be-panels")
    )
    height = panels["y"] + panels["height"] - headline["y"] + 12
    clip = {
        "x": headline["x"] - 12,
        "y": headline["y"],
        "width": headline["width"] + 24,
        "height": height,
    }

    def capture_frame(x, y, delay_ms):
        page.evaluate(
            "style => Object.assign(pointer.style, style)", {"left": f"{x}px", "top": f"{y}px"}
        )
        page.wait_for_timeout(delay_ms)
        return Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")

    for name, target in DRAGS:
        path = np.linspace(get_center(get_handle(page, name)), convert_to_screen(page, target), 9)
        page.mouse.move(*path[0])
        page.mouse.down()
        for x, y in path:
            page.mouse.move(x, y)
            yield capture_frame(x, y, 700), 90
        page.mouse.up()
        yield capture_frame(x, y, 1200), 1100


with AppServer() as server, sync_playwright() as playwright:
    page = launch_chromium(playwright).new_page(viewport=LAPTOP_VIEWPORT)
    page.goto(server.url)
    images, durations = zip(*record_frames(page), strict=True)
palette = images[-1].quantize(128)
first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
first.save(
    Path(__file__).with_name("drag.gif"),
    append_images=rest,
    save_all=True,
    duration=durations,
    loop=0,
)
