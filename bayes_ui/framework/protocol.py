"""The typed messages between the browser and a page, and the interface that a page implements."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol

from bayes_ui.framework.actions import Action
from bayes_ui.framework.validation import Bounds, Identifier
from bayes_ui.markup.html import EMPTY_HTML, Html

type PlotlyFigure = dict[str, Any]

MAX_ACTION_COUNT = 50
MAX_STEP_COUNT = 99


@dataclass(frozen=True, kw_only=True)
class ClientState:
    """A page's state as the browser stores it. The first three fields are query strings."""

    url_query: Annotated[str, Bounds(0, 16_000)] = ""  # in the address bar
    private_state: Annotated[str, Bounds(0, 64_000)] = ""  # in the history entry
    tab_state: Annotated[str, Bounds(0, 120_000)] = ""  # in sessionStorage, so Back keeps it
    upload_token: Identifier = ""  # in sessionStorage
    test_file_token: Identifier = ""  # in sessionStorage
    use_uploaded_table: bool = False  # in the history entry


@dataclass(frozen=True)
class RenderRequest(ClientState):
    """The browser's last acknowledged state, and the actions to apply to it."""

    page: Identifier
    actions: Annotated[tuple[Any, ...], Bounds(0, MAX_ACTION_COUNT)] = ()
    preview_action: Any = None  # a gesture in progress: it is rendered, but not stored
    # Expensive parts, which are rendered only on request.
    requested_parts: Annotated[tuple[Literal["surface", "details"], ...], Bounds(0, 2)] = ()
    max_step_count: Annotated[int, Bounds(0, MAX_STEP_COUNT)] = 0  # of an incremental computation
    page_url: Annotated[str, Bounds(0, 2000)] = ""  # without its query
    serialized_model: str = ""  # from the server's last result; sent to the worker only
    static_content_hash: Identifier = ""  # of the result on screen
    client_id: Identifier = ""  # random; the key of this client's job on the server


@dataclass(frozen=True)
class PlacedHandle:
    """A draggable button, at (`x`, `y`) in the plot's pixels."""

    name: str
    x: float
    y: float
    icon: Html
    label: str
    hint_side: str = ""  # where "Drag me" is shown, if this handle has it


@dataclass(frozen=True)
class PointGroup:
    """Points in the plot's SVG that can be dragged. They are too many to have a button each."""

    name_prefix: str  # with a point's number, this is the `handle` of its drag
    label: str
    numbers: list[int]
    pixels: list[list[int]]  # x and y, for each of `numbers`


@dataclass(frozen=True)
class SurfacePlot:
    description: str
    figure: PlotlyFigure
    cache_key: str  # equal keys mean equal figures


@dataclass(frozen=True)
class RenderResult:
    """What the screen shows for a state. A slot that is omitted keeps its content."""

    slots: dict[str, Html]  # by `data-slot` name
    handles: list[PlacedHandle] = field(default_factory=list)
    modes: list[str] = field(default_factory=list)  # the body's `data-modes`, for the style sheets
    surface: SurfacePlot | None = None
    is_incomplete: bool = False  # a larger `max_step_count` would add to it
    serialized_model: str = ""  # what the worker needs from the server to render this state
    static_content_hash: str = ""  # identifies the slots that later results may omit
    point_groups: list[PointGroup] = field(default_factory=list)


@dataclass(frozen=True)
class FileExport:
    """A file to save. The browser themes an SVG, and rasterizes it if `name` ends in .png."""

    name: str
    text: str
    surface_figure: PlotlyFigure | None = None  # the browser draws it into the SVG's <image>
    route: str = ""  # if set, the file is the response to a POST of `text` to this route


@dataclass(frozen=True)
class ActionResult:
    """The state after one action, and that action's side effects in the browser."""

    state: ClientState
    file: FileExport | None = None
    dialog: Html = EMPTY_HTML


@dataclass(frozen=True)
class RenderReply:
    action_results: list[ActionResult]  # for a prefix of the request's actions, usually all
    render_result: RenderResult
    url_query: str  # of the rendered state, which includes the preview action
    release: str = ""  # the server's release hash; empty from the worker
    throttle_ms: int = 0  # the minimum interval that the server asks for between previews


class ServerRequiredError(Exception):
    """The worker lacks the data for this request, so the browser sends it to the server."""


class Page[State](Protocol):
    """Pure functions of a page's state."""

    action_classes: tuple[type[Action], ...]

    def parse_state(self, client_state: ClientState) -> tuple[State, list[str]]:
        """Return the state, and a warning for each URL parameter that was ignored."""

    def serialize_state(self, state: State) -> ClientState: ...

    def apply_action(self, state: State, action: Any, request: RenderRequest) -> State: ...

    def export_file(self, state: State, action: Any, request: RenderRequest) -> FileExport | None:
        """Return the file that `action` downloads, if any."""

    def render_page(self, state: State, request: RenderRequest) -> RenderResult: ...
