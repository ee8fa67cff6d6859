"""A thread-safe cache of computed results, bounded by their size in bytes."""

import pickle
from collections.abc import Callable, Hashable
from copy import copy
from threading import Condition
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from bayes_core import InputError


class _Entry(NamedTuple):
    result: Any
    size_bytes: int


def _compute_entry(key: Hashable, compute: Callable[[], object]) -> _Entry:
    """Count the key's size too, because it can exceed that of a small result."""
    try:
        result = compute()
    except InputError as error:  # a failed fit can take as long as a successful one
        result = copy(error)  # without the traceback, which would keep the table in memory
    return _Entry(result, len(pickle.dumps((key, result))))


class ResultCache:
    """An LRU cache in which concurrent requests for one key share one computation."""

    def __init__(self, max_bytes: int) -> None:
        self._entries = LRUCache[Hashable, _Entry](max_bytes, lambda entry: entry.size_bytes)
        # `cachedmethod` would create a reference cycle, which would delay freeing a removed upload.
        decorator = cached(self._entries, key=lambda key, _: key, condition=Condition())
        self._get_entry = decorator(_compute_entry)

    @property
    def used_bytes(self) -> int:
        return int(self._entries.currsize)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get_or_compute[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """An InputError from `compute` is cached too, and raised by every call."""
        result = self._get_entry(key, compute).result
        if isinstance(result, InputError):
            raise copy(result)
        return result
