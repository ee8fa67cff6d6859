"""The "Test on" control, and the switch between the training and the test rows."""

from typing import get_args

from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.analysis.holdout import RANDOM_SPLIT_NAME, Holdout
from bayes_ui.host.uploads.holdout import ColumnHoldout, FileHoldout, find_holdout_column
from bayes_ui.host.uploads.panel import (
    REJECTION_MESSAGES,
    render_file_input,
    render_parse_menus,
    truncate_messages,
)
from bayes_ui.host.uploads.selection import get_columns
from bayes_ui.markup.controls import (
    render_button,
    render_button_group,
    render_details,
    render_toggle_button,
)
from bayes_ui.markup.elements import render_notice, render_paragraph
from bayes_ui.markup.formatting import format_file_name
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.actions import RemoveUpload
from bayes_ui.penguins.evaluation_actions import (
    SelectHoldoutColumn,
    SelectHoldoutMode,
    SelectHoldoutValue,
    SelectShownRows,
    SetSplitSeed,
)
from bayes_ui.penguins.form_fields import SPLIT_SEED_FIELD
from bayes_ui.penguins.state import (
    URL_HOLDOUT_MODES,
    AnalysisSettings,
    HoldoutMode,
    PenguinsState,
    RowSet,
    UploadState,
)
from bayes_ui.penguins.views.fields import render_number_field, render_select_field

DOWNLOAD_TEST_PREDICTIONS = DownloadFigure("test-predictions", "csv", caption=False)
_MODE_CAPTIONS: dict[HoldoutMode, str] = {
    "loo": "Leave-one-out",
    "random": RANDOM_SPLIT_NAME.capitalize(),
    "column": "Rows with a value",
    "file": "A second file",
}


def render_holdout_controls(state: PenguinsState, selection: DatasetSelection) -> Html:
    settings, analysis = state.settings, selection.analysis
    mode, holdout = settings.holdout_mode, analysis.holdout if analysis else Holdout()
    modes = get_args(HoldoutMode) if state.use_uploaded_table else URL_HOLDOUT_MODES
    captions: dict[str, str] = {key: _MODE_CAPTIONS[key] for key in modes}
    controls = EMPTY_HTML
    if mode == "random":
        seed = settings.split_seed
        controls = render_number_field(state, SPLIT_SEED_FIELD, SetSplitSeed(), "Seed", seed)
    elif mode == "column":
        controls = _render_column_controls(settings, selection, holdout)
    elif mode == "file":
        controls = _render_file_controls(state.test_file, holdout)
    counts = ""
    if analysis and holdout.rows:
        counts = f"{analysis.describe_rows('training')}, {analysis.describe_rows('test')}."
    return render_html(
        t"<div>{render_select_field('Test on', SelectHoldoutMode(), captions, mode)}"
        t'<div class="be-holdout be-inline">{controls}</div><p class="be-note">{counts}</p>'
        t'<div class="be-holdout">{map(render_notice, holdout.notices)}</div></div>'
    )


def _render_column_controls(
    settings: AnalysisSettings, selection: DatasetSelection, holdout: Holdout
) -> Html:
    columns, target_key = get_columns(selection), selection.target_key
    names = {key: columns.names[key] for key in columns.possible_target_keys if key != target_key}
    if not names:
        return render_paragraph("No column but the classes has a few repeated values.", "be-note")
    column_key = find_holdout_column(columns, settings, target_key)
    markup = render_select_field(
        "Column", SelectHoldoutColumn(), _add_prompt(names, column_key), column_key
    )
    if isinstance(holdout, ColumnHoldout) and holdout.values:
        value_key = settings.holdout_value_key
        values = _add_prompt(dict(holdout.values), value_key)
        selected_key = value_key if value_key in values else ""
        markup += render_select_field("Value", SelectHoldoutValue(), values, selected_key)
    return markup


def _add_prompt(options: dict[str, str], selected_key: str) -> dict[str, str]:
    return options if selected_key in options else {"": "Choose…"} | options


def _render_file_controls(file: UploadState, holdout: Holdout) -> Html:
    rejection = render_notice(REJECTION_MESSAGES[file.rejection]) if file.rejection else EMPTY_HTML
    if not isinstance(holdout, FileHoldout):
        return rejection
    if holdout.summary is None:
        return render_file_input("Choose the test file", is_test_file=True) + rejection
    notes = render_paragraph(" ".join(truncate_messages(holdout.parser_notes)), "be-note")
    details = render_details(
        f"Read from {format_file_name(file.file_name)}",
        render_parse_menus(holdout.summary, is_test_file=True) + notes,
    )
    remove = render_button("Remove it", RemoveUpload(is_test_file=True))
    download = render_button("Download its predictions", DOWNLOAD_TEST_PREDICTIONS)
    return render_html(
        t'{details}<div class="be-button-row">'
        t"{render_file_input('Replace it', is_test_file=True)}{remove}</div>"
        t"{download if holdout.has_features else ''}{rejection}"
    )


def format_row_set_caption(analysis: DatasetAnalysis, row_set: RowSet) -> str:
    return "Leave-one-out" if row_set == "test" and not analysis.holdout.rows else row_set.title()


def render_row_set_switch(analysis: DatasetAnalysis, shown_rows: RowSet) -> Html:
    buttons = (
        render_toggle_button(
            format_row_set_caption(analysis, row_set),
            SelectShownRows(row_set),
            row_set == shown_rows,
        )
        for row_set in get_args(RowSet)
    )
    return render_button_group(f"The {analysis.terminology.row_plural} shown", buttons)
