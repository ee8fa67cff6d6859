"""Seeded standard normal samples. They do not depend on the model, so all scenes share them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, SeedSequence, default_rng

from bayes_core.arrays import Array

# The caches of points hold at most 32 × 128 kB and 2 × the largest sample.
MAX_SMALL_SAMPLE_VALUES = 2**14


class SampleStream(NamedTuple):
    """Everything that determines the standard normal points of one sample.

    Links name a seed, so the streams must never change. The classes of `pair` share the seed's own
    stream, alternating point by point. Class k otherwise has the seed's k-th spawned stream.
    """

    class_size: int
    class_count: int
    feature_count: int
    seed: tuple[int, ...]
    pair: tuple[int, int]

    def get_points(self) -> Array:
        """Return the read-only points, with shape (n_classes, n_features, class_size)."""
        is_small = (
            self.class_size * self.class_count * self.feature_count <= MAX_SMALL_SAMPLE_VALUES
        )
        return _get_small_sample(self) if is_small else _get_large_sample(self)

    def get_moments(self) -> tuple[Array, Array]:
        """Return `compute_moments` of the points."""
        return _get_moments(self)


def _draw_points(stream: SampleStream) -> Array:
    class_size, class_count, feature_count, seed, pair = stream
    points = np.empty((class_count, feature_count, class_size))
    pair_points = default_rng(seed).standard_normal((class_size, 2, feature_count))
    points[list(pair)] = pair_points.transpose(1, 2, 0)
    for k in set(range(class_count)) - set(pair):
        rng = default_rng(SeedSequence(seed, spawn_key=(k,)))
        points[k] = rng.standard_normal((class_size, feature_count)).T
    points.flags.writeable = False
    return points


_get_small_sample = lru_cache(maxsize=32)(_draw_points)
_get_large_sample = lru_cache(maxsize=2)(_draw_points)


@lru_cache(maxsize=1024)
def _get_moments(stream: SampleStream) -> tuple[Array, Array]:
    return compute_moments(_draw_points(stream))


def compute_moments(points: Array) -> tuple[Array, Array]:
    """Return the means and scatter matrices of `points`, (..., n_features, n_points)."""
    means = points.mean(axis=-1)
    residuals = points - means[..., None]
    return means, residuals @ residuals.mT


def draw_standard_moments(
    rng: Generator, shape: tuple[int, int], class_size: int
) -> tuple[Array, Array]:
    """Draw the moments of 2-D standard normal samples, without drawing their points.

    Parameters
    ----------
    rng : numpy.random.Generator
    shape : (int, int)
        The number of samples and of classes.
    class_size : int

    Returns
    -------
    means : ndarray of shape (n_samples, n_classes, 2)
    factors : ndarray of shape (n_samples, n_classes, 2, 2)
        The Cholesky factors of the scatter matrices, by the Bartlett decomposition.
    """
    means = rng.standard_normal((*shape, 2)) / np.sqrt(class_size)
    factors = np.tril(rng.standard_normal((*shape, 2, 2)), -1)
    chi_squares = rng.chisquare([class_size - 1, class_size - 2], (*shape, 2))
    return means, factors + np.sqrt(chi_squares)[..., None] * np.eye(2)


def draw_with_moments(rng: Generator, means: Array, factors: Array, class_size: int) -> Array:
    """Draw standard normal samples, given the results of `draw_standard_moments`.

    A sample's whitened residuals are independent of its mean and scatter matrix. So those of a
    fresh sample, transformed to the given moments, have the exact conditional distribution.

    Returns
    -------
    ndarray of shape (n_samples, n_classes, 2, class_size)
    """
    points = rng.standard_normal((*means.shape, class_size))
    points -= points.mean(axis=-1, keepdims=True)
    whitening = np.linalg.inv(np.linalg.cholesky(points @ points.mT))
    return means[..., None] + factors @ whitening @ points
