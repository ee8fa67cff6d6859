"""Access to the data frames and series of pandas, polars, Arrow and other libraries.

Objects are recognised by the attributes of their type, and narwhals is imported only after that,
because the browser's worker has numpy alone. pandas objects are read directly: narwhals supports
neither their row index nor repeated column names.
"""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core.errors import InputError


def is_pandas(values: object) -> bool:
    """Return whether `values` is a data frame or series with the pandas API."""
    return hasattr(type(values), "iloc") and hasattr(type(values), "to_numpy")


def is_data_frame(values: object) -> bool:
    """Return whether `values` is a data frame of any library."""
    return hasattr(type(values), "columns")


def get_keys(values: Any) -> list[Hashable] | None:
    """Return the keys of a mapping or the index of a pandas series, and None for other values."""
    if isinstance(values, Mapping) or (is_pandas(values) and values.ndim == 1):
        return list(values.keys())
    return None


def get_columns(table: Any, argument_name: str) -> list[tuple[Hashable, Any]]:
    """Return the (name, column) pairs of a data frame or of a mapping of columns."""
    if isinstance(table, Mapping) or is_pandas(table):
        return list(table.items())
    import narwhals as nw

    try:
        frame = nw.from_native(table, pass_through=True)
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):  # such as an Arrow record batch
            frame = nw.from_arrow(table, backend="pyarrow")
    except (TypeError, ValueError) as error:
        raise InputError(f"{argument_name} cannot be read as a data frame. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        raise InputError(
            f"{argument_name} is a lazy {type(table).__name__}, whose rows have no fixed order. "
            "Collect it into a data frame first."
        )
    return [(column.name, column) for column in frame.iter_columns()]


def convert_to_numpy(values: Any) -> NDArray[Any]:
    """Convert a series or array-like to an array in which a missing value is None or NaN."""
    if hasattr(type(values), "filled"):  # a masked array, whose mask np.asarray would drop
        data = values.data if values.dtype.kind == "f" else values.data.astype(object)
        return np.where(values.mask, np.nan, data)
    if hasattr(type(values), "__arrow_c_stream__") and not is_data_frame(values):
        import narwhals as nw

        series = nw.from_native(values, series_only=True, pass_through=True)
        # Arrow's own conversion replaces the nulls of a dictionary array by one of its values.
        if isinstance(series, nw.Series) and series.null_count() and not series.dtype.is_numeric():
            return np.fromiter(series.to_list(), dtype=object)
    return np.asarray(values)
