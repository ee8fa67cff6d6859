"""The Why "naive" tab: the correlations that the independence assumption ignores."""

import math
from dataclasses import replace
from typing import NamedTuple, override

import numpy as np

from bayes_core import BayesClassifier, InputError
from bayes_core.analysis.dependence import find_most_dependent_pair, find_strongest_correlations
from bayes_core.model.fitting import Covariance
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions, cache_per_analysis
from bayes_ui.host.analysis.views.analysis_tab import AnalysisTab, render_plot_card
from bayes_ui.host.analysis.views.decision_map import add_training_points, fit_viewport_to_points
from bayes_ui.markup.elements import render_class_name, render_paragraph, render_table
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.figure_export import format_caption
from bayes_ui.penguins.state import Keys
from bayes_ui.plotting.export import FigureExport
from bayes_ui.plotting.svg_plot import SvgPlot

MAX_CORRELATION_PAIRS = 10


class _EllipseFigure(NamedTuple):
    title: str
    subtitle: str
    covariance: Covariance
    is_shuffled: bool = False


_FIGURES = {
    "ellipses-naive": _EllipseFigure("Naive Bayes", "upright ellipses", "diagonal"),
    "ellipses-full": _EllipseFigure("QDA", "ellipses free to tilt", "full"),
    "ellipses-shuffled": _EllipseFigure(
        "If independent", "shuffled by class", "diagonal", is_shuffled=True
    ),
}


class NaiveTab(AnalysisTab):
    @override
    def render_slots(self) -> dict[str, Html]:
        if len(self.axis_keys) < 2:
            text = "With one feature there is nothing to be independent of: Naive Bayes is QDA."
            return {"tab-content": render_paragraph(text)}
        analysis, class_noun = self.analysis, self.terminology.class_noun
        is_truncated = math.comb(len(analysis.feature_keys), 2) > MAX_CORRELATION_PAIRS
        note = f" These are the {MAX_CORRELATION_PAIRS} strongest pairs." if is_truncated else ""
        content = render_html(
            t"<p>Naive Bayes assumes that, within a {class_noun}, one measurement says nothing "
            t"about another. That keeps its ellipses upright. {analysis.sampling_note}</p>"
            t"{self._render_ellipse_cards()}<h2>Correlations within each {class_noun}</h2>"
            t"<p>Naive Bayes takes every one of these to be 0.{note}</p>"
            t"{_render_correlations(analysis)}"
        )
        return {"tab-content": content, "independence-counts": _render_joint_counts(analysis)}

    @override
    def build_figure(self, figure_name: str) -> FigureExport | None:
        if not (figure := _FIGURES.get(figure_name)) or len(self.axis_keys) < 2:
            return None
        plot, model = self._build_plot(figure)
        description = (
            f"{figure.subtitle.capitalize()}. Ellipses are at 1σ and 2σ. "
            f"{self.analysis.sampling_note}"
        )
        caption = format_caption(description, model, self.terminology)
        return FigureExport(plot.to_fragment(), figure.title, caption)

    def _render_ellipse_cards(self) -> Html:
        cards, plots = [], []
        for figure_name, figure in _FIGURES.items():
            try:
                plot, _ = self._build_plot(figure)
            except InputError as error:
                cards.append(
                    render_plot_card(figure_name, figure.title, figure.subtitle, str(error))
                )
                continue
            cards.append(render_plot_card(figure_name, figure.title, figure.subtitle, plot))
            plots.append(plot)
        return self.render_card_row(cards, plots)

    def _build_plot(self, figure: _EllipseFigure) -> tuple[SvgPlot, BayesClassifier]:
        options = replace(self.fit_options, covariance=figure.covariance)
        return _draw_ellipses(self.analysis, options, self.axis_keys, figure.is_shuffled)


@cache_per_analysis
def _draw_ellipses(
    analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys, is_shuffled: bool
) -> tuple[SvgPlot, BayesClassifier]:
    """With `is_shuffled`, permute y within each class, which makes it independent of x."""
    points, codes = analysis.get_plotted_points(axis_keys)
    model = analysis.fit_model(options).marginal(analysis.get_feature_indices(axis_keys))
    axis_titles = (analysis.feature_names[key] for key in axis_keys)
    plot = SvgPlot(fit_viewport_to_points(points), *axis_titles)
    if is_shuffled:
        rng = np.random.default_rng(0)
        for class_index in range(len(analysis.class_keys)):
            points[codes == class_index, 1] = rng.permutation(points[codes == class_index, 1])
    add_training_points(plot, analysis, points, 4.2)
    for class_index, gaussian in enumerate(model.gaussians):
        plot.add_ellipses(gaussian, class_index)
    return plot, model


@cache_per_analysis
def _render_correlations(analysis: DatasetAnalysis) -> Html:
    names = list(analysis.feature_names.values())
    pairs = find_strongest_correlations(analysis.training, MAX_CORRELATION_PAIRS)
    rows = (
        [
            f"{names[i]} and {names[j]}",
            *("constant" if np.isnan(r) else f"{r:z.2f}".replace("-", "−") for r in correlations),
        ]
        for i, j, correlations in pairs
    )
    class_names = (render_class_name(i, name) for i, name in enumerate(analysis.class_names))
    return render_table(["Pair", *class_names], rows, "Correlations within each class")


@cache_per_analysis
def _render_joint_counts(analysis: DatasetAnalysis) -> Html:
    """Repeat the independence example on the data, for its most dependent class and features."""
    terminology, names = analysis.terminology, list(analysis.feature_names.values())
    counts = find_most_dependent_pair(analysis.training)
    x_name, y_name = (names[index] for index in counts.feature_indices)
    total, x_count, y_count = (f"{n:,}" for n in (counts.row_count, *counts.marginal_counts))
    return render_paragraph(
        f"Naive Bayes multiplies in the same way. Take the {total} {terminology.row_plural} of "
        f"{terminology.class_noun} {analysis.class_names[counts.class_index]}. "
        f"The count above their mean is {x_count} for {x_name}, and {y_count} for {y_name}. "
        f"Independence expects {total} × {x_count}/{total} × {y_count}/{total} "
        f"= {counts.joint_count_if_independent:,.1f} to be above in both. "
        f"The real count is {counts.joint_count:,}.",
        "be-prose",
    )
