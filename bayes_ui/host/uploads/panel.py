"""The upload panel: the file input, a summary of how the file was parsed, and its parse options."""

from collections import defaultdict
from collections.abc import Sequence

from bayes_core.tables.column_parser import DECIMAL_MARK_NAMES
from bayes_core.tables.limits import MAX_CLASSES, MAX_FEATURES, MAX_MEGABYTES, MAX_ROWS
from bayes_core.text import format_list, truncate_text
from bayes_ui.framework.validation import MAX_TEXT_LENGTH
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.uploads.parsing import (
    DECIMAL_MARK_CAPTIONS,
    ENCODING_CAPTIONS,
    ParsedUpload,
    ParseSummary,
    UploadColumns,
)
from bayes_ui.host.uploads.store import UPLOAD_EXPIRY_SECONDS
from bayes_ui.markup.controls import render_action_attribute, render_button, render_checkbox
from bayes_ui.markup.elements import render_notice, render_paragraph, render_table
from bayes_ui.markup.formatting import format_count, format_file_name
from bayes_ui.markup.html import EMPTY_HTML, Html, join_html, render_html
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.penguins.actions import FinishUpload, RemoveUpload, SetKeepMarkers, SetUploadOption
from bayes_ui.penguins.state import Rejection, UploadState
from bayes_ui.penguins.terminology import MAX_COLUMN_NAME_LENGTH
from bayes_ui.penguins.views.fields import render_select_field

PREVIEW_ROW_COUNT, PREVIEW_COLUMN_COUNT = 4, 30
MAX_LISTED_ITEMS = 6  # column names or messages; the rest are only counted
MAX_SUMMARY_FEATURES = 4  # more are only counted, which leaves room for the notes
_EXPIRY_MINUTES = UPLOAD_EXPIRY_SECONDS // 60
_INSTRUCTIONS = (
    "Choose a table with one row for each case, one column that names its class, and at least one "
    "column of numbers. It can be text, such as CSV or ARFF, or a workbook."
)
_LIMITS_NOTE = (
    f"The limits are {MAX_MEGABYTES} MB, {MAX_ROWS:,} rows, {MAX_FEATURES} features and "
    f"{MAX_CLASSES} classes. Only you can see it. It stays in the server’s memory until you remove "
    f"it, or for {_EXPIRY_MINUTES} minutes after you leave, and is never written to a disk."
)
REJECTION_MESSAGES: dict[Rejection, str] = {
    "large": f"That file is over {MAX_MEGABYTES} MB, which is the limit. Keep a sample of the "
    "rows, or only the columns that you need.",
    "full": "The server is full, so it did not take that file. Try a smaller one, or try later.",
    "lost": "That file did not reach the server. Check the connection, and choose it again.",
    "origin": "The server refused that file, because the request’s Origin does not match its Host. "
    "If the app is behind a proxy, the proxy must pass the Host header on.",
    "proxy": "A proxy in front of the app refused that file as too large. Choose a smaller one, or "
    "ask whoever runs the app to raise the proxy’s limit (in nginx, client_max_body_size).",
}


def render_upload_panel(upload: UploadState, selection: DatasetSelection) -> Html:
    parsed = selection.parsed_upload
    if parsed is None:
        content = _render_upload_prompt(upload)
    elif parsed.columns is None:
        content = _render_file_details(upload, parsed, is_expanded=True)
    elif not selection.target_key:
        content = _render_file_details(upload, parsed, is_expanded=True)
        content += _render_target_prompt(parsed.columns)
    else:
        # If the user has disabled every feature, the lack of an analysis is not a parsing problem.
        is_deselected = upload.feature_choices and not selection.feature_keys
        has_failed = selection.analysis is None and not is_deselected
        content = _render_file_details(
            upload, parsed, has_failed or bool(parsed.columns.table.problems)
        )
        content += _render_selection_summary(parsed.columns, selection)
    rejection = render_notice(REJECTION_MESSAGES[upload.rejection]) if upload.rejection else ""
    # The DOM is patched by child index, so an empty wrapper keeps the preview's index constant.
    return render_html(t"<div>{rejection}</div>{content}")


