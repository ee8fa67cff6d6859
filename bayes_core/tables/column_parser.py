"""Infer whether a column is numeric and which decimal mark it uses, and parse it."""

import numpy as np
from numpy.typing import NDArray

from bayes_core.errors import InputError
from bayes_core.tables.cells import (
    MISSING_PATTERN,
    NUMBER_PATTERN,
    NUMBER_PATTERN_BY_DECIMAL,
    TextSeries,
    contains_text,
    is_missing_text,
    match_cells,
    parse_numbers,
)
from bayes_core.tables.limits import MAX_CLASSES
from bayes_core.tables.messages import describe_first_cell, format_positions
from bayes_core.tables.name_roles import infer_role

DECIMAL_MARK_NAMES = {".": "point", ",": "comma"}
# Valid only with a decimal point. A point before exactly three digits may separate thousands.
_PLAIN_FRACTION_PATTERN = r"-?[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,})"
# Without a space, the only one-letter units are g, m and s, because "3a" is usually a label.
_UNIT_PATTERN = r"[ \xa0][a-zA-Zµ/²³]{1,6}|[ \xa0]?[%$€£°][CF]?|[a-zµ/²³]{2,3}|[gms]"
# A number with a prefix or suffix: (1.5), 1.5-, <0.1, $5 or 5 mg.
_AFFIXED_NUMBER_PATTERN = (
    rf"\({NUMBER_PATTERN}\)|(?:[<>≤≥~]|-?[$€£¥]) ?{NUMBER_PATTERN}"
    rf"|{NUMBER_PATTERN}(?:-|{_UNIT_PATTERN})"
)
_DATE_PATTERN = r"[0-9]+[-./:][0-9]+[-./:].*"
# A mistyped number, such as 1O or 1.2.3, or a spreadsheet error, such as #DIV/0!.
_TYPO_PATTERN = (
    r"[-.,OoIl]*[0-9][-0-9.,OoIl]*[.,OoIl][0-9]*|[0-9]+[.,OoIl`'*?]|[OoIl][0-9]*|#.+[!?]"
)


