"""The message above the tabs when the model cannot be fitted, or needs shrinkage."""

from bayes_core import InputError
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.analysis.views.sidebar import render_shrinkage_field
from bayes_ui.markup.elements import render_notice
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.state import PenguinsState


def render_fit_message(state: PenguinsState, selection: DatasetSelection) -> Html:
    """Include the shrinkage field if the model is singular without shrinkage."""
    analysis, message, singularity = selection.analysis, selection.error_message, ""
    if analysis:
        options = analysis.get_fit_options(state.settings)
        try:
            singularity = analysis.find_singularity(options)
            analysis.fit_model(options)
            if singularity:
                shrinkage = format_number(analysis.resolve_shrinkage(options))
                remedy = f"The model is therefore fitted with a shrinkage of {shrinkage}."
                message = f"{singularity} {remedy}"
        except InputError as error:
            message = str(error)
    if not singularity:
        return render_notice(message) if message else EMPTY_HTML
    return render_html(
        t'<div class="be-shrinkage-notice be-inline" role="status"><p>{message}</p>'
        t"{render_shrinkage_field(state, analysis)}</div>"
    )
