"""The base class of the playground's tabs. A tab draws on the plot, and fills the side panel."""

from bayes_ui.framework.protocol import PlotlyFigure, SurfacePlot
from bayes_ui.framework.tab_view import TabView
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import format_subscript
from bayes_ui.markup.html import EMPTY_HTML, Html
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.views import headline
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.plotting.export import FigureExport, SvgFragment, format_class_caption


class PlaygroundView(TabView):
    """A subclass's `render_slots` fills the slots "panel-top" and "panel-bottom"."""

    mode: str  # its entry in the body's `data-modes`

    def __init__(self, state: PlaygroundState) -> None:
        self.state = state

    def build_plot(self) -> PlotBuilder:
        """Return a builder with this tab's layers, on which `finish_plot` is still to be called."""
        raise NotImplementedError

    def render_details_section(self) -> Html:
        """Render the slot "details", below the fold."""
        return EMPTY_HTML

    def render_learning_curve(self, max_step_count: int) -> Html | None:
        """Return None if the curve needs more than `max_step_count` steps."""
        return EMPTY_HTML

    def build_surface(self) -> SurfacePlot | None:
        return None

    def describe_settings(self) -> list[str]:
        """Return the sentences of a figure's caption that give this tab's settings."""
        return []

    def build_figure(self, figure_name: str) -> FigureExport | None:
        if figure_name != "plane":
            return None
        builder = self.build_plot()
        builder.finish_plot(with_handles=False)
        return self.add_caption(builder.plot.to_fragment(), shows_all_classes=True)

    def add_caption(
        self,
        fragment: SvgFragment,
        shows_all_classes: bool = False,
        surface_figure: PlotlyFigure | None = None,
    ) -> FigureExport:
        """Caption a figure with the parameters that a reader needs to reproduce it."""
        state = self.state
        title, explanation = headline.describe_boundary(state)
        error_label = headline.get_error_label(state)
        if state.is_multiclass and not shows_all_classes:
            model, class_indices = state.pair_model, list(state.focused_pair)
            explanation = "These two classes only, as if there were no other."
            error = f"Their {error_label}: {headline.format_pair_error(state, state.pair_error)}."
        else:
            model, class_indices = state.model, list(range(len(state.classes)))
            error = f"{error_label}: {headline.format_bayes_errors(state)[0]}."
        caption = [explanation]
        for index, gaussian, prior in zip(
            class_indices, model.gaussians, model.priors, strict=True
        ):
            name, subscript = state.get_class_title(index), format_subscript(index + 1)
            prefixes = f"m{subscript} =", f"Σ{subscript} =", f"p{subscript} ="
            caption.append(format_class_caption(name, gaussian, prior, prefixes, mean_digits=4))
        if not state.is_answer_hidden:
            caption.append(error)
        return FigureExport(fragment, title, [*caption, *self.describe_settings()], surface_figure)

    def render_pair_note(self) -> Html:
        """With three or four classes, say that this tab analyzes only the focused pair."""
        if not self.state.is_multiclass:
            return EMPTY_HTML
        note = f"{headline.format_pair_names(self.state)} only, as if there were no other class."
        return render_paragraph(" ".join([note, *self.describe_pair_priors()]), "be-note")

    def describe_pair_priors(self) -> list[str]:
        """Return a sentence if `pair_model` has equal priors in place of two priors of 0."""
        if self.state.pair_has_prior:
            return []
        return ["The pair's priors are both 0, so they are taken as equal here."]
