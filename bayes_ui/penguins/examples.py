"""The example tables: their keys in links, their default settings and their terminology.

The worker parses links but has no table, so the keys are listed here, in the tables' order.
"""

from dataclasses import dataclass, replace
from functools import cached_property

from bayes_ui.penguins.state import (
    DEFAULT_PENGUIN_SETTINGS,
    PENGUIN_FEATURE_NAMES,
    SPECIES_KEYS,
    AnalysisSettings,
    Keys,
    PenguinsState,
)
from bayes_ui.penguins.terminology import DatasetTerminology


@dataclass(frozen=True)
class ExampleTable:
    name: str  # in links, and in `bayes_core.load_dataset`
    title: str
    heading: str
    terminology: DatasetTerminology  # without the credit
    feature_keys: Keys
    class_keys: Keys
    default_row_index: int = 0  # the row that is observed until the user sets a measurement

    @cached_property
    def default_settings(self) -> AnalysisSettings:
        """Links omit default values, so never change these."""
        if self.name == "penguins":
            return DEFAULT_PENGUIN_SETTINGS
        return AnalysisSettings(
            example_name=self.name,
            feature_keys=self.feature_keys,
            prior_mode="empirical",
            observes_default_row=True,
            covariance_class_key=self.class_keys[0],
            export_class_keys=self.class_keys[:2],
        )


_WINE_FEATURE_KEYS = (
    *("alcohol", "malic_acid", "ash", "alkalinity_of_ash", "magnesium", "total_phenols"),
    *("flavanoids", "nonflavanoid_phenols", "proanthocyanins", "colour_intensity", "hue"),
    *("od280_od315_of_diluted_wines", "proline"),
)
_NUCLEUS_PROPERTIES = (
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity"),
    *("concave_points", "symmetry", "fractal_dimension"),
)
_CANCER_FEATURE_KEYS = tuple(
    pattern.format(name)
    for pattern in ("mean_{}", "{}_error", "worst_{}")
    for name in _NUCLEUS_PROPERTIES
)


def _create_synthetic_example(name: str, title: str, class_keys: Keys) -> ExampleTable:
    terminology = DatasetTerminology("point", "points")
    heading = "Which class is this point?"
    return ExampleTable(name, title, heading, terminology, ("x", "y"), class_keys)


_TABLES = (
    ExampleTable(
        "penguins",
        "Palmer penguins",
        "Which species is this bird?",
        DatasetTerminology("bird", "birds", "species", "species"),
        tuple(PENGUIN_FEATURE_NAMES),
        SPECIES_KEYS,
    ),
    ExampleTable(
        "iris",
        "Iris",
        "Which species is this flower?",
        DatasetTerminology("flower", "flowers", "species", "species"),
        ("sepal_length", "sepal_width", "petal_length", "petal_width"),
        ("setosa", "versicolor", "virginica"),
    ),
    ExampleTable(
        "wine",
        "Wine",
        "Which cultivar is this wine?",
        DatasetTerminology("wine", "wines", "cultivar", "cultivars"),
        _WINE_FEATURE_KEYS,
        ("cultivar_1", "cultivar_2", "cultivar_3"),
    ),
    ExampleTable(
        "cancer",
        "Wisconsin breast cancer",
        "Is this tumour benign or malignant?",
        DatasetTerminology("tumour", "tumours", "diagnosis", "diagnoses"),
        _CANCER_FEATURE_KEYS,
        ("benign", "malignant"),
        default_row_index=7,  # typical under every model, unlike the first row
    ),
    _create_synthetic_example("moons", "Moons", ("lower", "upper")),
    _create_synthetic_example("circles", "Circles", ("inner", "outer")),
    _create_synthetic_example("xor", "XOR", ("opposite_signs", "same_sign")),
)
EXAMPLES = {table.name: table for table in _TABLES}


def select_example(state: PenguinsState, name: str) -> PenguinsState:
    """Show the example `name`, with the tab and model on screen. Ignore an unknown `name`."""
    if name not in EXAMPLES:
        return state
    settings = state.example_settings
    if name != settings.example_name:
        settings = replace(
            EXAMPLES[name].default_settings,
            tab=state.settings.tab,
            covariance=state.settings.covariance,
            ddof=state.settings.ddof,
        )
    return replace(state, example_settings=settings, use_uploaded_table=False, drafts=())
