"""The penguins page on the server, which has the tables and can render every slot."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import override

from bayes_core import InputError
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.framework.protocol import FileExport, RenderRequest, RenderResult
from bayes_ui.framework.validation import InvalidRequestError
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.analysis.example_datasets import select_example_dataset
from bayes_ui.host.analysis.holdout import split_at_random
from bayes_ui.host.analysis.views.analysis_tab import AnalysisTab
from bayes_ui.host.analysis.views.classify_tab import ClassifyTab
from bayes_ui.host.analysis.views.compare_tab import CompareTab
from bayes_ui.host.analysis.views.data_tab import DataTab
from bayes_ui.host.analysis.views.fit_message import render_fit_message
from bayes_ui.host.analysis.views.holdout_controls import DOWNLOAD_TEST_PREDICTIONS
from bayes_ui.host.analysis.views.naive_tab import NaiveTab
from bayes_ui.host.analysis.views.posterior_table import DOWNLOAD_PREDICTIONS, render_predictions
from bayes_ui.host.analysis.views.sidebar import render_sidebar
from bayes_ui.host.uploads.column_keys import rebind_settings
from bayes_ui.host.uploads.panel import render_upload_panel
from bayes_ui.host.uploads.parsing import ParseOptions
from bayes_ui.host.uploads.predictions import PREDICTIONS_ROUTE, TEST_PREDICTIONS_ROUTE
from bayes_ui.host.uploads.selection import open_uploaded_dataset
from bayes_ui.host.uploads.store import UploadNotFoundError, UploadStore
from bayes_ui.markup.elements import render_notice
from bayes_ui.markup.html import EMPTY_HTML
from bayes_ui.penguins import actions
from bayes_ui.penguins.evaluation_actions import EvaluationAction, apply_evaluation_action
from bayes_ui.penguins.figure_export import is_observation_figure
from bayes_ui.penguins.model_snapshot import ModelSnapshot, SerializedModel
from bayes_ui.penguins.page import PenguinsPage
from bayes_ui.penguins.rendering import (
    compute_static_content_hash,
    is_static_content_current,
    list_modes,
    render_dynamic_content,
)
from bayes_ui.penguins.state import PenguinsState, Tab, UploadState
from bayes_ui.penguins.views.toolbar import render_heading, render_tab_bar, render_toolbar
from bayes_ui.plotting.export import export_figure

TAB_CLASSES: dict[Tab, type[AnalysisTab]] = {
    "classify": ClassifyTab,
    "data": DataTab,
    "naive": NaiveTab,
    "compare": CompareTab,
}
_ROUTE_BY_DOWNLOAD = {
    DOWNLOAD_PREDICTIONS: PREDICTIONS_ROUTE,
    DOWNLOAD_TEST_PREDICTIONS: TEST_PREDICTIONS_ROUTE,
}
# An omitted slot keeps its content, so a full render clears the slots that another state may fill.
_CLEARED_SLOTS = dict.fromkeys(
    (
        *("upload-panel", "tab-bar", "fit-message", "plot", "map-caption", "bayes-rule"),
        *("posterior", "measurements", "posterior-warnings", "playground-link", "details"),
        *("axis-weights", "tab-content", "independence-example", "independence-counts"),
    ),
    EMPTY_HTML,
)


def uses_upload(request: RenderRequest) -> bool:
    """Return whether `request` may parse or fit an uploaded table, which can take seconds."""
    if request.page != "penguins":
        return False
    with suppress(InvalidRequestError):  # the reducer reports it
        return request.use_uploaded_table or any(
            isinstance(action, actions.UploadAction) for action in actions.iterate_actions(request)
        )
    return False


class ServerPenguinsPage(PenguinsPage):
    """Reads uploads from `store`, and never adds or removes one. May raise StoreFullError."""

    def __init__(self, store: UploadStore) -> None:
        self.store = store

    @override
    def get_snapshot(self, state: PenguinsState, request: RenderRequest) -> ModelSnapshot | None:
        with self._open_dataset(state) as selection, suppress(InputError):
            if selection.analysis:
                return ClassifyTab(selection.analysis, state.settings).get_snapshot()
        return None

    @override
    def apply_action(
        self, state: PenguinsState, action: actions.PenguinsAction, request: RenderRequest
    ) -> PenguinsState:
        if isinstance(action, actions.WorkerAction):
            return super().apply_action(state, action, request)
        # Any action that renders the static content again dismisses the rejection notice.
        upload, test_file = (
            replace(file, rejection="") for file in (state.upload, state.test_file)
        )
        state = replace(state, upload=upload, test_file=test_file)
        if isinstance(action, EvaluationAction):
            return apply_evaluation_action(state, action)
        if isinstance(action, actions.SettingAction):
            return actions.apply_setting_action(state, action)
        if isinstance(action, actions.UploadAction):
            return self._rebind_to_upload(actions.apply_upload_action(state, action), state.upload)
        with self._open_dataset(state) as selection:
            return actions.apply_selection_action(
                state,
                action,
                available_keys=tuple(selection.available_features),
                feature_keys=selection.feature_keys,
                class_keys=selection.analysis.class_keys if selection.analysis else (),
            )

    @override
    def export_file(
        self, state: PenguinsState, action: actions.PenguinsAction, request: RenderRequest
    ) -> FileExport | None:
        if not isinstance(action, DownloadFigure) or is_observation_figure(action.figure):
            return super().export_file(state, action, request)
        if route := _ROUTE_BY_DOWNLOAD.get(action):
            request_body = json.dumps(
                vars(self.serialize_state(state)) | {"client_id": request.client_id}
            )
            return FileExport(f"{action.figure}.csv", request_body, route=route)
        with self._open_dataset(state) as selection, suppress(InputError):
            if selection.analysis:
                tab = TAB_CLASSES[state.settings.tab](selection.analysis, state.settings)
                if figure := tab.build_figure(action.figure):
                    return export_figure(figure, action, action.figure)
        return None

    @override
    def render_page(self, state: PenguinsState, request: RenderRequest) -> RenderResult:
        static_content_hash = compute_static_content_hash(state)
        if is_static_content_current(static_content_hash, request):
            if state.settings.tab != "classify":
                return render_dynamic_content(state, None, request, static_content_hash)
            if snapshot := self.get_snapshot(state, request):
                return render_dynamic_content(state, snapshot, request, static_content_hash)
        full_request = replace(request, requested_parts=("details",), preview_action=None)
        with self._open_dataset(state) as selection:
            return _render_all_slots(state, selection, full_request, static_content_hash)

    @contextmanager
    def _open_dataset(self, state: PenguinsState) -> Iterator[DatasetSelection]:
        if state.use_uploaded_table:
            with open_uploaded_dataset(self.store, state) as selection:
                yield selection
        else:
            settings = state.settings
            selection = select_example_dataset(settings.example_name, settings.feature_keys)
            if (analysis := selection.analysis) and settings.holdout_mode == "random":
                holdout = split_at_random(analysis.dataset, settings)
                selection = replace(selection, analysis=analysis.with_holdout(holdout))
            yield selection

    def _rebind_to_upload(self, state: PenguinsState, previous: UploadState) -> PenguinsState:
        """Update the settings' column keys if the file or its parse options have changed."""
        token, options = state.upload.token, ParseOptions.from_state(state.upload)
        if (token, options) == (previous.token, ParseOptions.from_state(previous)):
            return state
        with suppress(UploadNotFoundError), self.store.open_upload(token, options) as parsed:
            if parsed.columns:
                return rebind_settings(state, previous, tuple(parsed.columns.names))
        return state


