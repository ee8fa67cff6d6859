"""The playground's downloads: its figures, and the training sample."""

import csv
from io import StringIO

from bayes_core.text import escape_spreadsheet_formula
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.framework.protocol import FileExport
from bayes_ui.markup.formatting import count_digits
from bayes_ui.playground.rendering import create_view
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.plotting.export import export_figure


def export_download(state: PlaygroundState, action: DownloadFigure) -> FileExport | None:
    """Return the file, or None if an earlier action has removed its figure from the page."""
    if action.figure == "sample":
        return FileExport("sample.csv", _format_sample_csv(state))
    figure = create_view(state).build_figure(action.figure)
    file_stem = "boundary" if action.figure == "plane" else action.figure
    return export_figure(figure, action, file_stem) if figure else None


def _format_sample_csv(state: PlaygroundState) -> str:
    """Escape the names, which come from the URL. The byte order mark tells Excel it is UTF-8."""
    X, y = TrainingSample(state).rows
    names = state.x_label, state.y_label, *map(state.get_class_title, range(len(state.classes)))
    x_label, y_label, *labels = map(escape_spreadsheet_formula, names)
    # Resolve a small fraction of σ, even for narrow classes far from the origin.
    digits = count_digits(float(abs(X).max()), state.classes.min_sigma / 1000, 10)
    rows = (
        [f"{first:.{digits}g}", f"{second:.{digits}g}", labels[index]]
        for (first, second), index in zip(X.tolist(), y, strict=True)
    )
    file = StringIO()
    csv.writer(file).writerows([[x_label, y_label, "class"], *rows])
    return "\ufeff" + file.getvalue()
