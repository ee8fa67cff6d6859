"""Random tables are parsed back unchanged from each text dialect."""

import csv

import numpy as np
import pandas as pd
import pytest

NAMES = [["x", "y", "z", "u"], ["bill length", "bill depth", "body mass", "wing span"]]
LABELS = [["a", "b"], ["Iris setosa", "Iris alba"], ["week 1", "week 2"], [0, 1]]
TITLE_WORDS = ["Birds", "seen", "2009", "by", "the", "coast"]


def format_aligned(frame):
    lines = [list(frame.columns), *frame.to_numpy(object).tolist()]
    return "".join("".join(f"{cell:>14}" for cell in line) + "\n" for line in lines)


WRITERS = {
    "commas": lambda frame: frame.to_csv(index=False),
    "semicolons": lambda frame: frame.to_csv(index=False, sep=";", decimal=","),
    "tabs": lambda frame: frame.to_csv(index=False, sep="\t"),
    "tabs and decimal commas": lambda frame: frame.to_csv(index=False, sep="\t", decimal=","),
    "padded commas": lambda frame: frame.to_csv(index=False).replace(",", ", "),
    "padded bars": lambda frame: frame.to_csv(index=False, sep="|").replace("|", " | "),
    "R": lambda frame: frame.to_csv(index=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC),
    "aligned": format_aligned,
}


def generate_frame(rng):
    row_count, column_count = rng.integers(4, 30), rng.integers(1, 5)
    values = rng.normal(3, 5, (row_count, column_count)).round(2)
    frame = pd.DataFrame(values, columns=NAMES[rng.integers(2)][:column_count])
    labels = np.resize(LABELS[rng.integers(len(LABELS))], row_count)
    frame.insert(rng.choice([0, column_count]), "kind", labels)
    return frame


@pytest.mark.parametrize("writer", WRITERS)
def test_parse_table_round_trip_with_title(parse_content, writer):
    rng = np.random.default_rng(0)
    for word_count in [*range(len(TITLE_WORDS) + 1)] * 3:
        frame = generate_frame(rng)
        text = f"{' '.join(TITLE_WORDS[:word_count])}\n{WRITERS[writer](frame)}"
        pd.testing.assert_frame_equal(parse_content(text).frame, frame, obj=text)
