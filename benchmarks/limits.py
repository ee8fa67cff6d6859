"""Tables at each stated limit, just past it and ten times past it, with bounded memory and time."""

import io
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from openpyxl import Workbook

from bayes_core import InputError
from bayes_core.tables import parse_table, prediction_blocks, select
from bayes_core.tables.limits import MAX_CLASSES, MAX_FEATURES, MAX_MEGABYTES, MAX_ROWS
from bayes_ui.host.uploads.memory import estimate_parsing_bytes, measure_table_bytes

MAX_MEMORY_BYTES, TIMEOUT_SECONDS = 2 << 30, 30


def write_csv(path, rows=100, features=2, classes=2, padding=""):
    with path.open("w", encoding="cp1252") as file:
        file.write(",".join([*(f"x{j}" for j in range(features)), "kind"]) + "\n")
        file.writelines(
            f"{i % 7}.5," * features + f"c{i % classes}{padding}\n" for i in range(rows)
        )


def write_inflating_workbook(path, megabytes):
    Workbook().save(path)
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as workbook,
        workbook.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(megabytes):
            part.write(b" " * 2**20)


def write_sheet(path, rows, features):
    """Write raw XML, which is much faster than openpyxl."""
    Workbook().save(blank := io.BytesIO())
    sheet = "xl/worksheets/sheet1.xml"
    with (
        zipfile.ZipFile(blank) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as workbook,
    ):
        for name in set(source.namelist()) - {sheet}:
            workbook.writestr(name, source.read(name))
        format_cell = "<c><v>{}</v></c>".format
        xml = "".join(
            f"<row>{format_cell(i / 8) * features}{format_cell(i % 2)}</row>" for i in range(rows)
        )
        workbook.writestr(sheet, f"<worksheet><sheetData>{xml}</sheetData></worksheet>")


def iterate_cases():
    yield "200,000 × 10", write_csv, {"rows": MAX_ROWS, "features": 10}
    yield "6,000,000 cells", write_csv, {"rows": MAX_ROWS, "features": 29, "classes": MAX_CLASSES}
    yield "25 MB of accents", write_csv, {"rows": MAX_ROWS, "padding": "é€" * 58}
    yield "25 MB in 200 cells", write_csv, {"rows": 200, "padding": "é" * 130_000}
    yield "3,000,000 cells, xlsx", write_sheet, {"rows": MAX_ROWS, "features": 14}
    yield "just over 3,000,000 cells", write_sheet, {"rows": MAX_ROWS, "features": 15}
    for factor, prefix in ((1, "just over"), (10, "10 ×")):
        options_by_limit = {
            f"{MAX_MEGABYTES} MB": {"rows": 27_000 * factor, "padding": " " * 1000},
            f"{MAX_ROWS:,} rows": {"rows": MAX_ROWS * factor + 1, "features": 1},
            f"{MAX_FEATURES} features": {"features": MAX_FEATURES * factor + 1},
            f"{MAX_CLASSES} classes": {"rows": 999, "classes": MAX_CLASSES * factor + 1},
        }
        yield from (
            (f"{prefix} {name}", write_csv, options) for name, options in options_by_limit.items()
        )
        yield f"{prefix} 160 MB unpacked", write_inflating_workbook, {"megabytes": 170 * factor}


def benchmark_limits():
    yield (
        *("File", "Outcome", "Read (s)", "Download (s)"),
        *("Added at the peak (MB)", "Workbook's process (MB)", "Estimate (MB)", "Held (MB)"),
    )
    for name, write_file, options in iterate_cases():
        with tempfile.TemporaryDirectory() as directory:
            write_file(path := Path(directory) / "table", **options)
            command = [sys.executable, "-m", "benchmarks.limits", path]
            report = subprocess.check_output(command, timeout=TIMEOUT_SECONDS, text=True)
            yield name, *report.rstrip("\n").split("\t")


def read_peak_megabytes():
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10


def measure_file(path):
    with open(path, "rb") as file:
        content = file.read(MAX_MEGABYTES * 2**20 + 1)
    parse_table(b"x,kind\n1,a\n")  # loads the libraries
    idle_megabytes, start = read_peak_megabytes(), time.perf_counter()
    try:
        table = parse_table(content)
        *features, target = table.frame.columns
        classes = select(table, target, features).classes
    except InputError as error:
        outcome, table = str(error).partition(". ")[0], None
    parse_end, download_seconds, table_megabytes = time.perf_counter(), "", ""
    if table:
        posterior = np.random.default_rng(0).random((1000, len(classes)))

        def get_posterior(rows):
            return np.resize(posterior, (rows.stop - rows.start, len(classes)))

        sum(map(len, prediction_blocks(table, classes, get_posterior)))
        download_seconds = f"{time.perf_counter() - parse_end:.2f}"
        outcome, table_megabytes = "Read", measure_table_bytes(table) >> 20
    child_megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    memory = (
        read_peak_megabytes() - idle_megabytes,
        child_megabytes or "",
        estimate_parsing_bytes(content) >> 20,
        table_megabytes,
    )
    return outcome, f"{parse_end - start:.2f}", download_seconds, *memory


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    print(*measure_file(sys.argv[1]), sep="\t")
