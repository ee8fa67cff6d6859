"""A mock of Pyodide's CDN, on loopback."""

import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bayes_ui.host.runtime.downloads import PYODIDE_VERSION, SHA256_BY_FILE
from bayes_ui.host.runtime.packaging import create_uncompressed_zip

USED_NUMPY_PATHS = [
    "numpy/__init__.py",
    "numpy/_core/umath.so",
    "numpy-0.dist-info/licenses/LICENSE.txt",
]
UNUSED_NUMPY_PATHS = [
    "numpy/__init__.pyi",
    "numpy/_core/tests/test_umath.py",
    "numpy/_core/include/api.h",
]
WHEEL = create_uncompressed_zip(
    (name, b"value = 1") for name in USED_NUMPY_PATHS + UNUSED_NUMPY_PATHS
)
LOCK_FILE = {
    "packages": {"numpy": {"file_name": "numpy-0.whl", "sha256": sha256(WHEEL).hexdigest()}}
}
# Above the gzip middleware's minimum size, and several chunks long even when compressed.
RANDOM_BYTES = b"".join(sha256(str(number).encode()).digest() for number in range(5000))
PACKAGE_FILES = {name: name.encode() + RANDOM_BYTES for name in SHA256_BY_FILE}
PACKAGE_FILES["pyodide-lock.json"] = json.dumps(LOCK_FILE).encode()
PACKAGE_FILES["python_stdlib.zip"] = create_uncompressed_zip([("json/__init__.py", b"value = 1")])
PACKAGE_CHECKSUMS = {name: sha256(content).hexdigest() for name, content in PACKAGE_FILES.items()}


class MockCdn(ThreadingHTTPServer):
    """Serves `files` with `status_code`. A request blocks until `can_respond` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {
            f"/npm/pyodide@{PYODIDE_VERSION}/{name}": body for name, body in PACKAGE_FILES.items()
        }
        self.files[f"/pyodide/v{PYODIDE_VERSION}/full/numpy-0.whl"] = WHEEL
        self.status_code, self.requested_paths, self.can_respond = 200, [], threading.Event()
        self.can_respond.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.can_respond.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Ignore a client that has timed out and disconnected."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        self.server.can_respond.wait()
        self.send_response(self.server.status_code)
        self.end_headers()
        self.wfile.write(self.server.files[self.path])

    def log_message(self, *_):
        pass
