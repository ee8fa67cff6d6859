"""Read a table file, select its class column and features, and export it with predictions.

These functions keep no state and do not modify their arguments. Invalid input raises `InputError`,
whose message quotes the file's text: display it as text, never as markup.
"""

from bayes_core.tables.class_guess import ClassGuess, guess_columns
from bayes_core.tables.dataset import Dataset, select
from bayes_core.tables.export import prediction_blocks, with_predictions
from bayes_core.tables.features import guess_features
from bayes_core.tables.table import Table, parse_table, read_table

__all__ = [
    "ClassGuess",
    "Dataset",
    "Table",
    "guess_columns",
    "guess_features",
    "parse_table",
    "prediction_blocks",
    "read_table",
    "select",
    "with_predictions",
]
