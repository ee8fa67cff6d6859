"""The focused pair projected onto a line, and the user's decision thresholds on that line.

The state stores each threshold as a shift, in σ, from an anchor: the Bayes threshold for equal
costs. So a threshold follows the classes as they move, and a change of cost does not move it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from bayes_core import BayesClassifier
from bayes_core.analysis.decision_problem import DecisionProblem, Outcome
from bayes_core.analysis.projection import (
    Projection,
    compute_fisher_direction,
    find_bayes_thresholds,
)
from bayes_core.arrays import Array
from bayes_core.geometry.conic import subtract_points
from bayes_ui.markup.formatting import count_digits, format_number
from bayes_ui.playground.class_parameters import ClassParameters
from bayes_ui.playground.state import SHIFT_LIMIT, PlaygroundState, ProjectionDirection
from bayes_ui.plotting.viewport import compute_class_corners

DIRECTION_NAMES: dict[ProjectionDirection, str] = {
    "means": "the mean line",
    "fisher": "Fisher's direction",
    "x": "the x axis",
    "y": "the y axis",
}
ROUNDING_ERROR = 1e-14  # relative to a position
CHART_SIGMAS = 3.3  # the chart shows this many σ on each side of each mean
MAX_CHART_EXTENSION = 0.3  # the fraction by which it may widen on a side, to include a crossing
SLIDER_MARGIN_SIGMAS = 3  # a slider extends this far past the anchor and the best threshold


def get_named_directions(state: PlaygroundState) -> tuple[ProjectionDirection, ...]:
    """With equal means, the mean line and Fisher's direction are undefined."""
    return ("x", "y") if state.boundary.has_equal_means else tuple(DIRECTION_NAMES)


def compute_direction(model: BayesClassifier, direction: ProjectionDirection | float) -> Array:
    """Return a vector along a named direction, or at an angle in degrees from the x axis."""
    if not isinstance(direction, str):
        radians = math.radians(direction)
        return np.array([math.cos(radians), math.sin(radians)]).round(15)  # so that cos 90° is 0
    if direction == "fisher":
        return compute_fisher_direction(model)
    if direction == "means":
        return subtract_points(model.means[1], model.means[0])
    return np.array([1.0, 0.0] if direction == "x" else [0.0, 1.0])


@lru_cache(maxsize=64)  # the plot, the chart and each threshold's field all need it
def _project_pair(
    classes: ClassParameters, pair: tuple[int, int], direction: ProjectionDirection | float
) -> Projection:
    model = classes.model.subset(pair)
    return Projection.from_model(model, compute_direction(model, direction))


@lru_cache(maxsize=64)
def _solve_problem(
    projection: Projection, costs: tuple[float, float], reject_threshold: float
) -> tuple[DecisionProblem, list[float], int]:
    """Return the 1-D problem, its minimum-risk rule's crossings, and the class left of them."""
    problem = DecisionProblem(projection.model, costs, reject_threshold)
    if problem.min_risk_rule is projection.model:
        return problem, projection.crossings, projection.left_class_index
    return problem, *find_bayes_thresholds(problem.min_risk_rule)


