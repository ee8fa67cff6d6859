"""Recognise unsupported file types, so that the error message can name them."""

import re

from bayes_core.errors import InputError

_BINARY_SIGNATURES = {
    "an SPSS file": rb"\$FL[23]|.{40}ASCII SPSS PORT FILE",
    "a MATLAB file": rb"MATLAB [0-9.]+ MAT-file",
    "a Stata file": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\x00",
    "a SAS file": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    "an R data file": rb"RD[AX][23]\n|X\n\x00\x00\x00[\x02\x03]",
    "a NumPy file": rb"\x93NUMPY",
    "a Parquet file": rb"PAR1\x15",
    "an Arrow file": rb"ARROW1\x00",
    "an HDF5 file": rb"\x89HDF",
    "an SQLite database": rb"SQLite format 3\x00",
    "a PDF document": rb"%PDF-",
    "compressed": rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd",
}
# A bracket alone is not enough: a table may start with a unit, [mm], or an interval, [0,5).
_TEXT_SIGNATURES = {
    "JSON": r'(?:\[\s*)*+\{\s*["}]|(?:\[\s*)++"|\[\s*[\[\n]\s*[-+.\w]+,|\[[-0-9][^][()\n]*\]$',
    "HTML or XML": r"(?i:<(?:\?xml|!doctype|html|table)[\s>])",
}


def reject_unsupported_bytes(content: bytes) -> None:
    """Raise `InputError` if `content` starts with the signature of an unsupported format."""
    for description, signature in _BINARY_SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise _create_error(description)


def reject_unsupported_text(text: str) -> None:
    """Raise `InputError` if `text` is a structured document instead of a delimited table."""
    for description, signature in _TEXT_SIGNATURES.items():
        if re.match(rf"\s*+(?:{signature})", text, re.MULTILINE):
            raise _create_error(description)


def _create_error(description: str) -> InputError:
    return InputError(
        f"The file is {description}, which cannot be read here. "
        "Save the table as plain CSV or as an xlsx workbook."
    )
