import csv
import io

import numpy as np
import pytest

from bayes_core.errors import InputError
from bayes_core.tables import prediction_blocks, with_predictions


def read_csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_with_predictions_preserves_cells_and_dialect(parse_content):
    table = parse_content('id;x;kind\n007;-1,50;"é; ""b"""\n008;NA; c\n')
    content = with_predictions(table, ["a", "b"], [[0.25, 0.75], [np.nan, np.nan]])
    assert content.decode() == (
        "\ufeffid;x;kind;predicted class;P(a);P(b)\r\n"
        '007;-1,50;"é; ""b""";b;0,25;0,75\r\n'
        "008;NA; c;;;\r\n"
    )


def test_with_predictions_escapes_formulas(parse_content):
    table = parse_content("=kind,x\n=1+1,-2.5\n @A1,+3\n-1+1,-1e-3\n+cmd,-\n")
    output_rows = read_csv_rows(with_predictions(table, ["=1+1", "-1"], [[1, 0], [0, 1]] * 2))
    assert [row[:3] for row in output_rows] == [
        ["'=kind", "x", "predicted class"],
        ["'=1+1", "-2.5", "'=1+1"],
        ["' @A1", "+3", "-1"],
        ["'-1+1", "-1e-3", "'=1+1"],
        ["'+cmd", "-", "-1"],
    ]


@pytest.mark.parametrize("whitespace", ["\t", "\x0b", "\x1f", "\x85", "\u2003", "\u2028", "\u3000"])
def test_with_predictions_escapes_formula_after_whitespace(parse_content, whitespace):
    table = parse_content(f'kind,x\n"{whitespace}=A1\nb",1\nb,2\n', encoding="utf-8")
    assert (
        read_csv_rows(with_predictions(table, ["a", "b"], [[1, 0]] * 2))[1][0]
        == f"'{whitespace}=A1\nb"
    )


def test_with_predictions_numbers_duplicate_names(parse_content):
    table = parse_content("Predicted class,P(a),x,x\na,1,2,3\n")
    assert read_csv_rows(with_predictions(table, ["a", "b"], [[1, 0]]))[0] == [
        *("Predicted class", "P(a)", "x", "x"),
        *("predicted class (2)", "P(a) (2)", "P(b)"),
    ]


def test_with_predictions_exports_workbook_as_csv(parse_content, create_xlsx):
    table = parse_content(create_xlsx(Data=[["id", "x", "n"], ["007", 1.5, 12345678901]]))
    output_rows = read_csv_rows(with_predictions(table, ["a", "b"], [[1, 0]]))
    assert output_rows[1] == ["007", "1.5", "12345678901", "a", "1", "0"]


def test_with_predictions_rejects_wrong_shape(parse_content):
    with pytest.raises(InputError, match="2 rows"):
        with_predictions(parse_content("kind,x\na,1\nb,2\n"), ["a", "b"], [[1, 0]])


def test_with_predictions_preserves_row_order_across_blocks(parse_content):
    row_count = 60_001
    table = parse_content("kind,x\n" + "".join(f"=k,{i}\n" for i in range(row_count)))
    probabilities = np.arange(row_count) / row_count
    _, *output_rows = read_csv_rows(
        with_predictions(table, ["a", "b"], np.c_[probabilities, 1 - probabilities])
    )
    assert [row[:3] for row in output_rows] == [
        ["'=k", str(i), "ba"[2 * i > row_count]] for i in range(row_count)
    ]
    assert np.array([row[3] for row in output_rows], float) == pytest.approx(
        probabilities, abs=1e-12
    )


def test_prediction_blocks_bounds_block_size(parse_content):
    table, requested_indices = parse_content("kind,x\n" + "a,1\n" * 500), []

    def compute_posterior(rows):
        requested_indices.extend(range(500)[rows])
        return np.tile([1.0, 0.0], (rows.stop - rows.start, 1))

    sizes = [
        len(block) for block in prediction_blocks(table, ["a" * 20_000, "b"], compute_posterior)
    ]
    assert max(sizes) < 1.1 * 2**20 < sum(sizes) / 8
    assert requested_indices == list(range(500))
