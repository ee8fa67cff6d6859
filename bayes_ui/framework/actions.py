"""The base class of actions, their wire format, and the actions that both pages have."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from bayes_ui.framework.validation import Bounds, Identifier, InvalidRequestError, parse_record

type Pixels = Annotated[float, Bounds(-1e6, 1e6)]


class Action:
    """Base class of the frozen dataclasses that describe a user's input.

    On the wire, an action is a JSON object of its fields, with its `action_type` under "type".
    """

    action_type: ClassVar[str]

    def __init_subclass__(cls, action_type: str) -> None:
        cls.action_type = action_type


@dataclass(frozen=True)
class DragHandle(Action, action_type="drag"):
    """`handle` has moved by (`dx`, `dy`) since the drag began."""

    handle: Identifier = ""
    dx: Pixels = 0.0
    dy: Pixels = 0.0
    speed: Pixels = 0.0  # pixels per screen frame; 0 on release


@dataclass(frozen=True)
class DownloadFigure(Action, action_type="download"):
    figure: Identifier
    format: Literal["png", "svg", "csv"]
    caption: bool


@dataclass(frozen=True)
class OpenShareDialog(Action, action_type="share"):
    camera_eye: Annotated[tuple[Annotated[float, Bounds(-1e6, 1e6)], ...], Bounds(0, 3)] = ()


def serialize_action(action: Action) -> dict[str, Any]:
    return {"type": action.action_type, **vars(action)}


def parse_action(message: object, action_classes: Iterable[type[Action]]) -> Action:
    """Parse a JSON object as one of `action_classes`, or raise InvalidRequestError."""
    values = dict(message) if isinstance(message, dict) else {}
    action_type = values.pop("type", None)
    for action_class in action_classes:
        if action_class.action_type == action_type:
            return parse_record(values, action_class)
    raise InvalidRequestError(f"This page has no action of type {action_type!r:.40}.")
