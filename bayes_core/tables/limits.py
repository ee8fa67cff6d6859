"""Limits on a table's size, which bound the memory for one upload, and on its values."""

from bayes_core.errors import InputError

MEGABYTE = 2**20
MAX_MEGABYTES = 25
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELLS = 6_000_000
MAX_SHEET_CELLS = 3_000_000  # a sheet is loaded whole, at about 75 bytes a cell
MAX_UNPACKED_MEGABYTES = 160
MAX_FEATURES = 100
MAX_CLASSES = 30
MAX_HEADER_SEARCH_ROWS = 100  # empty rows are not counted
MAX_ROW_NUMBER = 2**20  # Excel may export every empty row of a sheet, and has this many
WORKBOOK_TIMEOUT_SECONDS = 60

MAX_MAGNITUDE = 1e145  # a sum of MAX_ROWS squares must not overflow
MIN_CLASS_RANGE = 1e-145  # the inverse of a covariance must not overflow
# A column's range divided by one class's range. At the limit, a plot's coordinates resolve that
# class to 3 or 4 digits.
MAX_RANGE_RATIO = 1e12


def enforce_limit(size: float, limit: int, unit: str) -> None:
    """Raise `InputError` if `size` exceeds `limit`. The message gives `limit` in `unit`."""
    if size > limit:
        raise InputError(
            f"The table has more than {limit:,} {unit}, which is the limit. "
            "Keep a sample of the rows, or only the columns that you need."
        )