class ColumnParser:
    """The cells of one column, matched against the number pattern of each decimal mark.

    Parameters
    ----------
    cells : Series of str
        Cleaned cells, indexed by row number and named after the column.

    Attributes
    ----------
    is_numeric : bool
        Whether the column is intended to be numeric, even if some cells are invalid.
    point_margin : int
        The number of cells that require a decimal point, minus those that require a comma.
    """

    def __init__(self, cells: TextSeries) -> None:
        self.cells, self._role = cells, infer_role(str(cells.name))
        # On a small table, compiling the full patterns takes longer than matching them.
        is_plain = match_cells(cells, _PLAIN_FRACTION_PATTERN)
        self._is_valid = {
            mark: match_cells(cells, pattern, ~is_plain)
            for mark, pattern in NUMBER_PATTERN_BY_DECIMAL.items()
        }
        self._is_valid["."] |= is_plain
        self._is_number = self._is_valid["."] | self._is_valid[","]
        self._is_text = ~(self._is_number | match_cells(cells, MISSING_PATTERN, ~self._is_number))
        # A cell such as 1,234 is valid with either mark, but its value depends on the mark.
        is_valid_with_both = self._is_valid["."] & self._is_valid[","]
        self._is_ambiguous = match_cells(cells, ".*[.,].*", is_valid_with_both)
        self.is_numeric = self._infer_is_numeric()
        self.point_margin = (
            int(self._is_valid["."].sum() - self._is_valid[","].sum()) if self.is_numeric else 0
        )

    def _infer_is_numeric(self) -> bool:
        """Distinguish measurements with typos from labels, ids and remarks that include numbers."""
        role = self._role
        if not self._is_number.any():  # an empty column is numeric, as in pandas
            return bool(is_missing_text(self.cells).all())
        if not self._is_text.any():
            # Conversion would drop an id's leading zeros, or its digits after the 15th.
            return not (role == "id" and match_cells(self.cells, "0[0-9]+|[0-9]{16,}").any())
        numbers, texts = self.cells[self._is_number], self.cells[self._is_text]
        is_integer, number_count = match_cells(numbers, "-?[0-9]+").all(), len(numbers)
        unique_number_count, unique_text_count = numbers.nunique(), texts.nunique()
        is_counter = role == "counter" and is_integer and unique_number_count == number_count
        if is_counter or role in ("id", "remark") or (role == "class" and is_integer):
            return False
        # Levels such as 0, 5 mg and 10 mg are labels, although most of them have a unit.
        has_levels = is_integer and unique_number_count <= 2 and unique_text_count <= MAX_CLASSES
        if (
            match_cells(texts, f"{_AFFIXED_NUMBER_PATTERN}|{_TYPO_PATTERN}").all()
            and not has_levels
        ):
            return True
        has_much_text = len(texts) > number_count or unique_text_count > max(3, number_count // 10)
        if has_much_text or (role == "group" and is_integer):
            return False
        if not is_integer or unique_number_count > MAX_CLASSES:
            return True
        # Among few distinct integers, text is one more label. It is an invalid cell instead if the
        # integers form a scale of 7 or more values and the text never repeats, or if they are
        # mostly unique.
        is_scale = unique_text_count == len(texts) and unique_number_count >= 7
        is_mostly_unique = 2 * unique_number_count > number_count
        return (is_scale or is_mostly_unique) and not match_cells(texts, "(?i)other").all()

    def infer_decimal(self, file_decimal: str | None, separator: str) -> str | None:
        """Return the decimal mark, or None if it affects the values and cannot be inferred."""
        if not self._is_ambiguous.any():
            return choose_decimal(self.point_margin) or file_decimal or "."
        if file_decimal is None and separator == ",":
            # A program that separates cells with commas does not group thousands with points.
            return None if self.cells[self._is_ambiguous].str.contains(",").any() else "."
        return file_decimal

    def parse_values(self, decimal: str | None, notes: list[str]) -> NDArray[np.float64 | np.int64]:
        """Return the numbers. Raise `InputError` for a cell that is invalid with `decimal`."""
        if decimal is None:
            raise InputError(
                f"{describe_first_cell(self.cells[self._is_ambiguous])} is ambiguous: its mark may "
                "separate decimals or thousands, and nothing else in the file shows which. "
                "Choose the decimal mark."
            )
        if (is_invalid := self._is_text | (self._is_number & ~self._is_valid[decimal])).any():
            invalid_cells = self.cells[is_invalid]
            first_cell, other_rows = describe_first_cell(invalid_cells), invalid_cells.index[1:]
            others = (
                f" The same goes for {format_positions(other_rows)}." if len(other_rows) else ""
            )
            raise InputError(
                f"{first_cell} is not a number when the decimal mark is a "
                f"{DECIMAL_MARK_NAMES[decimal]}.{others} "
                "Use one decimal mark throughout, or choose the other mark."
                if self._is_number[is_invalid.argmax()]
                else f"{first_cell} is not a number.{others} "
                "Write a plain number, or leave the cell empty if it was not measured."
            )
        values = parse_numbers(self.cells, decimal, self._is_valid[decimal])
        has_decimal = contains_text(self.cells, decimal)
        if (is_grouped := self._is_ambiguous & ~has_decimal).any():
            notes.append(
                f"{describe_first_cell(self.cells[is_grouped])} is read as "
                f"{values[is_grouped][0]:.0f}."
            )
        is_integer = (
            not has_decimal.any() and ((np.abs(values) < 2**53) & (values == values.round())).all()
        )
        return values.astype(np.int64) if is_integer else values

    def explain_text_column(self) -> str | None:
        """Return a note if the column resembles measurements but is read as text.

        This is a note rather than an error, because a value such as "5 mg" may be a class label.
        """
        if (
            self.is_numeric
            or self._role in ("id", "class", "time", "remark")
            or not self._is_text.any()
        ):
            return None
        texts = self.cells[self._is_text]
        is_quantity = match_cells(
            texts, f"{_AFFIXED_NUMBER_PATTERN}|{NUMBER_PATTERN}.*"
        ) & ~match_cells(texts, _DATE_PATTERN)
        if is_quantity.mean() > 0.5 or self._is_number.sum() > len(texts):
            return (
                f"{describe_first_cell(texts)} is not a plain number, "
                "so the column is read as text."
            )
        return None


def choose_decimal(point_margin: int) -> str | None:
    """Return the decimal mark that more cells require, or None for a tie."""
    return None if point_margin == 0 else "." if point_margin > 0 else ","
