"""The view that replaces every tab while "Ask the class" hides the answer."""

from bayes_ui.markup.controls import render_button
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.playground.actions import RevealAnswer
from bayes_ui.playground.views.base_view import PlaygroundView
from bayes_ui.playground.views.plot_builder import PlotBuilder

_PROMPT = render_html(
    t'<div class="be-question"><p>The answer is hidden.</p>'
    t"{render_button('Reveal', RevealAnswer(), 'Key A')}</div>"
)


class QuestionView(PlaygroundView):
    mode = "question"

    def build_plot(self) -> PlotBuilder:
        builder = PlotBuilder(self.state)
        builder.add_class_ellipses()
        builder.add_mean_line()
        builder.add_pinned_boundary()
        return builder

    def render_slots(self) -> dict[str, Html]:
        return {"panel-top": _PROMPT, "panel-bottom": EMPTY_HTML}
