"""The penguins page in the worker, which has no table: only a `ModelSnapshot` from the server."""

from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.framework.protocol import (
    ClientState,
    FileExport,
    RenderRequest,
    RenderResult,
    ServerRequiredError,
)
from bayes_ui.penguins.actions import (
    ACTION_CLASSES,
    DisplayAction,
    ObservationAction,
    PenguinsAction,
    apply_display_action,
    apply_observation_action,
)
from bayes_ui.penguins.figure_export import export_observation_figure, is_observation_figure
from bayes_ui.penguins.model_snapshot import ModelSnapshot, SerializedModel, decode_snapshot
from bayes_ui.penguins.rendering import (
    compute_static_content_hash,
    is_static_content_current,
    render_dynamic_content,
)
from bayes_ui.penguins.state import PenguinsState
from bayes_ui.penguins.url_keys import parse_client_state, serialize_client_state


class PenguinsPage:
    """Raises ServerRequiredError for a request that needs the table."""

    action_classes = ACTION_CLASSES

    def parse_state(self, client_state: ClientState) -> tuple[PenguinsState, list[str]]:
        return parse_client_state(client_state)

    def serialize_state(self, state: PenguinsState) -> ClientState:
        return serialize_client_state(state)

    def get_snapshot(self, state: PenguinsState, request: RenderRequest) -> ModelSnapshot | None:
        """Return the model of `state`. The server's override returns None if the fit fails."""
        serialized = SerializedModel.from_json(request.serialized_model)
        if serialized.static_content_hash != compute_static_content_hash(state):
            raise ServerRequiredError
        return decode_snapshot(serialized.encoded_snapshot)

    def apply_action(
        self, state: PenguinsState, action: PenguinsAction, request: RenderRequest
    ) -> PenguinsState:
        if isinstance(action, DisplayAction):
            return apply_display_action(state, action)
        if not isinstance(action, ObservationAction):
            raise ServerRequiredError
        snapshot = self.get_snapshot(state, request)
        return apply_observation_action(state, action, snapshot) if snapshot else state

    def export_file(
        self, state: PenguinsState, action: PenguinsAction, request: RenderRequest
    ) -> FileExport | None:
        if not isinstance(action, DownloadFigure):
            return None
        if not is_observation_figure(action.figure):
            raise ServerRequiredError
        snapshot = self.get_snapshot(state, request)
        return export_observation_figure(state, snapshot, action) if snapshot else None

    def render_page(self, state: PenguinsState, request: RenderRequest) -> RenderResult:
        static_content_hash = compute_static_content_hash(state)
        if not is_static_content_current(static_content_hash, request):
            raise ServerRequiredError
        snapshot = self.get_snapshot(state, request) if state.settings.tab == "classify" else None
        return render_dynamic_content(state, snapshot, request, static_content_hash)
