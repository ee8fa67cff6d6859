"""seaborn's scatter-plot matrix, as inline SVG that inherits the page's font and text color."""

import warnings
from io import BytesIO
from itertools import combinations
from threading import Lock
from typing import Any
from xml.etree import ElementTree

import matplotlib
import seaborn as sns
from matplotlib.figure import Figure

from bayes_core.progress import report_progress, track_progress
from bayes_core.text import truncate_text
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, cache_per_analysis
from bayes_ui.markup.html import Html
from bayes_ui.penguins.state import Keys
from bayes_ui.plotting.export import SvgFragment
from bayes_ui.plotting.theme import FOREGROUND, GREY, get_class_color, get_class_outline

POINTS_PER_INCH = 72
WIDTH, HEIGHT = 900, 720
RASTER_DPI = 144  # the points are one image for each panel, because thousands would slow the page
_FOREGROUND_PLACEHOLDER = "#010203"  # replaced in the output: matplotlib rejects "currentColor"
_RC_PARAMS: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 13,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(
        ("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"),
        _FOREGROUND_PLACEHOLDER,
    ),
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), GREY),
}
_XLINK_NAMESPACE = "{http://www.w3.org/1999/xlink}"  # slide programs need `xlink:href`
_matplotlib_lock = Lock()  # matplotlib is not thread-safe


@cache_per_analysis
def draw_scatter_matrix(analysis: DatasetAnalysis, feature_keys: Keys) -> SvgFragment:
    """Draw one panel for each pair of `feature_keys`, in a lower triangle."""
    with _matplotlib_lock, matplotlib.rc_context(_RC_PARAMS), warnings.catch_warnings():
        report_progress(0)  # the request may have been cancelled while it waited for the lock
        warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts render missing glyphs
        size_inches = WIDTH / POINTS_PER_INCH, HEIGHT / POINTS_PER_INCH
        figure, svg_file = Figure(size_inches, layout="constrained"), BytesIO()
        _draw_panels(figure, analysis, feature_keys)
        figure.savefig(svg_file, format="svg", transparent=True, dpi=RASTER_DPI)
        figure.clear()
    return SvgFragment(WIDTH, HEIGHT, _convert_to_inline_svg(svg_file.getvalue()))


def _draw_panels(figure: Figure, analysis: DatasetAnalysis, feature_keys: Keys) -> None:
    points, codes = analysis.get_plotted_points(feature_keys)
    size, class_indices = len(feature_keys) - 1, range(len(analysis.class_keys))
    titles = [truncate_text(analysis.feature_names[key], 90 // size) for key in feature_keys]
    style = {
        "hue": codes,
        "style": codes,
        "palette": {index: get_class_color(index) for index in class_indices},
        "markers": {index: get_class_outline(index) for index in class_indices},
        "s": 90 / size,
        "linewidth": 0,
        "legend": False,
        "rasterized": True,
    }
    grid = figure.add_gridspec(size, size)
    for x_index, y_index in track_progress(list(combinations(range(size + 1), 2))):
        axes = figure.add_subplot(grid[y_index - 1, x_index])
        sns.scatterplot(x=points[:, x_index], y=points[:, y_index], ax=axes, **style)
        axes.set(xlabel=titles[x_index], ylabel=titles[y_index])
        axes.locator_params(nbins=4)
        axes.label_outer()


def _convert_to_inline_svg(document: bytes) -> Html:
    """Strip the namespaces, the font, and the style sheet, which would apply to the whole page."""
    root = ElementTree.fromstring(document)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {
            name.replace(_XLINK_NAMESPACE, "xlink:"): value for name, value in element.items()
        }
        element.tail = None
        if element.tag == "g":
            element.attrib.pop("id", None)  # every figure uses the same group IDs
        if style := element.get("style"):
            kept = ";".join(part for part in style.split(";") if "font-family" not in part)
            element.set("style", kept.replace(_FOREGROUND_PLACEHOLDER, FOREGROUND))
    children = (child for child in root if child.tag != "metadata" and child.find("style") is None)
    # ElementTree escapes the text and attributes that it serializes.
    return Html("".join(ElementTree.tostring(child, encoding="unicode") for child in children))
