"""Downloads, packages and serves the worker's runtime: Pyodide, numpy and the app's own code."""

from bayes_ui.host.runtime.archive import get_release_hash
from bayes_ui.host.runtime.routes import create_runtime_routes

__all__ = ["create_runtime_routes", "get_release_hash"]
