"""Colors, marker shapes and dash patterns. A class has the same ones in every figure."""

from collections.abc import Sequence

import numpy as np

from bayes_core.arrays import Array

# seaborn's "colorblind" palette, copied because the worker cannot import seaborn. Its fourth and
# fifth colors are swapped, because vermilion is hard to tell from the second class's orange.
PALETTE = (
    *("#0173b2", "#de8f05", "#029e73", "#cc78bc", "#d55e00"),
    *("#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"),
    # Twenty more, for a table's 30 classes. Each is the mid-lightness color farthest in Oklab from
    # the earlier ones, and twice as far from those with its marker shape.
    *("#3344ee", "#22dd33", "#00ccaa", "#aa00bb", "#885566"),
    *("#bb0033", "#ff77ff", "#227722", "#ff6677", "#2288ff"),
    *("#7722dd", "#00aa00", "#aabb22", "#dd44dd", "#ee1133"),
    *("#6655aa", "#aa99ff", "#bbbbbb", "#776622", "#0099bb"),
)
# The browser resolves these two, so a change of theme needs no render.
FOREGROUND, BACKGROUND = "currentColor", "var(--background)"
GREY = "#8a8f98"
ACCENT = "#8b62e8"  # for a decision rule other than the Bayes rule


def _create_polygon(vertex_count: int, start_degrees: float, radii: Sequence[float]) -> Array:
    angles = np.radians(start_degrees + np.arange(vertex_count) * 360 / vertex_count)
    return np.c_[np.cos(angles), np.sin(angles)] * np.resize(radii, vertex_count)[:, None]


def _create_cross(arm_length: float, half_width: float) -> Array:
    arm = np.array(
        [arm_length - half_width * 1j, arm_length + half_width * 1j, half_width * (1 + 1j)]
    )
    vertices = np.outer(1j ** np.arange(4), arm).ravel()
    return np.c_[vertices.real, vertices.imag]


# The classes' unit outlines by glyph, with y upward. The star is reserved for the observation.
OUTLINES = {
    "●": _create_polygon(16, 0, [1]),
    "▲": _create_polygon(3, 90, [1.35]),
    "■": _create_polygon(4, 45, [1.25]),
    "◆": _create_polygon(4, 0, [1.25]),
    "▼": _create_polygon(3, -90, [1.35]),
    "✚": _create_cross(1.35, 0.5),
    "▶": _create_polygon(3, 0, [1.35]),
    "◀": _create_polygon(3, 180, [1.35]),
}
CIRCLE, DIAMOND, STAR = OUTLINES["●"], OUTLINES["◆"], _create_polygon(10, 90, [1.4, 0.65])
DASHES = "none", "9 6", "3 3", "9 3 3 3", "16 5", "14 3 3 3 3 3"


def get_class_color(color_index: int) -> str:
    return PALETTE[color_index % len(PALETTE)]


def get_class_glyph(color_index: int) -> str:
    return list(OUTLINES)[color_index % len(OUTLINES)]


def get_class_outline(color_index: int) -> Array:
    return OUTLINES[get_class_glyph(color_index)]


def get_class_dash(color_index: int) -> str:
    return DASHES[color_index % len(DASHES)]


def lighten_color(hex_color: str) -> str:
    """Mix a "#rrggbb" color with 60 % white."""
    return "#" + bytes((2 * value + 3 * 255) // 5 for value in bytes.fromhex(hex_color[1:])).hex()
