"""One-time setup, after the server has bound its port."""

import os
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from bayes_ui.host.analysis.example_datasets import warm_up_examples
from bayes_ui.host.first_paint import warm_up_pages
from bayes_ui.host.resource_limits import disable_blas_threads, raise_open_file_limit
from bayes_ui.host.restart import RESTARTED_VARIABLE, start_commit_watcher
from bayes_ui.host.streamlit_internals import disable_nagle_algorithm


@asynccontextmanager
async def run_lifespan(app: st.App) -> AsyncIterator[None]:
    raise_open_file_limit()
    disable_nagle_algorithm()
    disable_blas_threads()
    warm_up_pages()
    start_commit_watcher(app.script_path)
    threading.Thread(target=warm_up_examples, daemon=True).start()
    # Streamlit opens a browser for a script, but not for an st.App.
    if not st.get_option("server.headless") and RESTARTED_VARIABLE not in os.environ:
        threading.Thread(target=webbrowser.open, args=[_build_app_url()], daemon=True).start()
    yield


def _build_app_url() -> str:
    host = st.get_option("server.address")
    if host in (None, "", "0.0.0.0", "::"):
        host = st.get_option("browser.serverAddress")
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    host = f"[{host}]" if ":" in host else host
    base_path = st.get_option("server.baseUrlPath").strip("/")
    return f"{scheme}://{host}:{st.get_option('server.port')}/{base_path}"
