"""The playground's actions. action_handlers.py applies them.

An input fills its action's field `value`, and a slider also fills `snap` if there is one.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from bayes_core.analysis.sampling import ModelKind
from bayes_ui.framework.actions import Action, DownloadFigure, DragHandle, OpenShareDialog, Pixels
from bayes_ui.framework.validation import Bounds, Identifier, InputText
from bayes_ui.playground.class_parameters import MAX_CLASSES, Constraint
from bayes_ui.playground.presets import PRESETS
from bayes_ui.playground.state import SHIFT_LIMIT, ProjectionDirection, SurfaceHeight, Tab

INITIAL_REJECT_THRESHOLD = 0.9
SLIDER_SAMPLE_SIZES = 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 3000, 10_000

type ClassIndex = Annotated[int, Bounds(0, MAX_CLASSES - 1)]
type Probability = Annotated[float, Bounds(0, 1)]
type Option = Literal[
    "pin", "probe", "hide_answer", "present", "costs", "reject", "repeated_fits", "learning_curve"
]


@dataclass(frozen=True)
class SetField(Action, action_type="set_field"):
    """Enter text in a form field. form_fields.py lists the fields' names."""

    field_name: Identifier
    value: InputText = ""


@dataclass(frozen=True)
class LoadPreset(Action, action_type="load_preset"):
    name: Annotated[str, frozenset(PRESETS)]


@dataclass(frozen=True)
class SetConstraint(Action, action_type="set_constraint"):
    value: Constraint = "free"


@dataclass(frozen=True)
class SetPrior(Action, action_type="set_prior"):
    class_index: ClassIndex
    value: Probability = 0.5
    snap: bool = False  # to equal priors


@dataclass(frozen=True)
class AddClass(Action, action_type="add_class"):
    pass


@dataclass(frozen=True)
class RemoveClass(Action, action_type="remove_class"):
    class_index: ClassIndex


@dataclass(frozen=True)
class FocusPair(Action, action_type="focus_pair"):
    first_index: ClassIndex
    second_index: ClassIndex


@dataclass(frozen=True)
class PanViewport(Action, action_type="pan"):
    dx: Pixels
    dy: Pixels


@dataclass(frozen=True)
class ZoomViewport(Action, action_type="zoom"):
    """Multiply the viewport's width by `factor`, keeping the pixel (`x`, `y`) fixed."""

    factor: Annotated[float, Bounds(1e-15, 1e15)]
    x: Pixels
    y: Pixels


@dataclass(frozen=True)
class StepZoom(Action, action_type="step_zoom"):
    direction: Literal["in", "out"]


@dataclass(frozen=True)
class FitViewport(Action, action_type="fit_viewport"):
    to_boundary: bool = False  # otherwise to the classes


@dataclass(frozen=True)
class ToggleOption(Action, action_type="toggle_option"):
    option: Option


@dataclass(frozen=True)
class RevealAnswer(Action, action_type="reveal_answer"):
    """Unlike `ToggleOption("hide_answer")`, this is idempotent."""


@dataclass(frozen=True)
class SelectTab(Action, action_type="select_tab"):
    tab: Tab


@dataclass(frozen=True)
class SetSurfaceHeight(Action, action_type="set_surface_height"):
    height: SurfaceHeight


@dataclass(frozen=True)
class ResetCamera(Action, action_type="reset_camera"):
    pass


@dataclass(frozen=True)
class SetProjection(Action, action_type="set_projection"):
    value: ProjectionDirection = "means"


@dataclass(frozen=True)
class ShiftThreshold(Action, action_type="shift_threshold"):
    """Move a threshold to `value` σ right of its anchor."""

    threshold_index: Annotated[int, Bounds(0, 1)]  # from left to right
    value: Annotated[float, Bounds(-SHIFT_LIMIT, SHIFT_LIMIT)] = 0.0
    snap: bool = False  # to the best threshold


@dataclass(frozen=True)
class OptimizeThresholds(Action, action_type="optimize_thresholds"):
    """Move the thresholds to those that minimize the risk."""


@dataclass(frozen=True)
class SetMissCost(Action, action_type="set_miss_cost"):
    value: Annotated[float, Bounds(-2, 2)] = 0.0  # log₁₀ of the cost


@dataclass(frozen=True)
class SetRejectThreshold(Action, action_type="set_reject_threshold"):
    value: Probability = INITIAL_REJECT_THRESHOLD


@dataclass(frozen=True)
class SetSampleSize(Action, action_type="set_sample_size"):
    """`value` is an index into `SLIDER_SAMPLE_SIZES`."""

    value: Annotated[int, Bounds(0, len(SLIDER_SAMPLE_SIZES) - 1)] = 0


@dataclass(frozen=True)
class SetRepeatedModel(Action, action_type="set_repeated_model"):
    """Select the model that "Many draws" fits to each training set."""

    value: ModelKind = "full"


@dataclass(frozen=True)
class ToggleModel(Action, action_type="toggle_model"):
    """Show or hide a fitted model's boundary."""

    model: ModelKind


@dataclass(frozen=True)
class RestorePoints(Action, action_type="restore_points"):
    """Return the sample point `name` to its original position, or every point if it is empty."""

    name: Identifier = ""


type PlaygroundAction = (
    SetField
    | LoadPreset
    | SetConstraint
    | SetPrior
    | AddClass
    | RemoveClass
    | FocusPair
    | DragHandle
    | PanViewport
    | ZoomViewport
    | StepZoom
    | FitViewport
    | ToggleOption
    | RevealAnswer
    | SelectTab
    | SetSurfaceHeight
    | ResetCamera
    | SetProjection
    | ShiftThreshold
    | OptimizeThresholds
    | SetMissCost
    | SetRejectThreshold
    | SetSampleSize
    | SetRepeatedModel
    | ToggleModel
    | RestorePoints
    | OpenShareDialog
    | DownloadFigure
)
