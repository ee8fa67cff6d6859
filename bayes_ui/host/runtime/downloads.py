"""Downloads Pyodide and numpy. Both sources write the same file names, with verified checksums."""

import json
import shutil
import subprocess
import sys
import tarfile
from hashlib import sha256
from pathlib import Path

PYODIDE_VERSION = "314.0.8"
# The files of Pyodide's npm package, which its CDN mirrors.
SHA256_BY_FILE = {
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
}
NUMPY_WHEEL = "numpy.whl"

CDN_URL = "https://cdn.jsdelivr.net"
CDN_TIMEOUT_SECONDS = 30.0  # without receiving any data

# Pyodide's build of numpy is not on PyPI, so pip downloads numpy's own for the same platform.
NUMPY_REQUIREMENT = "numpy==2.6.0"
NUMPY_WHEEL_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
PIP_PLATFORM_FLAGS = "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"


def download_from_cdn(output_directory: Path) -> None:
    import pooch  # imported late, because most servers never download

    def download_file(path: str, expected_sha256: str, name: str) -> None:
        downloader = pooch.HTTPDownloader(timeout=CDN_TIMEOUT_SECONDS, chunk_size=1 << 16)
        pooch.retrieve(
            f"{CDN_URL}/{path}", expected_sha256, name, output_directory, downloader=downloader
        )

    for name, expected_sha256 in SHA256_BY_FILE.items():
        download_file(f"npm/pyodide@{PYODIDE_VERSION}/{name}", expected_sha256, name)
    # The lock file's checksum is pinned, so numpy's checksum in it is pinned too.
    numpy_entry = json.loads((output_directory / "pyodide-lock.json").read_bytes())["packages"][
        "numpy"
    ]
    download_file(
        f"pyodide/v{PYODIDE_VERSION}/full/{numpy_entry['file_name']}",
        numpy_entry["sha256"],
        NUMPY_WHEEL,
    )


def download_from_registries(output_directory: Path) -> None:
    npm = shutil.which("npm") or "npm"  # on Windows it is npm.cmd
    npm_command = [npm, "pack", f"pyodide@{PYODIDE_VERSION}", "--loglevel=error"]
    subprocess.run(npm_command, cwd=output_directory, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(output_directory / f"pyodide-{PYODIDE_VERSION}.tgz") as package:
        for name, expected_sha256 in SHA256_BY_FILE.items():
            member = package.extractfile(f"package/{name}")
            _write_verified_file(
                member.read() if member else b"", expected_sha256, output_directory / name
            )

    pip_arguments = [
        "download",
        "-q",
        "--no-deps",
        "--only-binary=:all:",
        *PIP_PLATFORM_FLAGS,
        NUMPY_REQUIREMENT,
    ]
    subprocess.run([sys.executable, "-m", "pip", *pip_arguments], cwd=output_directory, check=True)
    [wheel_path] = output_directory.glob("numpy-*.whl")
    _write_verified_file(
        wheel_path.read_bytes(), NUMPY_WHEEL_SHA256, output_directory / NUMPY_WHEEL
    )


def _write_verified_file(content: bytes, expected_sha256: str, path: Path) -> None:
    if (actual_sha256 := sha256(content).hexdigest()) != expected_sha256:
        raise ValueError(f"{path.name} has SHA-256 {actual_sha256}, expected {expected_sha256}.")
    path.write_bytes(content)
