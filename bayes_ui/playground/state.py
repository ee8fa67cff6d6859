"""The playground's immutable state, and the values that are derived from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, Self, get_args

from bayes_core import (
    BayesClassifier,
    Boundary,
    bayes_error,
    class_errors,
    decision_boundary,
    decision_regions,
)
from bayes_core.analysis.decision_problem import DecisionProblem, Outcome
from bayes_core.analysis.sampling import ModelKind
from bayes_core.arrays import Array
from bayes_core.geometry.cases import Absence
from bayes_core.geometry.regions import Regions, build_two_class_regions
from bayes_core.model.fitting import COVARIANCES
from bayes_ui.framework.form_fields import Drafts
from bayes_ui.playground.class_parameters import MAX_CLASSES, ClassParameters, Constraint, Point
from bayes_ui.plotting.svg_plot import OVERSCAN
from bayes_ui.plotting.viewport import Viewport

type Tab = Literal["shape", "errors", "samples"]
type ProjectionDirection = Literal["means", "fisher", "x", "y", "angle"]
type SurfaceHeight = Literal["weighted", "plain", "posterior"]

TABS: tuple[Tab, ...] = get_args(Tab.__value__)
DEFAULT_CAMERA_EYE = -0.45, -1.45, 1.15
CAMERA_EYE_LIMIT = 100
COST_LIMITS = 0.01, 100.0
DEFAULT_SHOWN_MODELS: tuple[ModelKind, ...] = COVARIANCES
SAMPLE_SIZE_LIMITS = 3, 10_000
SEED_LIMIT = 999_999
SHIFT_LIMIT = 1e15  # in σ; a cost moves the crossing of two nearly identical classes very far
VIEWPORT_WIDTH_LIMITS = 1e-3, 1e12
PROBE_LIMIT = 2 * VIEWPORT_WIDTH_LIMITS[1]


class MovedPoint(NamedTuple):
    """A sample point that was dragged to (`x`, `y`). Both indices count from 0."""

    class_index: int
    point_index: int
    x: float
    y: float


# These are cached because many drags, such as that of a sample point, leave the classes alone.
@lru_cache(maxsize=32)
def _compute_class_errors(classes: ClassParameters) -> Array:
    return class_errors(classes.model)


@lru_cache(maxsize=32)
def _solve_boundary(classes: ClassParameters, pair: tuple[int, int]) -> Boundary:
    return decision_boundary(classes.model.subset(pair) if len(classes) > 2 else classes.model)


@lru_cache(maxsize=32)
def _compute_curves_by_branch(
    classes: ClassParameters, pair: tuple[int, int], viewport: Viewport
) -> list[list[Array]]:
    return _solve_boundary(classes, pair).compute_curves_by_branch(*viewport.get_limits(OVERSCAN))


@lru_cache(maxsize=32)
def _compute_regions(classes: ClassParameters, viewport: Viewport) -> Regions:
    return decision_regions(classes.model, *viewport.get_limits(OVERSCAN))


@dataclass(frozen=True)
class PlaygroundState:
    """url_keys.py maps the fields to a URL. Released URLs depend on the defaults: keep them."""

    classes: ClassParameters = field(default_factory=ClassParameters)
    constraint: Constraint = "free"
    focused_pair: tuple[int, int] = (0, 1)  # ascending class indices, for the two-class analyses
    class_names: tuple[str, ...] = ("", "", "", "")  # `MAX_CLASSES` items; "" is the default name
    color_indices: tuple[int, ...] = (0, 1, 2, 3)  # `MAX_CLASSES` indices into the palette
    x_label: str = "x"
    y_label: str = "y"
    center_and_width: tuple[float, float, float] = (0.0, 0.0, 12.0)  # of the viewport
    probe_point: Point | None = None
    pinned_classes: ClassParameters | None = None
    is_answer_hidden: bool = False
    is_presenting: bool = False
    tab: Tab = "shape"

    # The Shape tab
    camera_eye: tuple[float, ...] | None = None  # None is `DEFAULT_CAMERA_EYE`
    show_plain_density: bool = False
    show_posterior: bool = False

    # The Errors tab
    projection_direction: ProjectionDirection = "means"
    projection_angle: float = 0.0  # in degrees from the x axis; projection_handle.py sets it
    threshold_shifts: tuple[float, float] = (0.6, 0.0)  # in σ; thresholds.py defines them
    use_costs: bool = False
    miss_cost: float = 4.0  # of the pair's first class; missing the second costs 1
    reject_threshold: float | None = None

    # The Samples tab
    sample_size: int = 20  # per class
    seed: int = 0
    sample_pair: tuple[int, int] | None = None  # see `stream_pair`
    show_repeated_fits: bool = False
    repeated_model: ModelKind = "full"
    show_learning_curve: bool = False
    shown_models: tuple[ModelKind, ...] = DEFAULT_SHOWN_MODELS  # see `get_drawn_models`
    moved_points: tuple[MovedPoint, ...] = ()  # ascending

    # Private state, which is stored in the history entry and not in the URL.
    # The angle of each class's first axis handle, which a circular covariance does not determine.
    handle_angles: tuple[float, ...] = (0.0, math.pi, 0.0, math.pi)
    drafts: Drafts = ()
    typed_fields: tuple[str, ...] = ()  # those whose typed value no other action has changed
    is_constraint_relaxed: bool = False  # whether `constraint` was relaxed to keep a typed value

    @cached_property
    def model(self) -> BayesClassifier:
        return self.classes.model

    @property
    def is_multiclass(self) -> bool:
        return len(self.classes) > 2

    @property
    def pair_has_prior(self) -> bool:
        """Whether either class of the focused pair has a positive prior."""
        return any(self.classes.weights[index] for index in self.focused_pair)

    @property
    def stream_pair(self) -> tuple[int, int]:
        """The two classes that are sampled first from `seed`. A URL defaults to `focused_pair`."""
        return self.sample_pair or self.focused_pair

    @property
    def is_tied_everywhere(self) -> bool:
        """Whether there are only two classes, with identical densities and priors."""
        return not self.is_multiclass and self.boundary.absence is Absence.IDENTICAL

    @property
    def surface_height(self) -> SurfaceHeight:
        if self.show_posterior:
            return "posterior"
        return "plain" if self.show_plain_density else "weighted"

    @cached_property
    def pair_model(self) -> BayesClassifier:
        """The focused pair alone, with its priors renormalized."""
        return self.boundary.model

    @cached_property
    def decision_problem(self) -> DecisionProblem:
        """The focused pair in 2-D, with the costs and the reject option if they are enabled."""
        costs = self.miss_cost if self.use_costs else 1, 1
        return DecisionProblem(self.pair_model, costs, self.reject_threshold or 0)

    @cached_property
    def best_outcome(self) -> Outcome:
        return self.decision_problem.evaluate_min_risk_rule()

    @cached_property
    def boundary(self) -> Boundary:
        return _solve_boundary(self.classes, self.focused_pair)

    @cached_property
    def class_errors(self) -> Array:
        """Each class's contribution to the Bayes error."""
        return _compute_class_errors(self.classes)

    @cached_property
    def pair_error(self) -> float:
        """The Bayes error of `pair_model`."""
        if self.is_multiclass:
            return bayes_error(self.pair_model)
        return float(self.class_errors.sum())

    @cached_property
    def viewport(self) -> Viewport:
        return Viewport.with_equal_scales(*self.center_and_width)

    @cached_property
    def curves_by_branch(self) -> list[list[Array]]:
        """The polylines of `boundary` within the viewport, as one list for each branch."""
        if not self.pair_has_prior:
            return []
        return _compute_curves_by_branch(self.classes, self.focused_pair, self.viewport)

    @cached_property
    def boundary_curves(self) -> list[Array]:
        return [curve for branch in self.curves_by_branch for curve in branch]

    @cached_property
    def regions(self) -> Regions:
        if self.is_multiclass or self.boundary.absence:
            return _compute_regions(self.classes, self.viewport)
        limits = self.viewport.get_limits(OVERSCAN)
        return build_two_class_regions(self.model, self.boundary_curves, *limits)

    def get_class_name(self, class_index: int) -> str:
        """Return the name to use inside a sentence."""
        return self.class_names[class_index] or f"class {class_index + 1}"

    def get_class_title(self, class_index: int) -> str:
        """Return the name to use as a label, or at the start of a sentence."""
        return self.class_names[class_index] or f"Class {class_index + 1}"

    def with_pairs(self, focused_pair: tuple[int, int], stream_pair: tuple[int, int]) -> Self:
        sample_pair = None if stream_pair == focused_pair else stream_pair
        return replace(self, focused_pair=focused_pair, sample_pair=sample_pair)

    def with_class_names(self, names: Sequence[str]) -> Self:
        """Name the first classes, and give the others their default names."""
        return replace(self, class_names=(*names, *[""] * (MAX_CLASSES - len(names))))
