"""Removes from numpy and the standard library what the worker never runs or reads.

The lists name what to exclude, so that new worker code finds any ordinary module.
"""

import ast
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile

# Networking, processes, terminals and development tools have no use in a worker.
_UNUSED_STDLIB_MODULES = """
    _pydatetime _pyio _pyrepl argparse bdb cProfile cmd compileall configparser dbm difflib doctest
    email fileinput ftplib getopt getpass http imaplib mailbox mimetypes modulefinder
    multiprocessing netrc optparse pdb pickletools plistlib poplib profile pstats pty pyclbr pydoc
    rlcompleter shelve smtplib socketserver sqlite3 tabnanny tarfile timeit trace unittest wave
    wsgiref xml xmlrpc zipapp zoneinfo
"""
UNUSED_STDLIB_PATTERNS = (
    *(f"{name}[./]*" for name in _UNUSED_STDLIB_MODULES.split()),
    *("encodings/cp[!4]*", "encodings/iso*", "encodings/mac_*"),  # zipfile needs cp437
    *("importlib/metadata/*", "urllib/request.py"),
)
UNUSED_NUMPY_PATTERNS = (
    *("*/tests/*", "*/include/*", "*/_examples/*", "*.pyi", "*.pxd", "*.a", "*/RECORD"),
    *("numpy/f2py/*", "numpy/testing/*", "numpy/conftest.py", "numpy/_core/*_tests.*.so"),
    *("numpy/fft/*", "numpy/linalg/lapack_lite.*"),  # numpy.linalg uses _umath_linalg instead
)
# numpy imports these modules, which only attach docstrings to its C functions.
_DOCUMENTATION_PATTERN = "numpy/_core/_add_newdocs*.py"
_DOCUMENTED_NODES = ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef
_HEADER_COMMENT = re.compile(rb"(\s*#.*\n)*")


def compute_trimming_hash() -> str:
    """Identify the exclusions, so that a release does not reuse a runtime that lacks a module."""
    return sha256(repr((UNUSED_STDLIB_PATTERNS, UNUSED_NUMPY_PATTERNS)).encode()).hexdigest()[:8]


def iterate_trimmed_members(
    archive_path: Path, unused_patterns: tuple[str, ...]
) -> Iterator[tuple[str, bytes]]:
    with ZipFile(archive_path) as archive:
        for name in archive.namelist():
            if any(fnmatchcase(name, pattern) for pattern in unused_patterns):
                continue
            content = b"" if fnmatchcase(name, _DOCUMENTATION_PATTERN) else archive.read(name)
            yield name, strip_documentation(content) if name.endswith(".py") else content


def strip_documentation(source: bytes) -> bytes:
    """Remove comments and docstrings, except the header comment, which may hold a copyright."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        # `__doc__` becomes None, as under `python -OO`, which both libraries support.
        if isinstance(node, _DOCUMENTED_NODES) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    header = _HEADER_COMMENT.match(source)
    return (header[0] if header else b"") + ast.unparse(tree).encode()
