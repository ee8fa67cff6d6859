"""The Streamlit script: page configuration, navigation and the style sheet."""

from pathlib import Path

import streamlit as st

from bayes_ui.host.web_assets import STYLE_SHEET
from bayes_ui.markup.elements import render_notice

SIDEBAR_WIDTH = 250
ERROR_MESSAGE = "Something went wrong on the server. Reload the page: its address keeps your scene."


def run_current_page(pages_directory: Path) -> None:
    st.set_page_config("Bayes Explorer", layout="wide", initial_sidebar_state=SIDEBAR_WIDTH)
    pages = [
        # With its default `url_path`, a restarted server would change the URL to /playground.
        st.Page(
            pages_directory / "playground.py", title="Playground", url_path="home", default=True
        ),
        st.Page(pages_directory / "penguins.py", title="Penguins", url_path="penguins"),
    ]
    page = st.navigation(pages, position="top")
    st.html(f"<style>{STYLE_SHEET}</style>")
    page.run()


def handle_script_error(_: Exception) -> bool:
    """Show a message instead of the stack trace, which Community Cloud's settings would reveal."""
    st.html(render_notice(ERROR_MESSAGE))
    return True
