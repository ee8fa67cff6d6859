"""The base class of the penguins page's tabs, and the layout that they share."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from bayes_core.model.threshold import DEFAULT_THRESHOLD
from bayes_ui.framework.tab_view import TabView
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.analysis.map_fitting import get_discriminant_keys
from bayes_ui.host.analysis.views.axis_descriptions import format_axis_captions
from bayes_ui.host.analysis.views.decision_map import MapView
from bayes_ui.markup.controls import render_downloadable_figure
from bayes_ui.markup.elements import render_notice
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.actions import SelectAxisFeature
from bayes_ui.penguins.map_axes import resolve_axis_keys
from bayes_ui.penguins.state import AnalysisSettings
from bayes_ui.penguins.views.fields import render_select_field
from bayes_ui.plotting.svg import render_legend
from bayes_ui.plotting.svg_plot import SvgPlot


class AnalysisTab(TabView):
    """`render_slots` and `build_figure` raise InputError if they need a model that has no fit."""

    offers_discriminant_axes = False

    def __init__(
        self, analysis: DatasetAnalysis, settings: AnalysisSettings, defers_slow_fits: bool = False
    ) -> None:
        self.defers_slow_fits = defers_slow_fits
        self.analysis, self.terminology = analysis, analysis.terminology
        self.settings = replace(settings, prior_mode=analysis.get_prior_mode(settings))
        self.fit_options = analysis.get_fit_options(settings)
        self.map_view = MapView(
            row_set=settings.shown_rows if analysis.holdout.rows else "training",
            threshold=settings.threshold if len(analysis.class_keys) == 2 else DEFAULT_THRESHOLD,
        )
        discriminant_keys = get_discriminant_keys(analysis) if self.offers_discriminant_axes else ()
        self.axis_keys = resolve_axis_keys(
            settings.preferred_axis_keys, analysis.feature_keys, discriminant_keys
        )

    @cached_property
    def is_incomplete(self) -> bool:
        """Whether `render_slots` omits a slow fit, which it may if `defers_slow_fits`."""
        return False

    def render_axis_menus(self) -> Html:
        if len(self.axis_keys) < 2:
            return EMPTY_HTML
        names, (x_key, y_key) = self.analysis.feature_names, self.axis_keys
        if self.offers_discriminant_axes:
            names = format_axis_captions(self.analysis, self.fit_options) | names
        x_menu = render_select_field("Across", SelectAxisFeature(0), names, x_key)
        y_menu = render_select_field("Up", SelectAxisFeature(1), names, y_key)
        return render_html(
            t'<div class="be-button-row be-inline be-axis-menus">{x_menu}{y_menu}</div>'
        )

    def render_card_row(self, cards: Iterable[Html], plots: list[SvgPlot]) -> Html:
        """Render `cards` side by side, above their `plots`' common legend and the axis menus."""
        # A map without rings has one legend entry fewer.
        entries = max((plot.legend for plot in plots), key=len, default=[])
        legend = render_legend(entries) if entries else ""
        return render_html(
            t'<div class="be-card-row">{cards}</div>'
            t'<div class="be-legend-row">{legend}{self.render_axis_menus()}</div>'
        )


def render_plot_card(
    figure_name: str, title: str, subtitle: str, plot_or_error: SvgPlot | str
) -> Html:
    heading = render_html(t'<p class="be-card-title"><strong>{title}</strong> {subtitle}</p>')
    if isinstance(plot_or_error, str):
        return render_html(t"<div>{heading}{render_notice(plot_or_error)}</div>")
    content = heading + plot_or_error.render(f"{title} {subtitle}")
    figure = render_downloadable_figure(figure_name, f"the figure “{title}”", content)
    return render_html(t"<div>{figure}</div>")


def render_columns(*contents: Html) -> Html:
    """Render each nonempty item as a column."""
    columns = (t"<div>{content}</div>" for content in contents if content)
    return render_html(t'<div class="be-columns">{columns}</div>')
