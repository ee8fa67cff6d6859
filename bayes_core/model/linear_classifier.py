"""A classifier whose posteriors are the softmax of linear functions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import (
    Array,
    Indices,
    convert_to_floats,
    convert_to_indices,
    convert_to_vector,
    copy_read_only,
    format_value,
    raise_for_invalid_cells,
)
from bayes_core.chunking import iterate_chunks
from bayes_core.errors import InputError
from bayes_core.model.base_classifier import (
    Classifier,
    convert_features,
    convert_labels,
    normalize_priors,
)


@dataclass(frozen=True, eq=False, init=False)
class LinearClassifier(Classifier):
    """A classifier with P(class k | x) ∝ exp(coefficients[k] · x + intercepts[k]).

    It has no density, so it cannot marginalize a missing value or draw a sample.

    Parameters
    ----------
    coefficients : array_like of shape (n_classes, n_features)
        A row for each class, with two classes too.
    intercepts : array_like of shape (n_classes,) or mapping
        −∞ marks a class that is never predicted.
    labels : sequence of hashable, optional
        Distinct class labels. The default is 0, 1, 2, ...
    features : sequence of str, optional
        Feature names, to which the columns of a data frame are matched.
    priors : array_like of shape (n_classes,) or mapping, optional
        The class proportions that `intercepts` already include, such as those of the training
        rows. Only `with_priors` needs them.

    Attributes
    ----------
    coefficients, intercepts : ndarray
        Read-only copies of the arguments.
    labels : tuple
    features : tuple of str or None
    priors : ndarray of shape (n_classes,) or None
    """

    coefficients: Array
    intercepts: Array
    labels: tuple[Any, ...]
    features: tuple[str, ...] | None
    priors: Array | None
    # The intercepts without the log-priors. They stay finite when `with_priors` sets a prior to 0.
    _likelihood_intercepts: Array = field(repr=False)

    def __init__(
        self,
        coefficients: ArrayLike,
        intercepts: ArrayLike,
        labels: Sequence[Any] | None = None,
        features: Sequence[str] | None = None,
        priors: ArrayLike | None = None,
    ) -> None:
        coefficients = _convert_coefficients(coefficients)
        labels = convert_labels(labels, len(coefficients))
        intercepts = likelihood_intercepts = _convert_intercepts(intercepts, labels)
        if priors is not None:
            priors = normalize_priors(priors, labels)
            if not priors.all():
                raise InputError(
                    f"The prior of class {labels[priors.argmin()]!r} is 0, which no finite "
                    "intercept includes. Give positive `priors`, and then call with_priors."
                )
            likelihood_intercepts = intercepts - np.log(priors)
        vars(self).update(
            coefficients=coefficients,
            intercepts=intercepts,
            labels=labels,
            features=convert_features(features, coefficients.shape[1]),
            priors=priors,
            _likelihood_intercepts=likelihood_intercepts,
        )

    @property
    def dimension(self) -> int:
        """The number of features."""
        return self.coefficients.shape[1]

    @property
    def active_indices(self) -> Indices:
        """The indices of the classes with a finite intercept, ascending."""
        return np.flatnonzero(np.isfinite(self.intercepts))

    def with_priors(self, priors: ArrayLike) -> LinearClassifier:
        """Correct the intercepts for other priors, by adding ln(new prior / old prior) to each.

        Parameters
        ----------
        priors : array_like of shape (n_classes,) or mapping
            Weights of 0 or more, which are normalized.

        Returns
        -------
        LinearClassifier
            It has the same coefficients. A prior of 0 gives an intercept of −∞.
        """
        if self.priors is None:
            raise InputError(
                "The classifier's `priors` are None, so its intercepts cannot be corrected. Give "
                "the training class counts, as in LinearClassifier(model.coefficients, "
                "model.intercepts, model.labels, model.features, priors=counts)."
            )
        priors = normalize_priors(priors, self.labels)
        with np.errstate(divide="ignore"):
            intercepts = self._likelihood_intercepts + np.log(priors)
        return self._replace(intercepts=_convert_intercepts(intercepts, self.labels), priors=priors)

    def subset(self, classes: Sequence[int]) -> LinearClassifier:
        """Return the classifier for a subset of the classes.

        Parameters
        ----------
        classes : sequence of int
            At least two distinct class indices, in the order that the result has them.

        Returns
        -------
        LinearClassifier
            The priors are renormalized. If they are all 0, they become uniform.
        """
        classes = convert_to_indices(classes, len(self.labels), "`classes`")
        selected = LinearClassifier(
            self.coefficients[classes],
            self._likelihood_intercepts[classes],
            [self.labels[k] for k in classes],
            self.features,
        )
        if self.priors is None:
            return selected
        priors = self.priors[classes]
        return selected._replace(priors=priors).with_priors(priors if priors.any() else priors + 1)

    def reorder_features(self, columns: Sequence[int]) -> LinearClassifier:
        """Return the same classifier for rows whose columns are permuted as `X[:, columns]`."""
        return self._replace(
            coefficients=copy_read_only(self.coefficients[:, columns]),
            features=self.features and tuple(self.features[j] for j in columns),
        )

    def _replace(self, **fields: object) -> LinearClassifier:
        """Return a copy with some fields replaced by values that are already validated."""
        result = object.__new__(LinearClassifier)
        vars(result).update(vars(self), **fields)
        return result

    @property
    def _multiplications_per_row(self) -> int:
        return self.coefficients.size

    def _iterate_scores(self, rows: Array) -> Iterator[tuple[slice | Indices, Array]]:
        if not np.isfinite(rows).all():
            message = "is NaN or infinite, which a LinearClassifier cannot omit. Impute it."
            raise_for_invalid_cells(~np.isfinite(rows), self.features, message)
        for chunk in iterate_chunks(len(rows), sum(self.coefficients.shape)):
            yield chunk, self.coefficients @ rows[chunk].T + self.intercepts[:, None]


def _convert_coefficients(values: ArrayLike) -> Array:
    coefficients = convert_to_floats(values, "`coefficients`")
    if coefficients.ndim != 2 or len(coefficients) < 2 or not coefficients.size:
        raise InputError(
            f"`coefficients` has shape {coefficients.shape}, but must be (n_classes, n_features). "
            "Give a row for each of at least two classes."
        )
    if not np.isfinite(coefficients).all():
        raise InputError(f"`coefficients` must be finite, got {format_value(values)}.")
    return copy_read_only(coefficients)


def _convert_intercepts(values: ArrayLike, labels: tuple[Any, ...]) -> Array:
    intercepts = convert_to_vector(values, labels, "`intercepts`", "class")
    if intercepts.shape != (len(labels),) or not np.isfinite(intercepts.max()):
        raise InputError(
            f"`intercepts` must be {len(labels)} numbers, one per class, each finite or −∞ and "
            f"not all −∞, got {format_value(values)}."
        )
    return copy_read_only(intercepts)
