import io
import zipfile

import openpyxl
import pytest

from bayes_core.tables import parse_table


@pytest.fixture
def parse_content():
    """Return a function that parses a table given as text or bytes."""

    def parse_content(content, **options):
        encoded = content.encode() if isinstance(content, str) else content
        return parse_table(io.BytesIO(encoded), **options)

    return parse_content


@pytest.fixture
def create_xlsx():
    """Return a function that builds xlsx bytes from rows, with a keyword for each sheet name."""

    def create_xlsx(**sheets):
        workbook = openpyxl.Workbook(write_only=True)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(file := io.BytesIO())
        return file.getvalue()

    return create_xlsx


@pytest.fixture
def create_raw_xlsx(create_xlsx):
    """Return a function that builds xlsx bytes from the XML of the rows and shared strings."""

    def create_raw_xlsx(rows, strings="<sst/>"):
        file = io.BytesIO()
        parts = {
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
            "xl/sharedStrings.xml": strings,
        }
        with (
            zipfile.ZipFile(io.BytesIO(create_xlsx(Data=[["x"]]))) as template,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for name, xml in ({n: template.read(n) for n in template.namelist()} | parts).items():
                archive.writestr(name, xml)
        return file.getvalue()

    return create_raw_xlsx
