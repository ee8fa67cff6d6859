"""Unwrapping of scikit-learn's pipelines and searches, using only their public attributes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bayes_core.arrays import Array
from bayes_core.errors import InputError

type _Affine = tuple[Array | float, Array | float]


def iterate_steps(estimator: Any) -> Iterator[Any]:
    """Yield the steps of nested pipelines in order, with the best estimator for a search."""
    type_names = get_type_names(estimator)
    if "Pipeline" in type_names:
        for _, step in estimator.steps:
            if step is not None and not isinstance(step, str):  # both mean "passthrough"
                yield from iterate_steps(step)
    elif "BaseSearchCV" in type_names:
        if not hasattr(estimator, "best_estimator_"):
            raise InputError(
                f"`estimator` has a {type_names[0]} without `best_estimator_`. Fit it with "
                "refit=True."
            )
        yield from iterate_steps(estimator.best_estimator_)
    else:
        yield estimator


def get_type_names(value: object) -> list[str]:
    """Return the names of the type of `value` and of its base classes."""
    return [base.__name__ for base in type(value).__mro__]


def compose_scalers(scalers: list[Any], feature_count: int) -> tuple[Array, Array]:
    """Return `scales` and `offsets` such that the `scalers`, in order, map x to z.

    Here x = `scales` × z + `offsets`, and both have shape (n_features,).
    """
    scales, offsets = np.ones(feature_count), np.zeros(feature_count)
    for scaler in scalers:
        name = type(scaler).__name__  # a subclass might not be affine
        if name not in _SCALER_READERS:
            raise InputError(
                f"`estimator` has a {name} step, but only the affine scalers "
                f"{', '.join(_SCALER_READERS)} can be converted. Convert the final estimator "
                "alone, and give it transformed rows."
            )
        if not hasattr(scaler, "n_features_in_"):
            raise InputError(f"`estimator` has an unfitted {name}. Call its fit method first.")
        if getattr(scaler, "clip", False):
            raise InputError(
                f"`estimator` has a {name} with clip=True, which is not affine. Use clip=False."
            )
        if scaler.n_features_in_ != feature_count:
            raise InputError(
                f"`estimator` has a {name} for {scaler.n_features_in_} features, but its "
                f"classifier has {feature_count}. Fit the whole pipeline."
            )
        scale, offset = _SCALER_READERS[name](scaler)
        scales, offsets = scales * scale, offsets + scales * offset
    return scales, offsets


def _read_standard_scaler(scaler: Any) -> _Affine:
    return scaler.scale_ if scaler.with_std else 1.0, scaler.mean_ if scaler.with_mean else 0.0


def _read_robust_scaler(scaler: Any) -> _Affine:
    scale = scaler.scale_ if scaler.with_scaling else 1.0
    return scale, scaler.center_ if scaler.with_centering else 0.0


# Each returns the scale and the offset of the inverse transform.
_SCALER_READERS: dict[str, Callable[[Any], _Affine]] = {
    "StandardScaler": _read_standard_scaler,
    "MinMaxScaler": lambda scaler: (1 / scaler.scale_, -scaler.min_ / scaler.scale_),
    "MaxAbsScaler": lambda scaler: (scaler.scale_, 0.0),
    "RobustScaler": _read_robust_scaler,
}
