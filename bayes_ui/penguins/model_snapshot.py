"""A fitted model with its decision map: all that the worker needs to classify an observation."""

import json
import zlib
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from bayes_core import BayesClassifier, Gaussian, InputError
from bayes_core.analysis.axis_projection import AxisProjection, impute_observation
from bayes_core.arrays import Array
from bayes_ui.markup.html import Html
from bayes_ui.penguins.map_axes import MapAxes
from bayes_ui.penguins.state import AnalysisSettings, Keys, PenguinsState
from bayes_ui.penguins.terminology import DatasetTerminology
from bayes_ui.plotting.export import SvgFragment
from bayes_ui.plotting.svg import LegendEntry
from bayes_ui.plotting.viewport import Viewport

# Every request to the worker carries the snapshot. With more nonzero covariance entries than this,
# the server replies sooner.
MAX_COVARIANCE_ENTRIES = 40_000


@dataclass(frozen=True, eq=False)
class ModelSnapshot:
    model: BayesClassifier  # its `labels` and `features` are the display names
    feature_keys: Keys
    class_keys: Keys
    axes: MapAxes
    map_model: BayesClassifier  # of the map's coordinates
    is_map_lossless: bool  # whether `map_model` has the posteriors of `model`
    viewport: Viewport
    map_fragment: SvgFragment
    map_description: str
    terminology: DatasetTerminology
    default_row: dict[str, float]  # a training row's values of `visible_feature_keys`

    @cached_property
    def feature_names(self) -> dict[str, str]:
        return dict(zip(self.feature_keys, self.model.features or (), strict=True))

    @property
    def visible_feature_keys(self) -> Keys:
        """The features on which a position on the map depends."""
        return self.feature_keys if self.axes.projection else self.axes.keys

    def get_feature_indices(self, keys: Keys) -> list[int]:
        return [self.feature_keys.index(key) for key in keys]

    def apply_default_observation(self, state: PenguinsState) -> PenguinsState:
        """Observe `default_row`, unless the user has set or cleared one of the features."""
        settings, is_default = state.settings, state.settings.observes_default_row
        if state.use_uploaded_table:
            edited_keys = {*dict(settings.observation), *state.cleared_feature_keys}
            is_default = edited_keys.isdisjoint(self.feature_keys)
        if not is_default:
            return state
        observation = *settings.observation, *self.default_row.items()
        settings = replace(settings, observation=observation, observes_default_row=False)
        return state.with_settings(settings)

    def get_observation_vector(self, settings: AnalysisSettings) -> Array:
        """Return a value for each feature, with NaN where it is not measured."""
        measurements = dict(settings.observation)
        return np.array([measurements.get(key, np.nan) for key in self.feature_keys])

    def impute_observation(self, settings: AnalysisSettings) -> Array:
        """Return a value for each feature, with the expected value where it is not measured."""
        observation = self.get_observation_vector(settings)
        try:
            return impute_observation(self.model, observation)
        except InputError:  # too distant for a posterior, which `render_posterior` reports
            return np.where(np.isnan(observation), self.model.means[0], observation)

    def get_map_position(self, settings: AnalysisSettings) -> Array:
        """Return the observation's point, using the viewport's center on an unmeasured axis."""
        if self.axes.projection:
            return self.axes.project_rows(self.impute_observation(settings)[None])[0]
        position = np.array([self.viewport.x, self.viewport.y])
        measurements = dict(settings.observation)
        for axis_index, key in enumerate(self.axes.keys):
            position[axis_index] = measurements.get(key, position[axis_index])
        return position

    def list_unmeasured_names(self, settings: AnalysisSettings) -> list[str]:
        """Return the names of the `visible_feature_keys` that have no value."""
        measurements, keys = dict(settings.observation), self.visible_feature_keys
        return [self.feature_names[key] for key in keys if key not in measurements]


@dataclass(frozen=True)
class SerializedModel:
    """The JSON object in `serialized_model`: a snapshot, and the states that it is valid for."""

    static_content_hash: str
    encoded_snapshot: str

    def to_json(self) -> str:
        """Return "" if there is no snapshot, so that the worker defers to the server."""
        return json.dumps(vars(self)) if self.encoded_snapshot else ""

    @classmethod
    @lru_cache(maxsize=1)  # every request of a drag has the same text
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text)) if text else cls("", "")


def encode_snapshot(snapshot: ModelSnapshot) -> str:
    """Encode as compressed JSON in base64, or return "" above `MAX_COVARIANCE_ENTRIES`."""
    model, fragment = snapshot.model, snapshot.map_fragment
    if sum(np.count_nonzero(gaussian.cov) for gaussian in model.gaussians) > MAX_COVARIANCE_ENTRIES:
        return ""
    record = {
        "model": _serialize_model(model),
        "feature_keys": snapshot.feature_keys,
        "class_keys": snapshot.class_keys,
        "axes": asdict(snapshot.axes),
        "map_model": _serialize_model(snapshot.map_model),
        "is_map_lossless": snapshot.is_map_lossless,
        "viewport": asdict(snapshot.viewport),
        "map_fragment": vars(fragment) | {"legend": [entry._asdict() for entry in fragment.legend]},
        "map_description": snapshot.map_description,
        "terminology": asdict(snapshot.terminology),
        "default_row": snapshot.default_row,
    }
    text = json.dumps(record, default=np.ndarray.tolist)
    return b64encode(zlib.compress(text.encode(), 3)).decode()


@lru_cache(maxsize=1)
def decode_snapshot(encoded_snapshot: str) -> ModelSnapshot:
    """Invert `encode_snapshot`. Only the worker calls this: it trusts the server's markup."""
    record = json.loads(zlib.decompress(b64decode(encoded_snapshot)))
    fragment = record["map_fragment"]
    legend = [LegendEntry(Html(entry["swatch"]), entry["label"]) for entry in fragment["legend"]]
    return ModelSnapshot(
        model=_parse_model(record["model"]),
        feature_keys=tuple(record["feature_keys"]),
        class_keys=tuple(record["class_keys"]),
        axes=_parse_axes(record["axes"]),
        map_model=_parse_model(record["map_model"]),
        is_map_lossless=record["is_map_lossless"],
        viewport=Viewport(**record["viewport"]),
        map_fragment=SvgFragment(**fragment | {"body": Html(fragment["body"]), "legend": legend}),
        map_description=record["map_description"],
        terminology=DatasetTerminology(**record["terminology"]),
        default_row=record["default_row"],
    )


def _serialize_model(model: BayesClassifier) -> dict[str, object]:
    gaussians = [{"mean": gaussian.mean, "cov": gaussian.cov} for gaussian in model.gaussians]
    return {
        "gaussians": gaussians,
        "priors": model.priors,
        "labels": model.labels,
        "features": model.features,
    }


def _parse_model(record: dict[str, Any]) -> BayesClassifier:
    gaussians = [Gaussian(**moments) for moments in record["gaussians"]]
    return BayesClassifier(gaussians, record["priors"], record["labels"], record["features"])


def _parse_axes(record: dict[str, Any]) -> MapAxes:
    arrays = {name: np.array(values) for name, values in (record["projection"] or {}).items()}
    return MapAxes(
        tuple(record["keys"]),
        tuple(record["names"]),
        tuple(record["feature_indices"]),
        AxisProjection(**arrays) if arrays else None,
    )
