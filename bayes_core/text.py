"""Text formatting shared by the table reader and the pages.

This module imports only the standard library, so that the browser's worker can use it.
"""

import unicodedata
from collections.abc import Callable, Collection
from itertools import chain, count, dropwhile, islice

FORMULA_PREFIXES = "-+=@＝＋－＠"


def truncate_text(text: str, max_length: int = 40) -> str:
    """Truncate text that is too long, ending it with an ellipsis.

    Parameters
    ----------
    text : str
    max_length : int, default 40
        Maximum length of the result, including the ellipsis.

    Returns
    -------
    str
    """
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"


def format_list[Item](
    items: Collection[Item],
    limit: int | None = None,
    *,
    format_item: Callable[[Item], str] = str,
    conjunction: str = "and",
) -> str:
    """Join items as an English list, such as "a, b and c".

    Parameters
    ----------
    items : collection
    limit : int, optional
        Maximum number of items to show. The rest are counted, as in "a, b and 3 more".
    format_item : callable, default str
        Applied only to the items that are shown.
    conjunction : str, default "and"
        The word before the last item.

    Returns
    -------
    str
        Empty if there are no items.
    """
    parts = [format_item(item) for item in islice(items, limit)]
    if omitted_count := len(items) - len(parts):
        parts.append(f"{omitted_count:,} more")
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def escape_spreadsheet_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula.

    Parameters
    ----------
    text : str
        A name or label. A signed number is escaped too, so do not pass measurements.

    Returns
    -------
    str
        Escaped if its first character, after any spaces and control characters, is one of
        `FORMULA_PREFIXES`.
    """
    visible = dropwhile(lambda character: unicodedata.category(character)[0] in "ZC", text)
    return f"'{text}" if next(visible, " ") in FORMULA_PREFIXES else text


def reserve_unique_name(
    name: str,
    used_names: set[str],
    *,
    stem: str | None = None,
    normalize: Callable[[str], str] = str,
) -> str:
    """Return the first unused name of "name", "name (2)", "name (3)" and so on.

    Parameters
    ----------
    name : str
    used_names : set of str
        The normalized names in use. The result is added to this set.
    stem : str, optional
        Replaces `name` in the numbered forms, for example to leave space for the number.
    normalize : callable, default str
        Maps names that count as equal to the same string, such as `str.lower`.

    Returns
    -------
    str
    """
    candidates = chain([name], (f"{stem or name} ({number})" for number in count(2)))
    unique_name = next(c for c in candidates if normalize(c) not in used_names)
    used_names.add(normalize(unique_name))
    return unique_name
