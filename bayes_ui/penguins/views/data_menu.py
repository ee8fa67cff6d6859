"""The sidebar's choice between the example tables and the user's own."""

from bayes_ui.markup.controls import render_button_group, render_select, render_toggle_button
from bayes_ui.markup.html import Html
from bayes_ui.penguins.actions import SelectDataSource, SelectExample
from bayes_ui.penguins.examples import EXAMPLES
from bayes_ui.penguins.state import PenguinsState


def render_data_menu(state: PenguinsState) -> Html:
    options, selected = {name: table.title for name, table in EXAMPLES.items()}, ""
    if state.use_uploaded_table:
        options = {"": "Choose an example…"} | options
    else:
        selected = state.example_settings.example_name
    controls = (
        render_select(SelectExample(), options, selected, aria_label="Example table"),
        render_toggle_button("Your own table", SelectDataSource(True), state.use_uploaded_table),
    )
    return render_button_group("Data", controls, "be-button-column")
