"""A model's confusion matrix and, for two classes, its threshold, rates and ROC curve."""

from collections.abc import Sequence

import numpy as np

from bayes_ui.framework.models import LOGISTIC_MODEL
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.analysis.evaluation import Evaluation, compute_roc_curve, evaluate_model
from bayes_ui.host.analysis.views.compared_models import (
    ComparedModel,
)
from bayes_ui.markup.controls import render_label, render_slider
from bayes_ui.markup.elements import (
    render_class_name,
    render_paragraph,
    render_strong,
    render_table,
)
from bayes_ui.markup.formatting import format_number, format_percent
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.evaluation_actions import SetThreshold
from bayes_ui.penguins.state import RowSet
from bayes_ui.penguins.terminology import describe_threshold
from bayes_ui.plotting.chart import Axis, Chart
from bayes_ui.plotting.svg import create_outline_marker
from bayes_ui.plotting.theme import BACKGROUND, CIRCLE, FOREGROUND, GREY

MAX_MATRIX_HEADER_LENGTH = 10  # longer names would push columns off screen, so they are numbered
_RATE_TICKS = {rate: f"{rate:g}" for rate in (0, 0.25, 0.5, 0.75, 1)}
_MODEL_MARKER = create_outline_marker(CIRCLE, 6, BACKGROUND)
_LOGISTIC_MARKER = create_outline_marker(CIRCLE, 4, BACKGROUND, LOGISTIC_MODEL.color)


def render_confusion_matrix(names: Sequence[str], evaluation: Evaluation, label: str) -> Html:
    row_headers = column_headers = [render_class_name(i, name) for i, name in enumerate(names)]
    if max(map(len, names)) > MAX_MATRIX_HEADER_LENGTH:
        column_headers = [render_class_name(i, str(i + 1)) for i in range(len(names))]
        row_headers = [render_class_name(i, f"{i + 1}: {name}") for i, name in enumerate(names)]
    cells = [[f"{count:,}" for count in row] for row in evaluation.confusion_matrix]
    rows = (
        [header, *cells[i][:i], render_strong(cells[i][i]), *cells[i][i + 1 :]]
        for i, header in enumerate(row_headers)
    )
    table = render_table(["True ↓ Predicted →", *column_headers], rows, label)
    if len(names) > 2:
        return table
    specificity, sensitivity = (
        "undefined" if np.isnan(recall) else format_percent(recall, 2)
        for recall in evaluation.recalls
    )
    return table + render_paragraph(
        t"Sensitivity <strong>{sensitivity}</strong>, specificity <strong>{specificity}</strong>. "
        t"The positive class is {render_class_name(1, names[1])}.",
        "be-rates",
    )


def render_threshold_slider(class_names: Sequence[str], threshold: float) -> Html:
    slider = render_slider(SetThreshold(), threshold, (0.01, 0.99), 0.01, aria_label="Threshold")
    caption = t"<strong>Threshold.</strong> {describe_threshold(class_names[1], threshold)}"
    return render_html(t'<div class="be-threshold">{render_label(caption, slider)}</div>')


def build_roc_chart(
    analysis: DatasetAnalysis, models: Sequence[ComparedModel], row_set: RowSet, threshold: float
) -> Chart | None:
    """Mark each model's point at `threshold`. Return None unless both classes have rows."""
    chart = Chart(
        Axis("1 − specificity", 0, 1, _RATE_TICKS), Axis("Sensitivity", 0, 1, _RATE_TICKS), 13
    )
    chart.add_line([0, 1], [0, 1], stroke=GREY, width=1)
    for model in models:
        specificity, sensitivity = evaluate_model(
            analysis, model.options, row_set, threshold
        ).recalls
        if np.isnan(specificity + sensitivity):
            return None
        is_logistic = model.keyword == "logistic"
        curve = compute_roc_curve(analysis, model.options, row_set)
        chart.add_line(
            curve.false_positive_rates,
            curve.true_positive_rates,
            f"{model.name}: area {format_number(curve.area, 5)}",
            *((LOGISTIC_MODEL.color, LOGISTIC_MODEL.dash) if is_logistic else (FOREGROUND, "none")),
            width=2.4,
        )
        marker = _LOGISTIC_MARKER if is_logistic else _MODEL_MARKER
        chart.add_marker(1 - specificity, sensitivity, marker, "" if is_logistic else "Threshold")
    return chart
