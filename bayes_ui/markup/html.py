"""The t-string renderer. Markup has the type `Html`, and every other `str` is escaped."""

from collections.abc import Iterable, Mapping
from html import escape
from string.templatelib import Template


class Html(str):
    """Markup that is safe to insert into a page.

    Build it with `render_html`. Call `Html` itself only on a literal, or on an f-string of numbers.
    """

    __slots__ = ()

    def __add__(self, other: str) -> Html:
        return Html(str.__add__(self, to_html(other)))

    def __radd__(self, other: str) -> Html:
        return Html(str.__add__(to_html(other), self))


EMPTY_HTML = Html()


def render_html(template: Template) -> Html:
    """Render a t-string, passing each interpolated value through `to_html`."""
    strings = template.strings
    parts = [strings[0]]
    for index, field in enumerate(template.interpolations, start=1):
        value = field.value
        if field.format_spec:
            value = escape(format(value, field.format_spec))
        # The exact-type checks are shortcuts for `to_html`: a drag renders hundreds of values.
        elif type(value) is str:
            value = escape(value)
        elif type(value) in (int, float):
            value = str(value)
        elif type(value) is not Html:
            value = to_html(value)
        parts += value, strings[index]
    return Html("".join(parts))


def to_html(value: object) -> Html:
    """Keep `Html`, render a t-string, concatenate an iterable's items, and escape anything else."""
    if isinstance(value, str):
        return value if isinstance(value, Html) else Html(escape(value))
    if isinstance(value, Template):
        return render_html(value)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return join_html(value)
    return Html(escape(str(value)))


def join_html(items: Iterable[object], separator: str = "") -> Html:
    return Html(to_html(separator).join(map(to_html, items)))


def render_attributes(**attributes: str) -> Html:
    """Render each non-empty attribute after a space. `aria_label` becomes `aria-label`."""
    return join_html(
        t' {name.rstrip("_").replace("_", "-")}="{value}"'
        for name, value in attributes.items()
        if value
    )
