"""The example tables: numeric features, followed by the class."""

from importlib.resources import files
from io import BytesIO
from types import MappingProxyType
from typing import TYPE_CHECKING

from bayes_core.arrays import format_value
from bayes_core.errors import InputError
from bayes_core.penguins import PENGUINS_CREDIT, load_penguins
from bayes_core.synthetic_datasets import SYNTHETIC_NAMES, generate_csv

if TYPE_CHECKING:
    import pandas as pd

# The alias is evaluated lazily, so `inspect.signature` works although `pd` is undefined here.
type _DataFrame = pd.DataFrame

_UCI_LICENCE = "by way of scikit-learn, with columns and classes renamed. CC BY 4.0."
DATASET_CREDITS = MappingProxyType(
    {
        "penguins": PENGUINS_CREDIT,
        "iris": "Iris: Fisher (1936), UCI Machine Learning Repository, doi:10.24432/C56C76, "
        + _UCI_LICENCE,
        "wine": "Wine: Aeberhard and Forina (1992), UCI Machine Learning Repository, "
        f"doi:10.24432/C5PC7J, {_UCI_LICENCE}",
        "cancer": "Breast Cancer Wisconsin (Diagnostic): Wolberg, Mangasarian and Street (1993), "
        f"UCI Machine Learning Repository, doi:10.24432/C5DW2B, {_UCI_LICENCE}",
        "moons": "Generated: two interleaved half circles, with Gaussian noise.",
        "circles": "Generated: two concentric circles, with Gaussian noise.",
        "xor": "Generated: four Gaussian clusters, with one class on each diagonal.",
    }
)
DATASET_NAMES = tuple(DATASET_CREDITS)
_PENGUIN_COLUMNS = {
    "bill_length_mm": "bill length (mm)",
    "bill_depth_mm": "bill depth (mm)",
    "flipper_length_mm": "flipper length (mm)",
    "body_mass_g": "body mass (g)",
    "species": "species",
}


def load_dataset(name: str) -> _DataFrame:
    """Load an example table.

    Parameters
    ----------
    name : {"penguins", "iris", "wine", "cancer", "moons", "circles", "xor"}

    Returns
    -------
    pandas.DataFrame
        Numeric features without missing values, and then the class names. `DATASET_CREDITS[name]`
        gives its source and licence.
    """
    import pandas as pd

    return pd.read_csv(BytesIO(read_dataset_csv(name)))


def read_dataset_csv(name: str) -> bytes:
    """Return the table of `load_dataset(name)` as a UTF-8 CSV file with a header."""
    if not isinstance(name, str) or name not in DATASET_NAMES:
        raise InputError(f"`name` must be one of {DATASET_NAMES}, got {format_value(name)}.")
    if name in SYNTHETIC_NAMES:
        return generate_csv(name).encode()
    if name == "penguins":
        table = load_penguins()[list(_PENGUIN_COLUMNS)].dropna().rename(columns=_PENGUIN_COLUMNS)
        return table.to_csv(index=False, float_format="%g", lineterminator="\n").encode()
    return (files("bayes_core") / "data" / f"{name}.csv").read_bytes()
