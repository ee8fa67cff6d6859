"""A figure as a standalone SVG file, with its legend and an optional caption."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from bayes_core import Gaussian
from bayes_core.text import truncate_text
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.framework.protocol import FileExport, PlotlyFigure
from bayes_ui.markup.formatting import format_number, format_point
from bayes_ui.markup.html import Html, render_html
from bayes_ui.plotting.svg import (
    MAX_LABEL_LENGTH,
    LegendEntry,
    estimate_text_width,
    render_svg_text,
)
from bayes_ui.plotting.theme import BACKGROUND

# Impress takes only the first family, and substitutes a wider font if that is not installed.
FONT_FAMILY = "Arial, Helvetica, sans-serif"
FONT_SIZE, LINE_HEIGHT, MARGIN = 16, 23, 14
LINE_FILL_RATIO = 0.9  # leaves space for a wider fallback font


@dataclass(frozen=True)
class SvgFragment:
    width: float
    height: float
    body: Html
    legend: Sequence[LegendEntry] = ()


@dataclass(frozen=True)
class FigureExport:
    """A figure that can be downloaded. `title` and `caption` appear only if they are asked for."""

    fragment: SvgFragment
    title: str
    caption: Sequence[str]  # each item starts a new line
    surface_figure: PlotlyFigure | None = None


def export_figure(figure: FigureExport, action: DownloadFigure, file_stem: str) -> FileExport:
    title, caption = (figure.title, figure.caption) if action.caption else ("", ())
    svg = render_standalone_svg(figure.fragment, title, caption)
    return FileExport(f"{file_stem}.{action.format}", svg, figure.surface_figure)


def format_class_caption(
    name: str, gaussian: Gaussian, prior: float, prefixes: tuple[str, str, str], mean_digits: int
) -> str:
    """List a class's mean, covariance and prior, each after its own one of `prefixes`."""
    matrix = "; ".join(" ".join(format_number(entry, 4) for entry in row) for row in gaussian.cov)
    mean = format_point(gaussian.mean, mean_digits, gaussian.sigma.min())
    values = mean, f"[{matrix}]", format_number(prior, 4)
    return f"{name}: {', '.join(map(' '.join, zip(prefixes, values, strict=True)))}."


def render_standalone_svg(
    fragment: SvgFragment, title: str = "", caption: Sequence[str] = ()
) -> Html:
    elements, x, y = [fragment.body], fragment.width, fragment.height
    for swatch, label in fragment.legend:
        label = truncate_text(label, MAX_LABEL_LENGTH)
        entry_width = 46 + estimate_text_width(label, FONT_SIZE) / LINE_FILL_RATIO
        if x + entry_width > fragment.width:
            x, y = 0, y + LINE_HEIGHT
        elements.append(
            render_html(t'<g transform="translate({x + 12:.0f} {y - 5:.0f})">{swatch}</g>')
        )
        elements.append(render_svg_text(x + 30, y, label))
        x += entry_width
    if title:
        y += 38
        heading = render_svg_text(0, y, truncate_text(title))
        elements.append(render_html(t'<g font-size="22" font-weight="700">{heading}</g>'))
    for paragraph in caption:
        text_width = estimate_text_width(paragraph or " ", FONT_SIZE)
        line_length = int(LINE_FILL_RATIO * fragment.width * len(paragraph) / text_width)
        for line in textwrap.wrap(paragraph, max(line_length, 1)):
            y += LINE_HEIGHT
            elements.append(render_svg_text(0, y, line))
    width, height = fragment.width + 2 * MARGIN, y + 2 * MARGIN
    return render_html(
        t'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        t'width="{width}" height="{height}" viewBox="{-MARGIN} {-MARGIN} {width} {height}" '
        t'font-family="{FONT_FAMILY}" font-size="{FONT_SIZE}">'
        t"{t'<title>{title}</title>' if title else ''}"
        t'<rect x="{-MARGIN}" y="{-MARGIN}" width="{width}" height="{height}" '
        t'style="fill:{BACKGROUND}"/>{elements}</svg>'
    )
