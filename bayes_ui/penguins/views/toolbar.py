"""The page's heading, its Present and Share buttons, and the tab and model selectors."""

from bayes_ui.framework.models import MODELS
from bayes_ui.markup.controls import SHARE_BUTTON, render_button_group, render_toggle_button
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.actions import SelectModel, SelectTab, TogglePresentMode
from bayes_ui.penguins.examples import EXAMPLES
from bayes_ui.penguins.state import AnalysisSettings, PenguinsState, Tab

TAB_TITLES: dict[Tab, str] = {
    "classify": "Classify",
    "data": "Data",
    "naive": "Why “naive”",
    "compare": "Compare",
}
_PRESENT_BUTTONS = {
    is_presenting: render_toggle_button(
        "Present",
        TogglePresentMode(),
        is_presenting,
        "Hide the settings and enlarge the page. Esc leaves.",
        aria_keyshortcuts="Escape" if is_presenting else "",
    )
    for is_presenting in (False, True)
}


def render_heading(state: PenguinsState) -> Html:
    if state.use_uploaded_table:
        return Html("<h1>Which class is this row?</h1>")
    return render_html(t"<h1>{EXAMPLES[state.settings.example_name].heading}</h1>")


def render_toolbar(state: PenguinsState) -> Html:
    """Omit Share for an uploaded table, because a URL cannot refer to it."""
    present_button = _PRESENT_BUTTONS[state.settings.is_presenting]
    return present_button if state.use_uploaded_table else present_button + SHARE_BUTTON


def render_tab_bar(settings: AnalysisSettings) -> Html:
    tab_buttons = (
        render_toggle_button(title, SelectTab(tab), tab == settings.tab)
        for tab, title in TAB_TITLES.items()
    )
    if settings.tab == "naive":  # it always shows Naive Bayes beside QDA
        return render_button_group("View", tab_buttons)
    model_buttons = (
        render_toggle_button(
            model.name,
            SelectModel(covariance),
            covariance == settings.covariance,
            model.description,
        )
        for covariance, model in MODELS.items()
    )
    return render_html(
        t'{render_button_group("View", tab_buttons)}<div class="be-button-row"><span>Model</span>'
        t"{render_button_group('Model', model_buttons)}</div>"
    )
