"""Fragments of notes and error messages, bounded in length whatever the cells contain."""

from collections.abc import Collection

import pandas as pd

from bayes_core.text import format_list, truncate_text

MAX_QUOTED_LENGTH = 60
_MAX_LISTED_ITEMS = 5


def quote_text(text: object) -> str:
    """Return `text` in quotation marks, on one line and truncated."""
    return f'"{truncate_text(" ".join(str(text).split()), MAX_QUOTED_LENGTH)}"'


def format_quoted_list(items: Collection[object], conjunction: str = "and") -> str:
    """Quote the first few `items`, and count the rest."""
    return format_list(items, _MAX_LISTED_ITEMS, format_item=quote_text, conjunction=conjunction)


def format_positions(numbers: Collection[int], noun: str = "row") -> str:
    """Return, for example, "row 3" or "rows 3, 5 and 8"."""
    return f"{noun if len(numbers) == 1 else f'{noun}s'} {format_list(numbers, _MAX_LISTED_ITEMS)}"


def describe_first_cell(cells: pd.Series) -> str:
    """Return the column name, row number and text of the first of `cells`."""
    return f"Column {quote_text(cells.name)}, row {cells.index[0]}: {quote_text(cells.iloc[0])}"
