"""The Compare tab: the models' maps and scores, and the selected model's errors and equations."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import override

from bayes_core import InputError
from bayes_core.model.fitting import COVARIANCES, Covariance
from bayes_core.model.threshold import DEFAULT_THRESHOLD
from bayes_core.text import format_list
from bayes_ui.framework.models import MODELS
from bayes_ui.host.analysis.evaluation import Evaluation, evaluate_model
from bayes_ui.host.analysis.logistic_baseline import can_score_test_rows, is_baseline_ready
from bayes_ui.host.analysis.views.analysis_tab import AnalysisTab, render_columns, render_plot_card
from bayes_ui.host.analysis.views.boundary_equations import describe_equations, render_equations
from bayes_ui.host.analysis.views.compared_models import (
    ComparedModel,
    create_gaussian_model,
    create_logistic_model,
)
from bayes_ui.host.analysis.views.confusion_matrix import (
    build_roc_chart,
    render_confusion_matrix,
    render_threshold_slider,
)
from bayes_ui.host.analysis.views.decision_map import (
    DecisionMap,
    build_decision_map,
    describe_map_symbols,
)
from bayes_ui.host.analysis.views.holdout_controls import render_row_set_switch
from bayes_ui.host.analysis.views.posterior_table import describe_truncation, render_error_table
from bayes_ui.host.analysis.views.score_table import ScoreTable
from bayes_ui.markup.controls import render_checkbox, render_downloadable_figure
from bayes_ui.markup.elements import render_notice, render_paragraph
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import EMPTY_HTML, Html, join_html, render_html
from bayes_ui.penguins.evaluation_actions import SetLogisticShown
from bayes_ui.penguins.figure_export import format_caption
from bayes_ui.penguins.terminology import describe_threshold
from bayes_ui.plotting.chart import Chart
from bayes_ui.plotting.export import FigureExport

MAX_INLINE_MATRIX_CLASSES = 4  # a larger confusion matrix goes below the scores, not beside
_COVARIANCE_BY_FIGURE = {
    f"map-{MODELS[covariance].url_keyword}": covariance for covariance in COVARIANCES
}


class CompareTab(AnalysisTab):
    offers_discriminant_axes = True

    @cached_property
    @override
    def is_incomplete(self) -> bool:
        """Whether logistic regression is left to a follow-up request."""
        overlay_axis_keys = self.axis_keys if self.settings.show_logistic else ()
        lda_options = replace(self.fit_options, covariance="shared")
        return self.defers_slow_fits and not is_baseline_ready(
            self.analysis, lda_options, overlay_axis_keys
        )

    @override
    def render_slots(self) -> dict[str, Html]:
        matrices = self._render_confusion_matrices()
        is_inline = len(self.analysis.class_keys) <= MAX_INLINE_MATRIX_CLASSES
        columns = render_columns(self._render_scores(), matrices if is_inline else EMPTY_HTML)
        equations, errors = self._render_equations(), self._render_misclassified_rows()
        if roc_chart := self._render_roc_chart():
            details = render_columns(equations, roc_chart) + errors
        else:
            details = errors + equations
        content = (
            t'<div class="be-comparison"><div>{self._render_holdout_notice()}</div>'
            t"{self._render_maps()}{columns}</div><div>{'' if is_inline else matrices}</div>"
            t"{details}"
        )
        return {"tab-content": render_html(content)}

    @override
    def build_figure(self, figure_name: str) -> FigureExport | None:
        if figure_name == "roc" and (chart := self._build_roc_chart()):
            threshold = describe_threshold(self.analysis.class_names[1], self.map_view.threshold)
            description = f"{self._describe_evaluation()} {threshold}"
            caption = format_caption(description, None, self.terminology)
            return FigureExport(chart.to_fragment(), "ROC curve", caption)
        if not (covariance := _COVARIANCE_BY_FIGURE.get(figure_name)):
            return None
        decision_map = self._build_map(covariance)
        caption = format_caption(decision_map.description, decision_map.model, self.terminology)
        return FigureExport(decision_map.plot.to_fragment(), MODELS[covariance].name, caption)

    @cached_property
    def _selected_model(self) -> ComparedModel:
        return create_gaussian_model(self.fit_options, self.settings.covariance)

    @cached_property
    def _evaluations(self) -> dict[ComparedModel, Evaluation]:
        """The selected model and, if it is shown, the baseline. Each must have a score."""
        models, row_set, evaluations = [self._selected_model], self.settings.shown_rows, {}
        has_score = row_set == "training" or can_score_test_rows(self.analysis)
        if self.settings.show_logistic and has_score and not self.is_incomplete:
            models.append(create_logistic_model(self.fit_options))
        for model in models:
            with suppress(InputError):  # the score table shows it
                evaluations[model] = evaluate_model(
                    self.analysis, model.options, row_set, self.map_view.threshold
                )
        return evaluations

    def _render_holdout_notice(self) -> Html:
        """Repeat the sidebar's notices, because a phone hides the sidebar."""
        holdout = self.analysis.holdout
        fallback = "" if holdout.rows else " The scores below are leave-one-out."
        message = " ".join(holdout.notices)
        return render_notice(message + fallback) if message else EMPTY_HTML

    def _build_map(self, covariance: Covariance) -> DecisionMap:
        options = replace(self.fit_options, covariance=covariance)
        has_overlay = covariance == "shared" and self.settings.show_logistic
        view = replace(self.map_view, has_logistic_borders=has_overlay and not self.is_incomplete)
        return build_decision_map(self.analysis, options, self.axis_keys, view)

    def _render_maps(self) -> Html:
        analysis, cards, maps, error_counts = self.analysis, [], [], []
        for figure_name, covariance in _COVARIANCE_BY_FIGURE.items():
            title, subtitle = MODELS[covariance].name, MODELS[covariance].description
            try:
                decision_map = self._build_map(covariance)
            except InputError:  # the score table shows this error
                message = "This model cannot be fitted."
                cards.append(render_plot_card(figure_name, title, subtitle, message))
                continue
            cards.append(render_plot_card(figure_name, title, subtitle, decision_map.plot))
            maps.append(decision_map)
            error_counts.append(f"{decision_map.error_count:,} ({title})")
        note = describe_map_symbols(analysis, maps)
        if error_counts:
            has_more_features = len(analysis.feature_keys) > 2
            opening = "From these two axes alone, the" if has_more_features else "The"
            rows = analysis.describe_rows(self.map_view.row_set)
            note = f"{opening} maps misclassify {format_list(error_counts)} of {rows}. {note}"
        plots = [decision_map.plot for decision_map in maps]
        return self.render_card_row(cards, plots) + render_paragraph(note, "be-note")

    def _render_scores(self) -> Html:
        analysis, settings = self.analysis, self.settings
        table = ScoreTable(analysis, self.fit_options, self.map_view.threshold, self.is_incomplete)
        feature_count = len(analysis.feature_keys)
        features = f"all {feature_count} features and " if feature_count > 2 else ""
        checkbox = render_checkbox(
            "Show logistic regression’s borders and errors",
            SetLogisticShown(),
            settings.show_logistic,
        )
        return render_html(
            t"<h2>Correct, with {features}{settings.prior_mode} priors</h2>"
            t'<div class="be-score-section"><div>{table.render()}{checkbox}</div>'
            t"<div>{table.render_notes()}</div></div>"
        )

    @property
    def _threshold_clause(self) -> str:
        threshold = self.map_view.threshold
        is_default = threshold == DEFAULT_THRESHOLD
        return "" if is_default else f", at a threshold of {format_number(threshold, 6)}"

    def _describe_evaluation(self) -> str:
        row_set, row_plural = self.settings.shown_rows, self.terminology.row_plural
        if row_set == "test" and not self.analysis.holdout.rows:
            return f"With {self.settings.prior_mode} priors, by leave-one-out."
        return f"With {self.settings.prior_mode} priors, on the {row_set} {row_plural}."

    def _render_confusion_matrices(self) -> Html:
        """The controls come first, so that they stay in place when a matrix appears."""
        names, slider = self.analysis.class_names, EMPTY_HTML
        if len(names) == 2:
            slider = render_threshold_slider(names, self.map_view.threshold)
        matrices = []
        for model, evaluation in self._evaluations.items():
            is_selected = model == self._selected_model
            label = "Confusion matrix" if is_selected else f"{model.name}’s errors"
            table = render_confusion_matrix(names, evaluation, label)
            matrices.append(t"<div><h3>{model.name}</h3>{table}</div>")
        switch = render_row_set_switch(self.analysis, self.settings.shown_rows)
        return render_html(
            t'<div class="be-matrix-heading"><h2>Confusion matrix</h2>{switch}</div>{slider}'
            t'<div class="be-matrices">{matrices}</div>'
        )

    def _build_roc_chart(self) -> Chart | None:
        if len(self.analysis.class_keys) != 2 or not self._evaluations:
            return None
        models, row_set = list(self._evaluations), self.settings.shown_rows
        return build_roc_chart(self.analysis, models, row_set, self.map_view.threshold)

    def _render_roc_chart(self) -> Html:
        if not (chart := self._build_roc_chart()):
            return EMPTY_HTML
        figure = render_downloadable_figure("roc", "the ROC curve", chart.render("ROC curve"))
        return render_html(
            t"<h2>ROC curve</h2><p>{self._describe_evaluation()}</p>"
            t'<div class="be-roc">{figure}</div>'
        )

    def _render_equations(self) -> Html:
        models, sections = [self._selected_model], []
        if not self.is_incomplete:
            models.append(create_logistic_model(self.fit_options))
        for model in models:
            with suppress(InputError):  # the score table shows it
                equations = render_equations(self.analysis, model.options)
                sections.append(
                    t'<div class="be-model-equations" role="group" '
                    t'aria-label="{model.name}’s equations"><h3>{model.name}</h3>{equations}</div>'
                )
        if not sections:
            return EMPTY_HTML
        note = describe_equations(len(self.analysis.class_keys), self.map_view.threshold)
        return render_html(t"<h2>The boundary’s equation</h2><p>{note}</p>{join_html(sections)}")

    def _render_misclassified_rows(self) -> Html:
        model = self._selected_model
        if not (evaluation := self._evaluations.get(model)):
            return EMPTY_HTML
        count = evaluation.error_count
        heading = render_html(t"<h2>Misclassified {self.terminology.row_plural}: {count:,}</h2>")
        if not count:
            return heading
        note = f"{model.name}{self._threshold_clause}. {self._describe_evaluation()}"
        note += describe_truncation(count)
        rows = self.analysis.get_rows(self.settings.shown_rows)
        table = render_error_table(self.analysis, rows, evaluation, self.fit_options)
        return heading + render_paragraph(note) + table
