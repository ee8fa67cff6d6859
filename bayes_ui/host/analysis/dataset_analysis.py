"""A data set's selected columns, and the cached fits that are made from them."""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Concatenate, Self

import numpy as np

from bayes_core import BayesClassifier, SingularError
from bayes_core.arrays import Array, Indices
from bayes_core.model.fitting import Covariance, TrainingData, fit_training_data
from bayes_core.tables import Dataset
from bayes_core.tables.numeric_range import validate_numeric_range
from bayes_ui.host.analysis.cache import ResultCache
from bayes_ui.host.analysis.holdout import Holdout, LabelledRows
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.penguins.state import AnalysisSettings, Keys, PriorMode, RowSet
from bayes_ui.penguins.terminology import MAX_CLASS_NAME_LENGTH, DatasetTerminology

MAX_PLOTTED_ROWS = 1200  # approximate: a larger table is sampled
MIN_PLOTTED_ROWS_PER_CLASS = 20
FALLBACK_SHRINKAGE = 0.1  # applies if `shrinkage` is None and a covariance is singular


@dataclass(frozen=True)
class FitOptions:
    """Everything that determines a model, apart from the data. It is the key of cached results."""

    covariance: Covariance
    ddof: int
    shrinkage: float | None  # None means 0, or `FALLBACK_SHRINKAGE` if the model is singular
    class_weights: tuple[float, ...]  # proportional to the priors

    def with_uniform_priors(self) -> Self:
        """Use this for a result that ignores the priors, so that all priors share its entry."""
        return replace(self, class_weights=(1.0,) * len(self.class_weights))


