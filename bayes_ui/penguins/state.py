"""The penguins page's immutable state.

Columns and classes are identified by keys: URL keywords for an example, and digests of the names
for an uploaded table. So a setting survives a new upload, and a long name cannot enlarge the state.
"""

from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Literal, Self

from bayes_core.model.fitting import Covariance
from bayes_core.model.threshold import DEFAULT_THRESHOLD
from bayes_ui.framework.form_fields import Drafts

Tab = Literal["classify", "data", "naive", "compare"]
PriorMode = Literal["uniform", "empirical", "custom"]
HoldoutMode = Literal["loo", "random", "column", "file"]
RowSet = Literal["training", "test"]
Rejection = Literal["", "large", "full", "lost", "origin", "proxy"]
type Keys = tuple[str, ...]
type ValuesByKey = tuple[tuple[str, float], ...]

MAX_MEASUREMENT = 1e30  # in absolute value
MAX_CLASS_WEIGHT = 1e6
URL_HOLDOUT_MODES: tuple[HoldoutMode, ...] = "loo", "random"
MAX_SPLIT_SEED = 2**32 - 1
THRESHOLD_LIMITS = 0.001, 0.999


def compute_digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()


@dataclass(frozen=True)
class AnalysisSettings:
    """The user's settings for one data set."""

    example_name: str = "penguins"  # a key of `EXAMPLES`; an upload ignores it
    feature_keys: Keys = ()  # for an example only: see `UploadState.feature_choices`
    covariance: Covariance = "diagonal"
    prior_mode: PriorMode = "uniform"
    custom_weights: ValuesByKey = ()  # by class; they apply if `prior_mode` is "custom"
    ddof: int = 0
    shrinkage: float | None = None  # None means 0, or a fallback if the model is singular
    observation: ValuesByKey = ()  # the measurements to classify, in the order of the belief steps
    observes_default_row: bool = False  # for an example whose `observation` has not been set
    preferred_axis_keys: Keys = ()  # features, or discriminant axes such as "ld1"
    tab: Tab = "classify"
    example_probabilities: tuple[float, ...] = (0.7, 0.2, 0.6)  # of the independence example
    covariance_class_key: str = ""  # the class whose covariance the Data tab lists
    export_class_keys: Keys = ()  # the classes to open in the playground
    density_feature_index: int = 0  # the Data tab draws the group of densities that includes it
    is_scatter_matrix_shown: bool = False
    is_presenting: bool = False
    holdout_mode: HoldoutMode = "loo"
    split_seed: int = 0
    holdout_column_key: str = ""  # in the mode "column", the rows with this value are the test set
    holdout_value_key: str = ""
    shown_rows: RowSet = "test"  # of the maps, the confusion matrix and the misclassified rows
    threshold: float = DEFAULT_THRESHOLD  # it applies only to two classes
    show_logistic: bool = False  # its borders, confusion matrix and ROC curve, in Compare

    def get_measurements(self, feature_keys: Keys) -> dict[str, float]:
        return {key: value for key, value in self.observation if key in feature_keys}

    def with_measurement(self, feature_key: str, value: float | None) -> Self:
        """Append a new measurement, or update one in place. A `value` of None removes it."""
        values = {**dict(self.observation), feature_key: value}
        observation = tuple((key, value) for key, value in values.items() if value is not None)
        return replace(self, observation=observation)

    def with_measurement_moved_earlier(self, feature_key: str, feature_keys: Keys) -> Self:
        """Swap a measurement with its predecessor among `feature_keys`."""
        order = list(self.get_measurements(feature_keys))
        if feature_key in order[1:]:
            index = order.index(feature_key)
            order[index - 1 : index + 1] = feature_key, order[index - 1]
        values = dict(self.observation)
        reordered = {key: values[key] for key in order} | values
        return replace(self, observation=tuple(reordered.items()))


PENGUIN_FEATURE_NAMES = {
    "bill_length": "Bill length (mm)",
    "bill_depth": "Bill depth (mm)",
    "flipper_length": "Flipper length (mm)",
    "body_mass": "Body mass (g)",
}
SPECIES_KEYS = "adelie", "chinstrap", "gentoo"
# Released links omit default values, so never change these or the defaults of `AnalysisSettings`.
DEFAULT_PENGUIN_SETTINGS = AnalysisSettings(
    feature_keys=tuple(PENGUIN_FEATURE_NAMES),
    observation=(("flipper_length", 193.0), ("bill_length", 48.0)),
    preferred_axis_keys=("flipper_length", "bill_length"),
    covariance_class_key=SPECIES_KEYS[0],
    export_class_keys=SPECIES_KEYS[:2],
)
# An upload's class sizes estimate its priors. The penguins' sizes reflect the survey's design.
DEFAULT_UPLOAD_SETTINGS = AnalysisSettings(prior_mode="empirical")


@dataclass(frozen=True)
class UploadState:
    """Identifies the user's file in the upload store, and says how to parse it."""

    token: str = ""
    file_name: str = ""
    # An empty one of these four options is detected from the file.
    sheet: str = ""
    encoding: str = ""
    decimal: str = ""
    target: str = ""  # the key of the class column
    # The options that were set for this file. The others are inherited, and may not apply to it.
    forced_options: Keys = ()
    # The checkboxes that the user has changed. Any other column is a feature if it is suggested.
    feature_choices: tuple[tuple[str, bool], ...] = ()
    keep_markers: bool = False  # whether missing-value markers such as NA are class labels
    rejection: Rejection = ""  # why the most recent file was not stored


@dataclass(frozen=True)
class PenguinsState:
    example_settings: AnalysisSettings = DEFAULT_PENGUIN_SETTINGS

    # The remaining fields are private: they never enter the URL.
    use_uploaded_table: bool = False
    upload: UploadState = UploadState()
    test_file: UploadState = UploadState()  # its columns and classes are those of `upload`
    upload_settings: AnalysisSettings = DEFAULT_UPLOAD_SETTINGS
    cleared_feature_keys: Keys = ()  # the upload's measurement fields that the user has emptied
    drafts: Drafts = ()

    @property
    def settings(self) -> AnalysisSettings:
        """The settings of the data set on screen."""
        return self.upload_settings if self.use_uploaded_table else self.example_settings

    def with_settings(self, settings: AnalysisSettings) -> Self:
        if self.use_uploaded_table:
            return replace(self, upload_settings=settings)
        return replace(self, example_settings=settings)
