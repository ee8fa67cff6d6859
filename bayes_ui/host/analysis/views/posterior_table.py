"""Tables of a data set's rows with their predicted classes and posteriors."""

import numpy as np

from bayes_core import BayesClassifier, InputError
from bayes_core.arrays import Array, Indices
from bayes_core.model.threshold import choose_classes
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions
from bayes_ui.host.analysis.evaluation import MAX_LISTED_ROWS, Evaluation
from bayes_ui.host.analysis.holdout import LabelledRows
from bayes_ui.markup.controls import render_button
from bayes_ui.markup.elements import (
    render_class_name,
    render_notice,
    render_paragraph,
    render_table,
)
from bayes_ui.markup.formatting import format_number, format_posteriors
from bayes_ui.markup.html import Html, render_html

DOWNLOAD_PREDICTIONS = DownloadFigure("predictions", "csv", caption=False)


def describe_truncation(row_count: int) -> str:
    return f" The first {MAX_LISTED_ROWS} are listed." if row_count > MAX_LISTED_ROWS else ""


def render_predictions(analysis: DatasetAnalysis, model: BayesClassifier, threshold: float) -> Html:
    """Render an upload's download button, and the predictions for its unlabelled rows."""
    button = render_button("Download the table with predictions", DOWNLOAD_PREDICTIONS)
    markup, dataset = render_html(t"<h2>Predictions</h2>{button}"), analysis.dataset
    row_indices = np.flatnonzero(~dataset.labelled)
    if not (count := row_indices.size):
        return markup
    markup += render_paragraph(f"Rows with no label: {count:,}.{describe_truncation(count)}")
    listed = row_indices[:MAX_LISTED_ROWS]
    X = dataset.X[listed]
    try:
        posteriors = model.posterior(X)
    except InputError as error:
        return markup + render_notice(str(error))
    predictions = _render_class_names(analysis, choose_classes(posteriors, threshold))
    for index in np.flatnonzero(np.isnan(X).all(axis=1)):
        predictions[index] = Html("no measurements")
    columns = {"Predicted": predictions}
    return markup + _render_rows(
        analysis, "Rows with no label", dataset.lines[listed], columns, posteriors, model.priors, X
    )


def render_error_table(
    analysis: DatasetAnalysis, rows: LabelledRows, evaluation: Evaluation, options: FitOptions
) -> Html:
    """List the first misclassified `rows`."""
    listed, posteriors = evaluation.error_indices, evaluation.error_posteriors
    columns = {
        "True": _render_class_names(analysis, rows.codes[listed]),
        "Predicted": _render_class_names(analysis, evaluation.error_predictions),
    }
    priors = np.array(options.class_weights)
    return _render_rows(
        analysis, "Misclassified", rows.lines[listed], columns, posteriors, priors, rows.X[listed]
    )


def _render_class_names(analysis: DatasetAnalysis, codes: Indices) -> list[Html]:
    return [render_class_name(code, analysis.class_names[code]) for code in codes.tolist()]


def _render_rows(
    analysis: DatasetAnalysis,
    table_label: str,
    lines: Indices,
    class_columns: dict[str, list[Html]],
    posteriors: Array,
    priors: Array,
    X: Array,
) -> Html:
    rows = (
        [
            line,
            *(column[index] for column in class_columns.values()),
            *format_posteriors(posteriors[index], priors),
            *("" if np.isnan(value) else format_number(value, 6) for value in X[index]),
        ]
        for index, line in enumerate(lines)
    )
    header = [
        analysis.terminology.row_noun.capitalize(),
        *class_columns,
        *(f"P({name})" for name in analysis.class_names),
        *analysis.feature_names.values(),
    ]
    return render_table(header, rows, table_label)