def _render_all_slots(
    state: PenguinsState,
    selection: DatasetSelection,
    request: RenderRequest,
    static_content_hash: str,
) -> RenderResult:
    """A result for a state that cannot be fitted, or is incomplete, has no hash.

    So the next render is full too.
    """
    analysis, settings = selection.analysis, state.settings
    slots = _CLEARED_SLOTS | {
        "heading": render_heading(state),
        "toolbar": render_toolbar(state),
        "settings": render_sidebar(state, selection),
        "fit-message": render_fit_message(state, selection),
    }
    if state.use_uploaded_table:
        slots["upload-panel"] = render_upload_panel(state.upload, selection)
    if analysis is None:
        return RenderResult(slots, modes=list_modes(state))
    slots["tab-bar"] = render_tab_bar(settings)
    tab = TAB_CLASSES[settings.tab](analysis, settings, defers_slow_fits=not request.max_step_count)
    try:
        slots |= tab.render_slots()
    except InputError as error:
        slots["fit-message"] = slots["fit-message"] or render_notice(str(error))
        return RenderResult(slots, modes=list_modes(state))
    snapshot, serialized_model = None, ""
    if isinstance(tab, ClassifyTab):
        snapshot = tab.get_snapshot()
        serialized_model = SerializedModel(
            static_content_hash, tab.get_encoded_snapshot()
        ).to_json()
        if state.use_uploaded_table:
            slots["tab-content"] = render_predictions(analysis, snapshot.model, settings.threshold)
    result = render_dynamic_content(state, snapshot, request, static_content_hash)
    if tab.is_incomplete:
        result = replace(result, is_incomplete=True, static_content_hash="")
    return replace(result, slots=slots | result.slots, serialized_model=serialized_model)
