"""The test set of an analysis: which rows it has, and how they were chosen."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bayes_core.analysis.holdout import TEST_PERCENT, select_test_rows
from bayes_core.arrays import Array, Indices
from bayes_core.tables import Dataset
from bayes_ui.penguins.state import AnalysisSettings

RANDOM_SPLIT_NAME = f"a random {TEST_PERCENT}\u00a0%"


@dataclass(frozen=True, eq=False)
class LabelledRows:
    X: Array  # without missing values
    codes: Indices
    lines: NDArray[np.int64]  # the row numbers that the user sees

    @classmethod
    def from_dataset(cls, dataset: Dataset, is_included: NDArray[np.bool_]) -> Self:
        rows = slice(None) if is_included.all() else is_included  # a slice avoids a copy
        return cls(dataset.X[rows], dataset.codes[rows], dataset.lines[rows])


@dataclass(frozen=True, eq=False)
class Holdout:
    """Without `rows`, the test is leave-one-out, and `notices` say why if another was chosen."""

    key: Hashable = ()  # equal keys mean equal test sets, for one data set
    name: str = ""  # completes "Tested on"
    rows: LabelledRows | None = None
    is_test_row: NDArray[np.bool_] | None = None  # for each row of the data set, if it is split
    notices: tuple[str, ...] = ()

    @classmethod
    def from_split(
        cls, key: Hashable, name: str, dataset: Dataset, is_test_row: NDArray[np.bool_]
    ) -> Self:
        rows = LabelledRows.from_dataset(dataset, dataset.usable & is_test_row)
        return cls(key, name, rows, is_test_row)


def get_split_key(settings: AnalysisSettings) -> Hashable:
    """Return the `Holdout.key` of the result of `split_at_random`."""
    return ("random", settings.split_seed) if settings.holdout_mode == "random" else ()


def split_at_random(dataset: Dataset, settings: AnalysisSettings) -> Holdout:
    """Return leave-one-out unless `settings` choose the random split."""
    if not (key := get_split_key(settings)):
        return Holdout()
    is_test_row = np.zeros(len(dataset.X), bool)
    is_test_row[dataset.usable] = select_test_rows(
        dataset.codes[dataset.usable], settings.split_seed, len(dataset.features) + 1
    )
    if not is_test_row.any():
        return Holdout(key, notices=("No class has a row to spare for a test set.",))
    return Holdout.from_split(key, RANDOM_SPLIT_NAME, dataset, is_test_row)
