"""The axes of the decision map: one or two features, or two discriminant axes."""

from dataclasses import dataclass

from bayes_core.analysis.axis_projection import AxisProjection
from bayes_core.arrays import Array
from bayes_ui.penguins.state import Keys

MAX_FEATURES_FOR_FEATURE_AXES = 4  # with more, the map opens on the discriminant axes


@dataclass(frozen=True, eq=False)
class MapAxes:
    """Exactly one of `feature_indices` and `projection` is set."""

    keys: Keys
    names: tuple[str, ...]
    feature_indices: tuple[int, ...] = ()
    projection: AxisProjection | None = None

    def project_rows(self, X: Array) -> Array:
        """Return the map coordinates of rows that have a column for each of the features."""
        if self.projection:
            return self.projection.project_rows(X)
        return X[:, self.feature_indices]


def list_discriminant_keys(feature_count: int, class_count: int) -> Keys:
    """Return "ld1", "ld2" and so on: at least two, or none for a single feature."""
    axis_count = max(2, min(feature_count, class_count - 1)) if feature_count > 1 else 0
    return tuple(f"ld{number}" for number in range(1, axis_count + 1))


def resolve_axis_keys(preferred_keys: Keys, feature_keys: Keys, discriminant_keys: Keys) -> Keys:
    """Return the map's two keys, or one for a single feature.

    They are both features or both discriminant axes, as the first valid preferred key is.
    """
    has_many_features = len(feature_keys) > MAX_FEATURES_FOR_FEATURE_AXES
    default_keys = discriminant_keys if has_many_features else ()
    candidates = *preferred_keys, *default_keys, *feature_keys, *discriminant_keys
    first_key = next((key for key in candidates if key in feature_keys + discriminant_keys), "")
    valid_keys = discriminant_keys if first_key in discriminant_keys else feature_keys
    return tuple(dict.fromkeys(key for key in candidates if key in valid_keys))[:2]


def replace_axis_key(
    preferred_keys: Keys, axis_index: int, key: str, feature_keys: Keys, discriminant_keys: Keys
) -> Keys:
    """Put `key` on an axis, and a key of the same kind on the other. Ignore an unknown `key`."""
    valid_keys = discriminant_keys if key in discriminant_keys else feature_keys
    axis_keys = list(resolve_axis_keys(preferred_keys, valid_keys, ()))
    if key not in valid_keys or axis_index >= len(axis_keys):
        return preferred_keys
    if key in axis_keys:
        axis_keys[axis_keys.index(key)] = axis_keys[axis_index]
    axis_keys[axis_index] = key
    return tuple(axis_keys)
