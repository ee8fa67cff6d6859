"""Builds and reads a runtime directory, which holds each of `RUNTIME_FILES` as NAME.gz."""

from collections.abc import Callable, Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from bayes_ui.host.runtime.downloads import NUMPY_WHEEL, SHA256_BY_FILE
from bayes_ui.host.runtime.trimming import (
    UNUSED_NUMPY_PATTERNS,
    UNUSED_STDLIB_PATTERNS,
    iterate_trimmed_members,
)
from bayes_ui.host.static_cache import compress_reproducibly

NUMPY_ARCHIVE, STDLIB_ARCHIVE = "numpy.zip", "python_stdlib.zip"
RUNTIME_FILES = *SHA256_BY_FILE, NUMPY_ARCHIVE


def is_runtime_complete(directory: Path) -> bool:
    return all((directory / f"{name}.gz").is_file() for name in RUNTIME_FILES)


def read_runtime_files(directory: Path) -> dict[str, bytes]:
    return {name: (directory / f"{name}.gz").read_bytes() for name in RUNTIME_FILES}


def build_runtime(directory: Path, download_files: Callable[[Path], None]) -> None:
    """Download, trim and compress. Each file is renamed atomically, as replicas share a cache."""
    directory.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=directory) as temporary_path:
        download_directory = Path(temporary_path)
        download_files(download_directory)
        for name in RUNTIME_FILES:
            (download_directory / f"{name}.gz").write_bytes(
                compress_reproducibly(_read_download(download_directory, name))
            )
        for name in RUNTIME_FILES:
            (download_directory / f"{name}.gz").replace(directory / f"{name}.gz")


def create_uncompressed_zip(members: Iterable[tuple[str, bytes]]) -> bytes:
    """Gzipped as a whole, this is smaller than a compressed zip, and the browser inflates it."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in members:
            archive.writestr(ZipInfo(name), content)
    return buffer.getvalue()


def _read_download(download_directory: Path, name: str) -> bytes:
    if name == NUMPY_ARCHIVE:
        members = iterate_trimmed_members(download_directory / NUMPY_WHEEL, UNUSED_NUMPY_PATTERNS)
    elif name == STDLIB_ARCHIVE:
        members = iterate_trimmed_members(download_directory / name, UNUSED_STDLIB_PATTERNS)
    else:
        return (download_directory / name).read_bytes()
    return create_uncompressed_zip(members)
