import gc

import pyarrow as pa

from bayes_core.tables import parse_table
from bayes_ui.host.uploads.memory import estimate_parsing_bytes, measure_table_bytes


def test_measure_table_bytes_bounds_allocated_memory():
    content = b"kind,x,y\n" + b"abc,1.5,2.5\n" * 50_000
    gc.collect()
    initial_bytes = pa.total_allocated_bytes()
    table = parse_table(content)
    numpy_bytes = 3 * 8 * 50_000  # x, y and the row numbers
    allocated_bytes = pa.total_allocated_bytes() - initial_bytes + numpy_bytes
    assert (
        allocated_bytes
        <= measure_table_bytes(table)
        <= 1.5 * allocated_bytes
        < estimate_parsing_bytes(content)
    )
