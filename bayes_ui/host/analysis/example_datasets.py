"""The example data sets. All users share their cached fits and figures."""

from dataclasses import replace
from functools import cache, lru_cache

from bayes_core.datasets import DATASET_CREDITS, read_dataset_csv
from bayes_core.penguins import PENGUINS_CSV
from bayes_core.tables import Table, parse_table, select
from bayes_ui.host.analysis.cache import ResultCache
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.analysis.logistic_baseline import LogisticOptions, refit_without_each_row
from bayes_ui.penguins.examples import EXAMPLES
from bayes_ui.penguins.state import PENGUIN_FEATURE_NAMES, Keys

# A cache key has the feature keys but not the table's name, so each table needs its own cache.
_CACHES = {
    name: ResultCache(max_bytes=(8 if name == "penguins" else 4) * 2**20) for name in EXAMPLES
}
_NO_FEATURES_MESSAGE = "No features are chosen. Tick at least one in the sidebar."


def select_example_dataset(name: str, feature_keys: Keys) -> DatasetSelection:
    return DatasetSelection(
        available_features=_get_feature_names(name),
        feature_keys=feature_keys,
        analysis=_get_analysis(name, feature_keys) if feature_keys else None,
        error_message="" if feature_keys else _NO_FEATURES_MESSAGE,
    )


def warm_up_examples() -> None:
    """Parse each example and cache its slowest result, logistic regression's leave-one-out."""
    for name, example in EXAMPLES.items():
        analysis = _get_analysis(name, example.feature_keys)
        refit_without_each_row(analysis, LogisticOptions((1.0,) * len(analysis.class_keys)))


@lru_cache(maxsize=64)
def _get_analysis(name: str, feature_keys: Keys) -> DatasetAnalysis:
    example, (table, target, header_by_key) = EXAMPLES[name], _load_table(name)
    dataset = select(table, target, [header_by_key[key] for key in feature_keys])
    # Number the rows from 1. An upload's rows keep their line numbers, which count the header.
    dataset = replace(dataset, lines=dataset.lines - 1)
    feature_names = {key: _get_feature_names(name)[key] for key in feature_keys}
    terminology = replace(example.terminology, credit=DATASET_CREDITS[name])
    return DatasetAnalysis(dataset, feature_names, example.class_keys, terminology, _CACHES[name])


def _get_feature_names(name: str) -> dict[str, str]:
    return PENGUIN_FEATURE_NAMES if name == "penguins" else _load_table(name)[2]


@cache
def _load_table(name: str) -> tuple[Table, str, dict[str, str]]:
    """Return the table, the header of its class column, and its features' headers by key."""
    keys = EXAMPLES[name].feature_keys
    if name == "penguins":  # the original file, whose incomplete rows the Data tab lists
        table = parse_table(PENGUINS_CSV.read_bytes(), encoding="utf-8")
        headers = [next(str(h) for h in table.frame if str(h).startswith(key)) for key in keys]
        target = "species"
    else:
        table = parse_table(read_dataset_csv(name), encoding="utf-8", decimal=".")
        *headers, target = map(str, table.frame)
    return table, target, dict(zip(keys, headers, strict=True))