def render_target_menu(selection: DatasetSelection) -> Html:
    """Render the sidebar's menu of class columns, if an uploaded table has any candidate."""
    parsed, target_key = selection.parsed_upload, selection.target_key
    if parsed is None or parsed.columns is None:
        return EMPTY_HTML
    keys = {*parsed.columns.possible_target_keys, target_key}
    names = {key: name for key, name in parsed.columns.names.items() if key in keys}
    options = names if target_key else {"": "Choose…"} | names
    menu = render_select_field("Class column", SetUploadOption("target"), options, target_key)
    return menu if names else EMPTY_HTML


def describe_expiry(upload: UploadState) -> str:
    return (
        f"The server no longer has {format_file_name(upload.file_name)}: it has restarted, or the "
        f"table was out of use for {_EXPIRY_MINUTES} minutes."
    )


def _render_upload_prompt(upload: UploadState) -> Html:
    """Ask for a file. A state that still has a token refers to an upload that has expired."""
    expiry_message = (
        f"{describe_expiry(upload)} Choose the file again, and your settings will apply."
    )
    instructions = render_paragraph(_INSTRUCTIONS, "be-prose")
    return (
        (render_notice(expiry_message) if upload.token else instructions)
        + render_file_input("Choose a file, or drop one here", "be-drop-zone")
        + render_paragraph(_LIMITS_NOTE, "be-note be-prose")
    )


def _render_file_details(upload: UploadState, parsed: ParsedUpload, is_expanded: bool) -> Html:
    title, preview = format_file_name(upload.file_name), EMPTY_HTML
    if columns := parsed.columns:
        row_count, column_count = columns.table.frame.shape
        shape = f"{format_count(row_count, 'row')}, {format_count(column_count, 'column')}"
        title, preview = f"Read from {title}: {shape}", _render_preview(columns)
    # A patch keeps a <details> open or closed. Changing its parent's tag replaces it instead.
    tag, open_attribute = ("section", " open") if is_expanded else ("div", "")
    return render_html(
        t'<div class="be-file-details be-hide-in-present"><{tag}><details{open_attribute}>'
        t"<summary>{title}</summary>{preview}{_render_parse_options(upload, parsed)}</details>"
        t'</{tag}><div class="be-button-row">{render_file_input("Replace")}'
        t"{render_button('Remove', RemoveUpload())}</div></div>"
    )


def _render_target_prompt(columns: UploadColumns) -> Html:
    """Ask which column holds the classes, and say why it could not be guessed."""
    parser_notes = " ".join(truncate_messages(columns.table.notes))
    notes = render_paragraph(parser_notes, "be-note") + _render_cell_errors(columns)
    keys = (columns.likely_target_keys or columns.possible_target_keys)[:MAX_LISTED_ITEMS]
    if not keys:
        return notes + render_notice(columns.target_guess_error)
    buttons = (render_button(columns.names[key], SetUploadOption("target", key)) for key in keys)
    return render_html(
        t'{notes}<div class="be-button-row be-target-prompt">'
        t"<strong>Which column holds the classes?</strong>{buttons}</div>"
        t'<p class="be-note">{columns.target_guess_error}</p>'
    )


def _render_selection_summary(columns: UploadColumns, selection: DatasetSelection) -> Html:
    """Summarize the selection in one line, which expands. Cells with errors are listed below."""
    keys, target_name = selection.feature_keys, columns.names[selection.target_key]
    notes = _list_selection_notes(columns, selection)
    features = _format_names([columns.feature_names[key] for key in keys])
    if len(keys) > MAX_SUMMARY_FEATURES:
        features = format_count(len(keys), "feature")
    summary = t"Predicting <strong>{target_name}</strong>{f' from {features}' if keys else ''}."
    if not notes:
        return render_paragraph(summary, "be-upload-notes") + _render_cell_errors(columns)
    items = (t"<span>{note} </span>" for note in notes)
    return render_html(
        t'<details class="be-upload-notes"><summary>{summary} <span class="be-note">'
        t"<strong>{format_count(len(notes), 'note')}:</strong> {items}</span></summary></details>"
        t"{_render_cell_errors(columns)}"
    )


