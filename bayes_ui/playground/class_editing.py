"""Adds and removes classes, and sets their priors."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from bayes_core import InputError
from bayes_core.arrays import Array
from bayes_ui.markup.formatting import format_number, round_significant
from bayes_ui.playground.class_parameters import MAX_CLASSES, ClassParameters, Point, remove_item
from bayes_ui.playground.moved_points import remove_class_points
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.plotting.ticks import compute_round_step, round_to_step


def _compute_min_distance(classes: ClassParameters, point: Point) -> float:
    offsets: Array = np.subtract(classes.means, point)
    distances: Array = np.hypot(offsets[:, 0], offsets[:, 1])
    return distances.min()


def add_class(state: PlaygroundState) -> PlaygroundState:
    """Add a class with the average prior, in the viewport and far from the other means."""
    classes, viewport = state.classes, state.viewport
    if len(classes) == MAX_CLASSES:
        return state
    step = compute_round_step(viewport.width / 30)
    candidates = product(
        [round_to_step(viewport.x + offset * viewport.width, step) for offset in (-0.17, 0, 0.17)],
        [round_to_step(viewport.y + offset * viewport.height, step) for offset in (-0.2, 0, 0.2)],
    )
    x, y = max(candidates, key=lambda point: _compute_min_distance(classes, point))
    weights = (round_significant(prior * len(classes), 12) for prior in state.model.priors)
    extended = ClassParameters(
        (*classes.means, (0, 0)), (*classes.covs, classes.covs[0]), (*weights, 1.0)
    )
    return replace(state, classes=extended.with_mean(len(classes), x, y))


def remove_class(state: PlaygroundState, class_index: int) -> PlaygroundState:
    """Remove one of three or four classes. The later ones keep their names and colors."""
    if not state.is_multiclass or class_index >= len(state.classes):
        return state

    def move_to_end[Item](items: tuple[Item, ...]) -> tuple[Item, ...]:
        return *remove_item(items, class_index), items[class_index]

    def renumber_pair(pair: tuple[int, int]) -> tuple[int, int]:
        first, second = (index - 1 if index > class_index else index for index in pair)
        return (0, 1) if class_index in pair else (first, second)

    return replace(
        state.with_pairs(renumber_pair(state.focused_pair), renumber_pair(state.stream_pair)),
        classes=state.classes.without_class(class_index),
        class_names=(*remove_item(state.class_names, class_index), ""),
        color_indices=move_to_end(state.color_indices),
        handle_angles=move_to_end(state.handle_angles),
        moved_points=remove_class_points(state.moved_points, class_index),
    )


def set_priors(state: PlaygroundState, fixed_priors: Mapping[int, float]) -> PlaygroundState:
    """Set `fixed_priors`, by class index, and rescale the other priors so that the sum is 1.

    Raise InputError if no rescaling can do that.
    """
    classes, fixed_total = state.classes, sum(fixed_priors.values())
    if len(classes) == 2:
        first_prior = fixed_priors[0] if 0 in fixed_priors else 1 - fixed_priors[1]
        return replace(state, classes=replace(classes, weights=(first_prior, 1 - first_prior)))
    free_indices = [index for index in range(len(classes)) if index not in fixed_priors]
    remainder = round(1 - fixed_total, 12)
    if remainder < 0 or (remainder and not free_indices):
        total_text = format_number(fixed_total, 12)
        raise InputError(f"Not applied yet: the priors add up to {total_text}, not 1.")
    free_priors = _rescale_weights(state.model.priors[free_indices], remainder)
    priors = {**fixed_priors, **dict(zip(free_indices, free_priors, strict=True))}
    weights = tuple(priors[index] for index in range(len(classes)))
    return replace(state, classes=classes.with_weights(weights))


def _rescale_weights(weights: Array, total: float) -> list[float]:
    """Rescale to sum to `total`. Unequal weights are rounded, and the largest absorbs the error."""
    if len(set(weights.tolist())) <= 1:
        return [total / len(weights) for _ in weights]
    rescaled = [round_significant(weight, 3) for weight in total * weights / weights.sum()]
    rescaled[weights.argmax()] += total - sum(rescaled)
    return [round(weight, 12) for weight in rescaled]
