"""Text elements and tables. A `str` argument is escaped, and an `Html` one is kept."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string.templatelib import Template
from typing import Literal

from bayes_ui.markup.html import Html, render_attributes, render_html, to_html
from bayes_ui.plotting.theme import get_class_color, get_class_glyph

type Content = str | Template


@lru_cache(maxsize=256)  # a drag does not change the names
def render_class_name(color_index: int, name: str) -> Html:
    """Render a class's name after its marker's glyph."""
    color, glyph = get_class_color(color_index), get_class_glyph(color_index)
    return render_html(t'<span aria-hidden="true" style="color:{color}">{glyph}</span>\u00a0{name}')


def render_paragraph(content: Content, css_class: str = "") -> Html:
    return render_html(t"<p{render_attributes(class_=css_class)}>{content}</p>")


def render_strong(content: Content) -> Html:
    return render_html(t"<strong>{content}</strong>")


def render_notice(message: str, level: Literal["warning", "info"] = "warning") -> Html:
    return render_html(t'<p class="be-notice be-{level}" role="status">{message}</p>')


def render_table(header: Sequence[object], rows: Iterable[Sequence[object]], label: str) -> Html:
    """Render a table whose first column holds row headers. Columns with letters align left."""
    cells = [[to_html(cell) for cell in row] for row in rows]
    alignments = [
        Html(' class="be-text-column"' if any(_has_letters(row[index]) for row in cells) else "")
        for index in range(len(header))
    ]
    head = (
        t'<th scope="col"{alignment}>{title}</th>'
        for alignment, title in zip(alignments, header, strict=True)
    )

    def render_row(row: list[Html]) -> Template:
        aligned_cells = zip(alignments[1:], row[1:], strict=True)
        data_cells = (t"<td{alignment}>{cell}</td>" for alignment, cell in aligned_cells)
        return t'<tr><th scope="row">{row[0]}</th>{data_cells}</tr>'

    return render_html(
        t'<div class="be-table" role="group" tabindex="0" aria-label="{label}"><table>'
        t"<thead><tr>{head}</tr></thead><tbody>{map(render_row, cells)}</tbody></table></div>"
    )


def _has_letters(markup: Html) -> bool:
    return any(map(str.isalpha, re.sub(r"<[^>]*>|&#?\w+;", "", markup)))
