"""The words and name lengths with which the page describes a data set."""

from dataclasses import dataclass

from bayes_ui.markup.formatting import format_number
from bayes_ui.plotting.svg import MAX_LABEL_LENGTH

MAX_CLASS_NAME_LENGTH = MAX_COLUMN_NAME_LENGTH = MAX_LABEL_LENGTH


@dataclass(frozen=True)
class DatasetTerminology:
    """A data set's nouns for its rows and classes, such as "bird" and "species", and its credit."""

    row_noun: str = "row"
    row_plural: str = "rows"
    class_noun: str = "class"
    class_plural: str = "classes"
    credit: str = ""


def describe_threshold(second_label: str, threshold: float) -> str:
    label = format_standalone_label(second_label)
    return f"Above a posterior of {format_number(threshold, 6)}, {label} is predicted."


def format_standalone_label(label: str) -> str:
    """Prefix "Class" to a label such as "1" or "a", which alone would not read as a class name."""
    is_word = any(map(str.isalpha, label)) and (len(label) > 1 or not label.isascii())
    return label if is_word else f"Class {label}"
