"""The app's pages, and two functions for a notebook, which load no Streamlit."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if sys.version_info < (3, 14):
    raise SystemExit(
        "Bayes Explorer needs Python 3.15 (on Community Cloud, deploy it again with 3.14 or newer "
        f"under Advanced settings), but this is {sys.version_info[0]}.{sys.version_info[1]}."
    )

if TYPE_CHECKING:
    from bayes_ui.notebook.link import playground_link
    from bayes_ui.notebook.plotting import plot

__all__ = ["playground_link", "plot"]
_MODULES = {"playground_link": "notebook.link", "plot": "notebook.plotting"}


def __getattr__(name: str) -> Any:
    """Import lazily, because the browser's worker imports this package and has no matplotlib."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
