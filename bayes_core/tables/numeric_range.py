"""Reject features whose values are finite, but too extreme to evaluate or plot a model with."""

import numpy as np

from bayes_core.errors import InputError
from bayes_core.model.factorization import is_constant
from bayes_core.tables.dataset import Dataset
from bayes_core.tables.limits import MAX_RANGE_RATIO, MIN_CLASS_RANGE
from bayes_core.tables.messages import quote_text


def validate_numeric_range(data: Dataset) -> None:
    """Raise `InputError` if a class varies too little, absolutely or relative to its column.

    A column's range includes the unlabelled rows, because they are classified too. A class that
    is constant up to rounding error is accepted, because the fit reports it.
    """
    column_ranges = np.nanmax(data.X, axis=0) - np.nanmin(data.X, axis=0)
    min_ranges = np.maximum(column_ranges / MAX_RANGE_RATIO, MIN_CLASS_RANGE)
    for class_index, label in enumerate(data.classes):
        is_member = (data.usable & (data.codes == class_index))[:, None]
        maxima = data.X.max(axis=0, where=is_member, initial=-np.inf)
        class_ranges = maxima - data.X.min(axis=0, where=is_member, initial=np.inf)
        is_too_narrow = ~is_constant(class_ranges, np.abs(maxima)) & (class_ranges < min_ranges)
        if is_too_narrow.any():
            feature_index = int(is_too_narrow.argmax())
            raise _create_range_error(data, feature_index, label, class_ranges[feature_index])


def _create_range_error(
    data: Dataset, feature_index: int, label: str, class_range: float
) -> InputError:
    column = f"Column {quote_text(data.features[feature_index])}"
    if class_range < MIN_CLASS_RANGE:
        return InputError(
            f"{column} varies by only {class_range:.3g} within class {quote_text(label)}, and the "
            f"limit is {MIN_CLASS_RANGE:g}. Rescale it, or take it out of the features."
        )
    values = data.X[:, feature_index]
    class_median = np.nanmedian(values[data.codes == data.classes.index(label)])
    row_index = np.nanargmax(np.abs(values - class_median))
    return InputError(
        f"{column}, row {data.lines[row_index]}: {values[row_index]:g} is too far from class "
        f"{quote_text(label)}, which varies by only {class_range:.3g}, to compute with. "
        "Correct the cell, leave it empty if it stands for a missing value, "
        "or take logarithms of the column."
    )
