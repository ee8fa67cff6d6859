"""Caches bytecode between starts of the worker. web/worker.js stores the cache in IndexedDB.

Compiling is most of Python's start. The server cannot do it, because its Python is another version.
Python imports this module ahead of Pyodide's own, and what it imports is not cached.
"""

import marshal
import sys
from _imp import source_hash
from types import CodeType

CACHE_PATH = "/bytecode"  # as in web/worker.js


class BytecodeCache:
    """Maps the path and the hash of a source file to its code, so no entry can be stale."""

    def __init__(self, serialized_cache: bytes) -> None:
        self._loaded: dict[tuple[str, bytes], CodeType] = (
            marshal.loads(serialized_cache) if serialized_cache else {}
        )
        self._used: dict[tuple[str, bytes], CodeType] = {}

    def compile_source(self, path: str, source: bytes) -> CodeType:
        key = path, source_hash(0, source)
        if key not in self._used:
            code = self._loaded.get(key)
            self._used[key] = code or compile(source, path, "exec", dont_inherit=True)
        return self._used[key]

    def precompile_archive(self, archive_path: str) -> None:
        """Compile the archive's modules without running them, unless a cache was loaded."""
        from zipfile import ZipFile  # imported late, so that it is cached too

        if not self._loaded:
            with ZipFile(archive_path) as archive:
                for name in archive.namelist():
                    self.compile_source(f"{archive_path}/{name}", archive.read(name))

    def serialize_changes(self) -> bytes | None:
        """Return the entries that were used, or None if all came from `serialized_cache`."""
        return None if self._used.keys() <= self._loaded.keys() else marshal.dumps(self._used)


def _install_cache() -> BytecodeCache:
    with open(CACHE_PATH, "rb") as file:
        cache = BytecodeCache(file.read())
    # Without the cache, zipimport also compiles each module twice.
    vars(sys.modules["zipimport"])["_compile_source"] = cache.compile_source
    sys.modules["_frozen_importlib_external"].SourceFileLoader.source_to_code = (
        lambda _, source, path: cache.compile_source(path, source)
    )
    return cache


if __name__ == "sitecustomize":
    bytecode_cache = _install_cache()