def _list_selection_notes(columns: UploadColumns, selection: DatasetSelection) -> list[str]:
    """List what was left out, skipped or assumed, with whatever affects the rows first."""
    notes: list[str] = []
    if analysis := selection.analysis:
        if count := int((~analysis.dataset.usable).sum()):
            notes.append(f"The fit leaves out {format_count(count, 'row')}, listed under Data.")
        notes += truncate_messages(analysis.dataset.notes)
    notes += truncate_messages(columns.table.notes)
    names_by_reason = defaultdict(list)
    for key, reason in selection.exclusion_reasons.items():
        if key not in selection.feature_keys:
            names_by_reason[reason].append(columns.names[key])
    groups = [f"{_format_names(names)} ({reason})" for reason, names in names_by_reason.items()]
    return [*notes, f"Not used: {'; '.join(groups)}."] if groups else notes


def _render_cell_errors(columns: UploadColumns) -> Html:
    return join_html(map(render_notice, truncate_messages([*columns.table.problems.values()])))


def render_file_input(caption: str, css_class: str = "", is_test_file: bool = False) -> Html:
    """Accept any extension, because the file type is detected from the content."""
    action = render_action_attribute(FinishUpload(is_test_file=is_test_file))
    return render_html(
        t'<label class="be-file-input {css_class}">{caption}<input type="file"{action}></label>'
    )


def _render_preview(columns: UploadColumns) -> Html:
    head = columns.table.frame.iloc[:PREVIEW_ROW_COUNT, :PREVIEW_COLUMN_COUNT]
    cells = head.to_numpy(object, na_value="").tolist()
    rows = (
        [line_number, *(truncate_text(str(cell)) for cell in row)]
        for line_number, row in zip(columns.table.cells.index, cells, strict=False)
    )
    names = list(columns.names.values())[:PREVIEW_COLUMN_COUNT]
    table = render_table(["Row", *names], rows, "The first rows, as read")
    decimal_mark = DECIMAL_MARK_NAMES[columns.table.decimal]
    return table + render_paragraph(f"The decimal mark is a {decimal_mark}.", "be-note")


def _render_parse_options(upload: UploadState, parsed: ParsedUpload) -> Html:
    markers = render_checkbox(
        "Labels such as NA are classes", SetKeepMarkers(), upload.keep_markers
    )
    menus = render_parse_menus(parsed.summary)
    return render_html(
        t'<div class="be-button-row be-inline be-parse-options">{menus}{markers}</div>'
    )


def render_parse_menus(parsed: ParseSummary, is_test_file: bool = False) -> Html:
    detect, sheets, controls = {"": "Detect"}, parsed.sheet_names, []
    if len(sheets) > 1:
        captions = zip(sheets, shorten_names(sheets, MAX_COLUMN_NAME_LENGTH), strict=True)
        options = {sheet: caption for sheet, caption in captions if len(sheet) <= MAX_TEXT_LENGTH}
        options = options if parsed.sheet else detect | options
        action = SetUploadOption("sheet", is_test_file=is_test_file)
        controls.append(render_select_field("Sheet", action, options, parsed.sheet or ""))
    if not sheets:
        action = SetUploadOption("encoding", is_test_file=is_test_file)
        options = detect | ENCODING_CAPTIONS
        controls.append(render_select_field("Encoding", action, options, parsed.encoding or ""))
    action = SetUploadOption("decimal", is_test_file=is_test_file)
    options = detect | DECIMAL_MARK_CAPTIONS
    controls.append(render_select_field("Decimal mark", action, options, parsed.decimal or ""))
    return join_html(controls)


def truncate_messages(messages: Sequence[str]) -> Sequence[str]:
    if (omitted_count := len(messages) - MAX_LISTED_ITEMS) <= 0:
        return messages
    return [*messages[:MAX_LISTED_ITEMS], f"There are {omitted_count:,} more such notes."]


def _format_names(names: list[str]) -> str:
    """List one name over the limit, rather than replace it with "1 more"."""
    return format_list(names, limit=MAX_LISTED_ITEMS if len(names) > MAX_LISTED_ITEMS + 1 else None)
