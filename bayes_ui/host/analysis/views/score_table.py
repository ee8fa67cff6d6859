"""The table of each model's correct predictions, for the training and the test rows."""

from string.templatelib import Template
from typing import get_args

from bayes_core import InputError
from bayes_core.analysis.standard_error import compute_proportion_standard_error
from bayes_core.model.fitting import COVARIANCES
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions
from bayes_ui.host.analysis.evaluation import evaluate_model
from bayes_ui.host.analysis.logistic_baseline import can_score_test_rows
from bayes_ui.host.analysis.views.compared_models import (
    ComparedModel,
    create_gaussian_model,
    create_logistic_model,
)
from bayes_ui.host.analysis.views.holdout_controls import format_row_set_caption
from bayes_ui.markup.elements import render_notice
from bayes_ui.markup.formatting import format_number, format_percent
from bayes_ui.markup.html import Html, render_attributes, render_html
from bayes_ui.penguins.state import RowSet

_SLOW_REFIT_NOTE = (
    "Logistic regression has no formula for leave-one-out, and a refit for each row would be slow "
    "here. Under Test on, choose a test set to score it."
)


class ScoreTable:
    """Scores the models on construction. Logistic regression waits if `is_baseline_pending`."""

    def __init__(
        self,
        analysis: DatasetAnalysis,
        options: FitOptions,
        threshold: float,
        is_baseline_pending: bool,
    ) -> None:
        self._analysis, self._threshold = analysis, threshold
        self._is_baseline_pending = is_baseline_pending
        self._notices: list[str] = []
        self._test_error_counts: list[int] = []
        models = [create_gaussian_model(options, covariance) for covariance in COVARIANCES]
        self._rows = [
            self._render_row(model, is_selected=model.options == options)
            for model in (*models, create_logistic_model(options))
        ]

    def render(self) -> Html:
        analysis = self._analysis
        headers = [
            t'<th scope="col">{format_row_set_caption(analysis, row_set)}, '
            t"of {len(analysis.get_rows(row_set).codes):,}</th>"
            for row_set in get_args(RowSet)
        ]
        return render_html(
            t'<div class="be-table be-score-table" role="group" tabindex="0" aria-label="Accuracy">'
            t'<table><thead><tr><th scope="col">Model</th>{headers}</tr></thead>'
            t"<tbody>{self._rows}</tbody></table></div>"
        )

    def render_notes(self) -> Html:
        analysis, holdout = self._analysis, self._analysis.holdout
        row_noun, row_plural = analysis.terminology.row_noun, analysis.terminology.row_plural
        if holdout.rows:
            method = f"Tested on {holdout.name}, which no fit has seen."
        else:
            method = (
                f"Leave-one-out tests each {row_noun} on a model fitted without it. That flatters "
                f"a model if related {row_plural} stay in the fit."
            )
        slow_note = "" if can_score_test_rows(analysis) else _SLOW_REFIT_NOTE
        notices = map(render_notice, dict.fromkeys(filter(None, self._notices)))
        return render_html(t"<p>{method} {self._describe_gap()}</p><p>{slow_note}</p>{notices}")

    def _render_row(self, model: ComparedModel, is_selected: bool) -> Html:
        cells = [self._render_cell(model, row_set) for row_set in get_args(RowSet)]
        aria_current = "true" if is_selected else ""
        attributes = render_attributes(data_model=model.keyword, aria_current=aria_current)
        return render_html(t'<tr{attributes}><th scope="row">{model.name}</th>{cells}</tr>')

    def _render_cell(self, model: ComparedModel, row_set: RowSet) -> Template:
        if model.keyword == "logistic":
            if row_set == "test" and not can_score_test_rows(self._analysis):
                return t'<td data-score="{row_set}">too slow to refit</td>'
            if self._is_baseline_pending:
                return t'<td data-score="{row_set}">fitting…</td>'
        try:
            evaluation = evaluate_model(self._analysis, model.options, row_set, self._threshold)
        except InputError as error:
            self._notices.append(f"{model.name}: {error}")
            return t'<td data-score="{row_set}">cannot be fitted</td>'
        self._notices.append(self._describe_fallback_shrinkage(model))
        error_count, row_count = evaluation.error_count, evaluation.row_count
        if row_set == "test":
            self._test_error_counts.append(error_count)
        correct_count = row_count - error_count
        return (
            t'<td data-score="{row_set}" data-error-count="{error_count}">{correct_count:,} '
            t"({format_percent(correct_count / row_count, 2)}) "
            t"<small>{error_count:,} wrong</small></td>"
        )

    def _describe_fallback_shrinkage(self, model: ComparedModel) -> str:
        options = model.options
        if not isinstance(options, FitOptions) or options.shrinkage is not None:
            return ""
        if not (shrinkage := self._analysis.resolve_shrinkage(options)):
            return ""
        cause = self._analysis.find_singularity(options)
        return f"{model.name} has a shrinkage of {format_number(shrinkage)}. {cause}"

    def _describe_gap(self) -> str:
        """Compare the range of the models' test errors with their standard error."""
        counts, row_count = self._test_error_counts, len(self._analysis.get_rows("test").codes)
        if len(counts) < 2:
            return ""
        if not (gap := max(counts) - min(counts)):
            return "By that measure, the models are level."
        standard_error = compute_proportion_standard_error(max(counts) / row_count, row_count)
        return (
            f"The best model gets {gap:,} more right than the worst. Another sample would move a "
            f"count by about {max(1, round(row_count * standard_error)):,} (one standard error), "
            "so read little into a gap under twice that."
        )
