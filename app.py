"""Bayes Explorer. Start it with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

try:
    import bayes_ui  # noqa: F401
except SystemExit as error:
    # Python is too old. If the process exited, Community Cloud would show a generic error page.
    print(message := str(error))

    def show_version_error() -> None:
        st.error(message)

    app = st.App(show_version_error)
else:
    from bayes_ui.host import lifespan, navigation, routing

    def main() -> None:
        navigation.run_current_page(Path(__file__).parent / "pages")

    app = st.App(
        main,
        lifespan=lifespan.run_lifespan,
        routes=routing.create_routes(),
        middleware=routing.create_middleware(),
        on_script_error=navigation.handle_script_error,
    )
