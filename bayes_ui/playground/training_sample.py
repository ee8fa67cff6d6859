"""The Samples tab's training sample, and each model's fit to it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from bayes_core import InputError, LinearClassifier
from bayes_core.analysis.sample_errors import compute_sample_errors
from bayes_core.analysis.sampling import MODEL_KINDS, ModelKind, draw_sample, fit_sample
from bayes_core.analysis.separability import is_linearly_separable
from bayes_core.arrays import Array, Indices
from bayes_core.model.base_classifier import Classifier
from bayes_ui.playground.class_parameters import ClassParameters, Point
from bayes_ui.playground.state import PlaygroundState

# From this size per class, a few moved points change the logistic fit so little that iterating from
# the fit without them is faster.
MIN_WARM_START_SIZE = 1000


class _SampleKey(NamedTuple):
    """Everything that determines a sample before any point is moved."""

    classes: ClassParameters
    sample_size: int
    seed: int
    pair: tuple[int, int]


@dataclass(frozen=True)
class TrainingSample:
    state: PlaygroundState

    @cached_property
    def moved_positions(self) -> dict[tuple[int, int], Point]:
        """The position of each moved point within the sample's size, by class and point index."""
        return {
            (class_index, point_index): (x, y)
            for class_index, point_index, x, y in self.state.moved_points
            if point_index < self.state.sample_size
        }

    @cached_property
    def rows(self) -> tuple[Array, Indices]:
        """`X` and `y`, ordered by class, with the moved points."""
        state, moved = self.state, self.moved_positions
        size, seed, pair = state.sample_size, state.seed, state.stream_pair
        return draw_sample(state.model, size, seed, 0, pair=pair, moved=moved)

    @cached_property
    def points(self) -> Array:
        """`X`, with shape (n_classes, sample_size, 2)."""
        return self.rows[0].reshape(-1, self.state.sample_size, 2)

    @property
    def original_points(self) -> Array:
        """`points` before any was moved."""
        return _draw_original_points(self._key)

    @cached_property
    def fits(self) -> dict[ModelKind, Classifier]:
        """Each model's fit. A model whose covariance is singular is omitted."""
        state, moved, warm_start = self.state, self.moved_positions, None
        size, seed, pair = state.sample_size, state.seed, state.stream_pair
        if moved and size >= MIN_WARM_START_SIZE:
            warm_start = _fit_original_logistic(self._key)
        fits: dict[ModelKind, Classifier] = {}
        for kind in MODEL_KINDS:
            with suppress(InputError):
                fits[kind] = fit_sample(
                    state.model, kind, size, seed, 0, pair=pair, moved=moved, warm_start=warm_start
                )
        return fits

    @cached_property
    def errors(self) -> dict[ModelKind, tuple[float, float]]:
        """The training error and the true error of each of `fits`."""
        errors = compute_sample_errors(self.state.model, list(self.fits.values()), self.points)
        return dict(zip(self.fits, zip(*errors, strict=True), strict=True))

    @cached_property
    def is_separable(self) -> bool:
        """If the unmoved points overlap, no position of the moved ones separates the classes."""
        moved_indices = tuple(self.moved_positions)
        if moved_indices and not _are_unmoved_points_separable(self._key, moved_indices):
            return False
        return is_linearly_separable(*self.rows)

    @property
    def _key(self) -> _SampleKey:
        state = self.state
        return _SampleKey(state.classes, state.sample_size, state.seed, state.stream_pair)


# These are cached because dragging a point does not change them.
@lru_cache(maxsize=4)
def _draw_original_points(key: _SampleKey) -> Array:
    X, _ = draw_sample(key.classes.model, key.sample_size, key.seed, 0, pair=key.pair)
    X.flags.writeable = False
    return X.reshape(-1, key.sample_size, 2)


@lru_cache(maxsize=64)
def _are_unmoved_points_separable(
    key: _SampleKey, moved_indices: tuple[tuple[int, int], ...]
) -> bool:
    points = _draw_original_points(key)
    is_unmoved = np.ones(points.shape[:2], bool)
    is_unmoved[*np.transpose(moved_indices)] = False
    return is_linearly_separable(points[is_unmoved], is_unmoved.nonzero()[0])


@lru_cache(maxsize=64)
def _fit_original_logistic(key: _SampleKey) -> LinearClassifier:
    classes, sample_size, seed, pair = key
    return fit_sample(classes.model, "logistic", sample_size, seed, 0, pair=pair)