@dataclass(frozen=True)
class ThresholdModel:
    """Crossings, anchors and positions are listed from left to right, and `index` selects one.

    Each `set_` method returns a new state.
    """

    state: PlaygroundState

    @cached_property
    def direction(self) -> ProjectionDirection:
        direction = self.state.projection_direction
        return direction if direction in ("angle", *get_named_directions(self.state)) else "x"

    @property
    def direction_name(self) -> str:
        if self.direction == "angle":
            return f"the line at {format_number(self.state.projection_angle, 6)}°"
        return DIRECTION_NAMES[self.direction]

    @cached_property
    def projection(self) -> Projection:
        state = self.state
        direction = state.projection_angle if self.direction == "angle" else self.direction
        return _project_pair(state.classes, state.focused_pair, direction)

    @cached_property
    def _solution(self) -> tuple[DecisionProblem, list[float], int]:
        problem = self.state.decision_problem
        return _solve_problem(self.projection, problem.costs, problem.reject_threshold)

    @property
    def decision_problem(self) -> DecisionProblem:
        """The state's `decision_problem`, projected onto the line."""
        return self._solution[0]

    @property
    def crossings(self) -> list[float]:
        """Where the two curves of cost × prior × density cross, and the best rule changes class."""
        return self._solution[1]

    @property
    def left_class_index(self) -> int:
        """The index in the pair of the class that is predicted left of every threshold."""
        return self._solution[2]

    @property
    def _vertex(self) -> float:
        """The extremum of quadratic log-odds, where two crossings merge as a cost changes."""
        return float(self.projection.boundary.conic.centre[0])

    @cached_property
    def anchors(self) -> list[float]:
        """The origin of each shift: the equal-cost crossing, or the vertex if there is none."""
        return self.projection.crossings or [self._vertex] * len(self.crossings)

    @cached_property
    def best_positions(self) -> list[float]:
        """The minimum-risk thresholds. If the costs remove both crossings, both are the vertex."""
        return self.crossings or [self._vertex] * len(self.anchors)

    @cached_property
    def sigma(self) -> float:
        """The unit of a shift: the smaller of the two projected standard deviations."""
        return min(float(gaussian.sigma[0]) for gaussian in self.projection.model.gaussians)

    @property
    def _direction_sign(self) -> int:
        """−1 if the chart's axis is opposite to `direction`, along which shifts are stored."""
        return -1 if self.projection.is_reversed else 1

    @property
    def shift_direction(self) -> Array:
        """The unit vector in the plane along which a stored shift is positive."""
        return self._direction_sign * self.projection.direction

    @cached_property
    def shift_indices(self) -> list[int]:
        """Each anchor's index in `threshold_shifts`. The anchor nearer the midpoint has 0."""
        midpoint = sum(float(gaussian.mean[0]) for gaussian in self.projection.model.gaussians) / 2
        if len(self.anchors) < 2:
            return [0] * len(self.anchors)
        left_distance, right_distance = (abs(anchor - midpoint) for anchor in self.anchors)
        is_tie = abs(left_distance - right_distance) < 1e-9 + ROUNDING_ERROR * abs(midpoint)
        is_left_first = self._direction_sign > 0 if is_tie else left_distance < right_distance
        return [0, 1] if is_left_first else [1, 0]

    @cached_property
    def positions(self) -> list[float]:
        """The user's thresholds. If their shifts reverse their order, both are at their mean."""
        positions = [
            anchor + self._direction_sign * self.state.threshold_shifts[shift_index] * self.sigma
            for anchor, shift_index in zip(self.anchors, self.shift_indices, strict=True)
        ]
        return positions if positions == sorted(positions) else [sum(positions) / 2] * 2

    def compute_shift(self, index: int, position: float) -> float:
        """Return how far `position` is to the right of an anchor, in σ."""
        return (position - self.anchors[index]) / self.sigma

    def get_shift(self, index: int) -> float:
        return self.compute_shift(index, self.positions[index])

    def compute_slider_limits(self, index: int) -> tuple[int, int]:
        """Return shifts that span the anchor and the best threshold, each clipped to the chart."""
        ends = self.anchors[index], self.best_positions[index]
        if ends[0] == ends[1]:
            return -SLIDER_MARGIN_SIGMAS, SLIDER_MARGIN_SIGMAS
        low, high = self.chart_limits
        shifts = [round(self.compute_shift(index, min(max(end, low), high))) for end in ends]
        return min(shifts) - SLIDER_MARGIN_SIGMAS, max(shifts) + SLIDER_MARGIN_SIGMAS

    def get_position_limits(self, index: int) -> tuple[float, float]:
        """Return a threshold's range: within `SHIFT_LIMIT`, and not past the other threshold."""
        max_distance = SHIFT_LIMIT * self.sigma
        low = max([self.anchors[index] - max_distance, *self.positions[:index]])
        return low, min([self.anchors[index] + max_distance, *self.positions[index + 1 :]])

    def set_shift(self, index: int, shift: float, snap_sigmas: float = 0) -> PlaygroundState:
        """Set one shift, or the best threshold's shift if that is within `snap_sigmas` of it."""
        if index >= len(self.anchors):
            return self.state
        best_shift = self.compute_shift(index, self.best_positions[index])
        shift = best_shift if abs(shift - best_shift) < snap_sigmas else shift
        low, high = (self.compute_shift(index, end) for end in self.get_position_limits(index))
        return self._set_shifts({index: min(max(shift, low), high)})

    def set_positions(self, positions: Mapping[int, float]) -> PlaygroundState:
        """Set thresholds by index. If one is set past the other, both take its position."""
        merged = [positions.get(index, position) for index, position in enumerate(self.positions)]
        if len(positions) == 1 and merged != sorted(merged):
            positions = dict.fromkeys((0, 1), *positions.values())
        return self._set_shifts(
            {index: self.compute_shift(index, position) for index, position in positions.items()}
        )

    def set_best_positions(self) -> PlaygroundState:
        """Move each threshold to its best position, or to its anchor if both are off the chart."""
        unshifted = ThresholdModel(replace(self.state, threshold_shifts=(0, 0)))
        indices = (index for index in range(len(self.anchors)) if not self._is_negligible(index))
        return unshifted.set_positions({index: self.best_positions[index] for index in indices})

    def _set_shifts(self, shifts: Mapping[int, float]) -> PlaygroundState:
        if len(set(self.positions)) < len(self.positions):
            # Coincident thresholds may differ from their stored shifts. Store both positions, or
            # the one that is not being set would jump.
            shifts = {0: self.get_shift(0), 1: self.get_shift(1), **shifts}
        stored_shifts = list(self.state.threshold_shifts)
        for index, shift in shifts.items():
            clamped = min(max(shift, -SHIFT_LIMIT), SHIFT_LIMIT)
            stored_shifts[self.shift_indices[index]] = self._direction_sign * clamped + 0.0
        return replace(self.state, threshold_shifts=(stored_shifts[0], stored_shifts[1]))

    @cached_property
    def chart_limits(self) -> tuple[float, float]:
        """The range that covers both classes, and any anchors and best thresholds near them."""
        ends = compute_class_corners(self.projection.model, CHART_SIGMAS)[:, 0].tolist()
        extension = MAX_CHART_EXTENSION * (max(ends) - min(ends))
        ends += [
            position + sign * extension / 6
            for position in (*self.anchors, *self.best_positions)
            if min(ends) - extension <= position <= max(ends) + extension
            for sign in (-1, 1)
        ]
        return min(ends), max(ends)

    def is_on_chart(self, position: float) -> bool:
        return self.chart_limits[0] <= position <= self.chart_limits[1]

    def _is_negligible(self, index: int) -> bool:
        """Whether one of two thresholds has its anchor and best position off the same chart end."""
        low, high = sorted([self.anchors[index], self.best_positions[index]])
        is_off_chart = high < self.chart_limits[0] or low > self.chart_limits[1]
        return len(self.anchors) == 2 and is_off_chart

    @property
    def adjustable_indices(self) -> list[int]:
        """The thresholds that have a slider: all but an unshifted one that is off the chart."""
        indices = range(len(self.anchors))
        return [
            index for index in indices if not self._is_negligible(index) or self.get_shift(index)
        ]

    @cached_property
    def is_best(self) -> bool:
        """Whether each adjustable threshold is at its best position, to within rounding error."""
        is_close = partial(math.isclose, rel_tol=ROUNDING_ERROR, abs_tol=1e-9 * self.sigma)
        return all(
            is_close(self.positions[index], self.best_positions[index])
            for index in self.adjustable_indices
        )

    @cached_property
    def best_outcome(self) -> Outcome:
        return self.decision_problem.evaluate_thresholds(self.crossings, self.left_class_index)

    @cached_property
    def outcome(self) -> Outcome:
        """The risk and the rejected fraction of the user's thresholds."""
        if self.is_best:
            return self.best_outcome
        return self.decision_problem.evaluate_thresholds(self.positions, self.left_class_index)

    def count_digits(self, position: float) -> int:
        """Return how many significant digits resolve `position` to about a tenth of `sigma`."""
        return count_digits(position, self.sigma) if self.is_on_chart(position) else 3

    def format_position(self, position: float) -> str:
        return format_number(round(position, 9), self.count_digits(position))

    def format_visible_crossings(self) -> list[str]:
        return list(map(self.format_position, filter(self.is_on_chart, self.crossings)))