def cache_per_analysis[**Arguments, Result](
    function: Callable[Concatenate[DatasetAnalysis, Arguments], Result],
) -> Callable[Concatenate[DatasetAnalysis, Arguments], Result]:
    """Cache a function of an analysis in that analysis's cache, keyed by all its other arguments.

    The function receives no state but its key, so its result cannot be stale.
    """

    @wraps(function)
    def get_cached_result(
        analysis: DatasetAnalysis, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        key = _create_cache_key(function, analysis, args, tuple(kwargs.items()))
        return analysis.cache.get_or_compute(key, lambda: function(analysis, *args, **kwargs))

    return get_cached_result


def is_cached(function: Callable[..., object], analysis: DatasetAnalysis, *args: Hashable) -> bool:
    """Return whether `function`, which has `cache_per_analysis`, has a result for `args`."""
    return _create_cache_key(function, analysis, args, ()) in analysis.cache


def _create_cache_key(
    function: Callable[..., object], analysis: DatasetAnalysis, *arguments: Hashable
) -> Hashable:
    """An example's analyses share one cache, and differ only in their features and test set."""
    name = function.__module__, function.__qualname__
    return name, analysis.feature_keys, analysis.holdout.key, arguments


class DatasetAnalysis:
    def __init__(
        self,
        dataset: Dataset,
        feature_names: dict[str, str],
        class_keys: Keys,
        terminology: DatasetTerminology,
        cache: ResultCache,
    ) -> None:
        """`feature_names` maps keys to display names. Raise InputError for extreme values."""
        validate_numeric_range(dataset)
        self.dataset, self.terminology, self.cache = dataset, terminology, cache
        self.feature_names, self.feature_keys = feature_names, tuple(feature_names)
        self.class_keys = class_keys
        self.class_names = shorten_names(dataset.classes, MAX_CLASS_NAME_LENGTH)
        self.holdout = Holdout()

    def with_holdout(self, holdout: Holdout, cache: ResultCache | None = None) -> DatasetAnalysis:
        """Return the analysis with another test set. By default, the two share their cache."""
        result = copy(self)
        for name, attribute in vars(DatasetAnalysis).items():
            if isinstance(attribute, cached_property):  # it may hold the other training rows
                vars(result).pop(name, None)
        result.holdout, result.cache = holdout, cache or self.cache
        return result

    @cached_property
    def _training_rows(self) -> LabelledRows:
        is_usable, is_test_row = self.dataset.usable, self.holdout.is_test_row
        is_training_row = is_usable if is_test_row is None else is_usable & ~is_test_row
        return LabelledRows.from_dataset(self.dataset, is_training_row)

    @cached_property
    def training(self) -> TrainingData:
        """The only rows that may reach a fit, a prior, the shrinkage or an axis."""
        rows, names = self._training_rows, tuple(self.feature_names.values())
        return TrainingData(rows.X, rows.codes, np.bincount(rows.codes), self.class_names, names)

    def get_rows(self, row_set: RowSet) -> LabelledRows:
        """With leave-one-out, the test rows are the training rows."""
        return (self.holdout.rows if row_set == "test" else None) or self._training_rows

    def describe_rows(self, row_set: RowSet) -> str:
        """Return, for example, "342 birds" or "103 test birds"."""
        count, terminology = len(self.get_rows(row_set).codes), self.terminology
        noun = terminology.row_noun if count == 1 else terminology.row_plural
        return f"{count:,} {row_set} {noun}" if self.holdout.rows else f"{count:,} {noun}"

    @property
    def used_bytes(self) -> int:
        """The memory in use, excluding `dataset` and a test file's rows, which the store counts."""
        is_copied = self.holdout.is_test_row is not None or not self.dataset.usable.all()
        copied_bytes = self.dataset.X.nbytes + 2 * self.dataset.codes.nbytes
        return (copied_bytes if is_copied else 0) + self.cache.used_bytes

    def get_feature_indices(self, keys: Keys) -> list[int]:
        return [self.feature_keys.index(key) for key in keys]

    def get_prior_mode(self, settings: AnalysisSettings) -> PriorMode:
        """Fall back to empirical priors if every custom weight is for another table's classes."""
        weights = dict(settings.custom_weights)
        is_stale = weights and weights.keys().isdisjoint(self.class_keys)
        return "empirical" if settings.prior_mode == "custom" and is_stale else settings.prior_mode

    def get_fit_options(self, settings: AnalysisSettings) -> FitOptions:
        if self.get_prior_mode(settings) == "empirical":
            class_weights = tuple(self.training.counts.tolist())
        else:
            custom_weights = dict(
                settings.custom_weights if settings.prior_mode == "custom" else ()
            )
            class_weights = tuple(custom_weights.get(key, 1.0) for key in self.class_keys)
        return FitOptions(settings.covariance, settings.ddof, settings.shrinkage, class_weights)

    def find_singularity(self, options: FitOptions) -> str:
        """Return the reason that the model is singular without shrinkage, or "" if it is not."""
        return self._find_fit_singularity(replace(options.with_uniform_priors(), shrinkage=0.0))

    @cache_per_analysis
    def _find_fit_singularity(self, options: FitOptions) -> str:
        try:
            self._fit_gaussians(options)
        except SingularError as error:
            return error.cause
        return ""

    def resolve_shrinkage(self, options: FitOptions) -> float:
        if options.shrinkage is not None:
            return options.shrinkage
        return FALLBACK_SHRINKAGE if self.find_singularity(options) else 0.0

    def fit_model(self, options: FitOptions) -> BayesClassifier:
        """Raise InputError, naming the class and column, if the model cannot be fitted."""
        resolved = replace(options.with_uniform_priors(), shrinkage=self.resolve_shrinkage(options))
        return self._fit_gaussians(resolved).with_priors(options.class_weights)

    @cache_per_analysis
    def _fit_gaussians(self, options: FitOptions) -> BayesClassifier:
        shrinkage = self.resolve_shrinkage(options)
        return fit_training_data(
            self.training, options.covariance, "uniform", options.ddof, shrinkage
        )

    @cached_property
    def plotted_row_indices(self) -> Indices:
        """The training rows that plots show."""
        return sample_plotted_rows(self.training.codes)

    def get_plotted_points(self, keys: Keys) -> tuple[Array, Indices]:
        """Return a copy of the plotted rows' values of the features `keys`, and their classes."""
        rows = self.plotted_row_indices
        return self.training.X[rows][:, self.get_feature_indices(keys)], self.training.codes[rows]

    @property
    def sampling_note(self) -> str:
        """A sentence that says which of the table's rows plots show, or "" if they show all."""
        sample_note = self.describe_sample("training")
        if sample_note or self.holdout.is_test_row is None:
            return sample_note
        return f"The {self.describe_rows('training')} are drawn."

    @cache_per_analysis
    def describe_sample(self, row_set: RowSet) -> str:
        """Say that a plot of `row_set` shows a sample, or return "" if it shows every row."""
        codes = self.get_rows(row_set).codes
        plotted_count = len(sample_plotted_rows(codes))
        note = f"A random {plotted_count:,} of the {self.describe_rows(row_set)} are drawn."
        return note if plotted_count < len(codes) else ""


def sample_plotted_rows(codes: Indices) -> Indices:
    """Return the indices of all rows, or of a seeded stratified sample if there are too many."""
    if len(codes) <= MAX_PLOTTED_ROWS:
        return np.arange(len(codes))
    rng, counts = np.random.default_rng(0), np.bincount(codes)
    quotas = np.maximum(MIN_PLOTTED_ROWS_PER_CLASS, counts * MAX_PLOTTED_ROWS // len(codes))
    samples = [
        rng.permutation(np.flatnonzero(codes == class_index))[:quota]
        for class_index, quota in enumerate(quotas)
    ]
    return np.sort(np.concatenate(samples))
