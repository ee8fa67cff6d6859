"""The data set that a state refers to."""

from dataclasses import dataclass, field

from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.uploads.parsing import ParsedUpload
from bayes_ui.penguins.state import Keys


@dataclass(frozen=True)
class DatasetSelection:
    """A data set and its selected columns. A field keeps its default if an earlier step failed."""

    parsed_upload: ParsedUpload | None = None  # None for an example too
    target_key: str = ""  # an upload's class column
    available_features: dict[str, str] = field(default_factory=dict)  # display names by key
    feature_keys: Keys = ()  # the enabled ones of `available_features`
    analysis: DatasetAnalysis | None = None
    error_message: str = ""  # why `analysis` is None
    exclusion_reasons: dict[str, str] = field(default_factory=dict)  # by an upload's column key
