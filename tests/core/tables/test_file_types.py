import gzip
import io

import pandas as pd
import pytest
import scipy.io

from bayes_core.errors import InputError

FRAME = pd.DataFrame({"u": [0.5, 0.7, 1.5, 1.9], "kind": list("aabb")})


def write_bytes(write):
    write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("indent", [0, 2])
@pytest.mark.parametrize("orient", ["records", "columns", "split", "values"])
def test_parse_table_names_json(parse_content, orient, indent):
    with pytest.raises(InputError, match="The file is JSON"):
        parse_content(FRAME.to_json(orient=orient, indent=indent))


@pytest.mark.parametrize(
    ("expected_name", "create_content"),
    [
        ("JSON", lambda: FRAME.to_json(orient="records", lines=True).encode("utf-16")),
        ("JSON", lambda: '[0.5, "a"]\n[1.5, "b"]\n'),
        ("SPSS", lambda: b"$FL2@(#) IBM SPSS STATISTICS".ljust(64) + bytes(99)),
        ("MATLAB", lambda: write_bytes(lambda file: scipy.io.savemat(file, {"u": [0.5, 0.7]}))),
        ("Stata", lambda: write_bytes(FRAME.to_stata)),
        ("Stata", lambda: write_bytes(lambda file: FRAME.to_stata(file, version=118))),
        ("Parquet", FRAME.to_parquet),
        ("Arrow", lambda: write_bytes(FRAME.to_feather)),
        ("HTML", FRAME.to_html),
        ("compressed", lambda: gzip.compress(FRAME.to_csv().encode())),
    ],
)
def test_parse_table_names_unsupported_format(parse_content, expected_name, create_content):
    with pytest.raises(InputError, match=f"The file is .*{expected_name}"):
        parse_content(create_content())


@pytest.mark.parametrize("name", ["[mm]", "[0,5)", "[1]", "{u}", "<u>", "PAR1", "MATLAB", "X"])
def test_parse_table_accepts_header_resembling_signature(parse_content, name):
    assert list(parse_content(f"{name};kind\n1.5;a\n2.5;b\n").frame) == [name, "kind"]
