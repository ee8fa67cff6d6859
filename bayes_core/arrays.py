"""Turning what callers pass into float arrays."""

import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayes_core.data_frames import convert_to_numpy, get_columns, get_keys, is_data_frame, is_pandas
from bayes_core.errors import InputError
from bayes_core.name_matching import has_common_name, match_names

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Rows = ArrayLike  # (n, d): an array, a list of rows, a data frame or a mapping of columns

_PLAIN_TYPES = frozenset({np.ndarray, list, tuple, float, int, np.float64})
# numpy casts these dtype kinds to float without an error: complex, timedelta, datetime, structured.
_NON_REAL_KINDS = "cmMV"


def as_floats(values: Any, what: str) -> Array:
    """`values` as a float array, with NaN for whatever is missing."""
    try:
        is_plain = type(values) in _PLAIN_TYPES
        if is_plain or not is_pandas(values):
            array = np.asarray(values) if is_plain else convert_to_numpy(values)
            if array.dtype.kind not in _NON_REAL_KINDS:
                return array.astype(float, copy=False)
        else:
            dtypes = values.dtypes if values.ndim == 2 else [values.dtype]
            if all(dtype.kind not in _NON_REAL_KINDS for dtype in dtypes):
                return values.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{what} must hold real numbers only, in rows of equal length.")


def as_rows(
    X: Any, features: tuple[str, ...] | None = None, what: str = "X"
) -> tuple[Array, tuple[str, ...] | None]:
    """An (n, d) array and its column names, if any. Named columns are ordered as `features`."""
    if type(X) is np.ndarray:
        rows, names = as_floats(X, what), None
    elif is_data_frame(X) or isinstance(X, Mapping):
        rows, names = _stack_columns(X, what)
    elif isinstance(X, list | tuple) and any(hasattr(kind, "keys") for kind in set(map(type, X))):
        rows, names = _stack_records(X, features, what)
    else:
        rows, names = as_floats(X, what), None
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(
            f"{what} has shape {rows.shape}, but must be (rows, features). "
            "Write one point as [[x, y]] and one feature as [[x1], [x2]]."
        )
    if names and features and names != features:
        return rows[:, match_names(names, features, what, "feature")], features
    return rows, names


def _stack_columns(table: Any, what: str) -> tuple[Array, tuple[str, ...]]:
    """Convert a data frame or a mapping of columns, naming the column that is not numeric."""
    if is_pandas(table):
        with suppress(InputError):  # the conversion by column, below, names the column
            return as_floats(table, what), tuple(map(str, table.columns))
    columns = get_columns(table, what)
    arrays = [as_floats(column, f"Column {name!r} of {what}") for name, column in columns]
    return as_floats(arrays, what).T, tuple(str(name) for name, _ in columns)


def _stack_records(
    records: Sequence[Any], features: tuple[str, ...] | None, what: str
) -> tuple[Array, tuple[str, ...] | None]:
    """Convert rows that are mappings or series. The first one's keys stand in for `features`."""
    keys = get_keys(records[0])
    if not features and keys and not _is_default_index(keys):
        features = tuple(map(str, keys))
    rows = [
        convert_to_vector(record, features, f"Row {index} of {what}", "feature")
        for index, record in enumerate(records)
    ]
    return as_floats(rows, what), features


def convert_to_vector(
    values: Any, names: Sequence[Hashable] | None, what: str, name_kind: str
) -> Array:
    """Convert to floats, ordering a mapping, a pandas series or a one-row frame as `names`.

    Other values are read by position, and so is a series with the default index 0, 1, 2, ...,
    unless one of those numbers is in `names`. The caller validates the shape.
    """
    if type(values) in _PLAIN_TYPES:
        return as_floats(values, what)
    keys: Sequence[Hashable] | None
    if is_data_frame(values):
        rows, keys = _stack_columns(values, what)
        if rows.shape[:-1] != (1,):
            raise InputError(
                f"{what} is a data frame of shape {rows.shape}. Give one row, with a column for "
                f"each {name_kind}."
            )
        vector = rows[0]
    else:
        keys = get_keys(values)
        vector = as_floats(list(values.values()) if isinstance(values, Mapping) else values, what)
    if keys is None or names is None:
        return vector
    if is_pandas(values) and _is_default_index(keys) and not has_common_name(keys, names):
        return vector
    return vector[match_names(keys, names, what, name_kind)]


def _is_default_index(keys: Sequence[Hashable]) -> bool:
    return all(isinstance(key, int) and key == index for index, key in enumerate(keys))


def convert_to_tuple(values: Any, what: str) -> tuple[Any, ...]:
    """Convert an ordered collection, such as a list, an array or a series, to Python values."""
    if type(values) in (tuple, list):
        return tuple(values)
    for method_name in ("to_pylist", "to_list", "tolist"):
        if hasattr(type(values), method_name):
            values = getattr(values, method_name)()
            break
    if not isinstance(values, Iterable) or isinstance(values, set | frozenset):
        raise InputError(f"{what} must be a list or another sequence, got {values!r:.40}.")
    return tuple(values)


def convert_to_label_vector(y: Any, row_count: int) -> Any:
    """Convert `y` to an array or pandas object of shape (row_count,), keeping the labels' types."""
    if isinstance(y, list | tuple):
        y = np.fromiter(y, dtype=object)
    elif type(y) is not np.ndarray and not is_pandas(y):
        with suppress(TypeError, ValueError):  # the shape test, below, refuses it
            y = convert_to_numpy(y)
    shape = y.shape if isinstance(y, np.ndarray) or is_pandas(y) else ()
    if shape != (row_count,):
        raise InputError(f"X has {row_count} rows but y has shape {shape}. Give one label a row.")
    return y


def as_positions(values: Any, count: int, what: str) -> list[int]:
    """Different positions among `count` things. As in Python, −1 is the last."""
    try:
        # A boolean mask would otherwise be read as the positions 0 and 1.
        positions = [range(count)[_convert_to_index(value)] for value in values]
    except (TypeError, IndexError):
        positions = None
    if positions is None or len(set(positions)) < len(positions):
        raise InputError(f"{what} are {values!r}. Give different positions from 0 to {count - 1}.")
    return positions


def _convert_to_index(value: Any) -> int:
    if isinstance(value, bool):
        raise TypeError
    return operator.index(value)


def is_fraction(value: Any) -> bool:
    """Return whether `value` is a real number from 0 to 1."""
    return isinstance(value, Real) and not value < 0 and bool(value <= 1)


def column_name(names: tuple[str, ...] | None, index: int) -> str:
    return f"column {names[index]!r}" if names else f"column {index}"


def refuse_cells(bad: NDArray[np.bool_], names: tuple[str, ...] | None, complaint: str) -> None:
    """Raise for the first marked cell of an (n, d) table, if there is one."""
    if bad.any():
        row, column = np.argwhere(bad)[0].tolist()
        raise InputError(f"Row {row}, {column_name(names, column)} {complaint}")


def frozen(values: ArrayLike) -> NDArray[Any]:
    """A read-only copy."""
    array = np.array(values)
    array.flags.writeable = False
    return array
