"""The decision map's axes and its model, both computed from the training rows alone."""

from dataclasses import replace

from bayes_core import BayesClassifier, SingularError
from bayes_core.analysis.axis_projection import AxisProjection
from bayes_core.analysis.discriminant_axes import DiscriminantAxes, compute_map_axes
from bayes_core.model.fitting import TrainingData, fit_training_data
from bayes_ui.host.analysis.dataset_analysis import (
    FALLBACK_SHRINKAGE,
    DatasetAnalysis,
    FitOptions,
    cache_per_analysis,
)
from bayes_ui.penguins.map_axes import MapAxes, list_discriminant_keys
from bayes_ui.penguins.state import Keys


def get_discriminant_keys(analysis: DatasetAnalysis) -> Keys:
    return list_discriminant_keys(len(analysis.feature_keys), len(analysis.class_keys))


def get_discriminant_axes(analysis: DatasetAnalysis, options: FitOptions) -> DiscriminantAxes:
    """Return LDA's axes for every model, so that the maps compare. May raise InputError."""
    return _compute_discriminant_axes(analysis, _get_lda_options(options))


def _get_lda_options(options: FitOptions) -> FitOptions:
    """Replace a shrinkage of 0 by the fallback, because Naive Bayes can fit where LDA cannot."""
    return replace(options, covariance="shared", shrinkage=options.shrinkage or None)


@cache_per_analysis
def _compute_discriminant_axes(analysis: DatasetAnalysis, options: FitOptions) -> DiscriminantAxes:
    axis_count = len(get_discriminant_keys(analysis))
    return compute_map_axes(analysis.fit_model(options), analysis.training.X, axis_count)


def build_map_axes(analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys) -> MapAxes:
    """Raise InputError if `axis_keys` are discriminant axes, and LDA cannot be fitted."""
    if axis_keys[0] in analysis.feature_keys:
        names = tuple(analysis.feature_names[key] for key in axis_keys)
        return MapAxes(axis_keys, names, tuple(analysis.get_feature_indices(axis_keys)))
    projection = AxisProjection.from_axes(
        get_discriminant_axes(analysis, options),
        [get_discriminant_keys(analysis).index(key) for key in axis_keys],
        analysis.fit_model(_get_lda_options(options)),
    )
    return MapAxes(axis_keys, tuple(map(str.upper, axis_keys)), projection=projection)


def fit_map_model(analysis: DatasetAnalysis, options: FitOptions, axes: MapAxes) -> BayesClassifier:
    """Return the model of the map's coordinates. Raise InputError if it cannot be fitted."""
    model = analysis.fit_model(options)
    if not axes.projection:
        return model.marginal(axes.feature_indices)
    if options.covariance != "diagonal":
        return axes.projection.project_model(model, axes.names)
    # A discriminant axis exploits the correlations, which Naive Bayes lacks. Its projected
    # variances would be far from those of the plotted rows, so it is fitted to the coordinates.
    codes, counts = analysis.training.codes, analysis.training.counts
    coordinates = axes.project_rows(analysis.training.X)
    training = TrainingData(coordinates, codes, counts, analysis.class_names, axes.names)
    try:
        shrinkage = analysis.resolve_shrinkage(options)
        refitted = fit_training_data(training, "diagonal", "uniform", options.ddof, shrinkage)
    except SingularError:
        refitted = fit_training_data(
            training, "diagonal", "uniform", options.ddof, FALLBACK_SHRINKAGE
        )
    return refitted.with_priors(model.priors)


def is_map_lossless(analysis: DatasetAnalysis, options: FitOptions, axes: MapAxes) -> bool:
    """Return whether the map's model has the posteriors of the model of all the features."""
    has_all_dimensions = len(axes.keys) == len(analysis.feature_keys)
    if not axes.projection:
        return has_all_dimensions
    if options.covariance != "shared":
        return has_all_dimensions and options.covariance == "full"
    ratios = get_discriminant_axes(analysis, options).explained_ratio
    keys = get_discriminant_keys(analysis)
    return all(key in axes.keys for key, ratio in zip(keys, ratios, strict=True) if ratio)
