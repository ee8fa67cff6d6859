"""Matching keys and column names to a model's class labels or feature names."""

from collections import Counter
from collections.abc import Hashable, Sequence

from bayes_core.errors import InputError


def match_names(
    keys: Sequence[Hashable], names: Sequence[Hashable], argument_name: str, name_kind: str
) -> list[int]:
    """Return the index in `keys` of each of `names`.

    Parameters
    ----------
    keys : sequence
        The caller's keys or column names. A key matches a name that is equal or has the same
        text, since most data frames allow only text as a column name.
    names : sequence
        The model's class labels or feature names.
    argument_name, name_kind : str
        For the error message: the argument that holds `keys`, and "class" or "feature".

    Raises
    ------
    InputError
        If a key is unknown or repeated, or a name has no key. The message names it.
    """
    indices = _find_name_indices(keys, names)
    counts = Counter(indices)
    unknown = [key for key, index in zip(keys, indices, strict=True) if index is None]
    repeated = [key for key, index in zip(keys, indices, strict=True) if counts[index] > 1]
    missing = [name for index, name in enumerate(names) if index not in counts]
    if unknown:
        cause = f"has the unknown {name_kind} {unknown[0]!r}"
    elif repeated:
        cause = f"repeats the {name_kind} {repeated[0]!r}"
    elif missing:
        cause = f"lacks the {name_kind} {missing[0]!r}"
    else:
        return [indices.index(index) for index in range(len(names))]
    remedy = ", with NaN where not measured" if name_kind == "feature" else ""
    raise InputError(f"{argument_name} {cause}. Give each of {list(names)} once{remedy}.")


def has_common_name(keys: Sequence[Hashable], names: Sequence[Hashable]) -> bool:
    """Return whether any of `keys` matches one of `names`, as in `match_names`."""
    return any(index is not None for index in _find_name_indices(keys, names))


def _find_name_indices(keys: Sequence[Hashable], names: Sequence[Hashable]) -> list[int | None]:
    by_value = {name: index for index, name in enumerate(names)}
    by_text = {str(name): index for index, name in enumerate(names)}
    hashable_keys = (key if isinstance(key, Hashable) else str(key) for key in keys)
    return [by_value.get(key, by_text.get(str(key))) for key in hashable_keys]
