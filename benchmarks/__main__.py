"""Run every benchmark, or those named: python -m benchmarks fits drags."""

import sys

from benchmarks import browser, classroom, controls, core, core_limits, drags, hall, limits, tables

BENCHMARKS = {
    "fits": core.benchmark_fit,
    "leave-one-out": core.benchmark_leave_one_out,
    "shrinkage": core.benchmark_shrinkage,
    "blanks": core.benchmark_missing_values,
    "extreme-shapes": core_limits.benchmark_extreme_shapes,
    "outliers": core_limits.benchmark_outliers,
    "download": core_limits.benchmark_download,
    "small-upload": core_limits.benchmark_small_upload,
    "progress": core_limits.benchmark_progress,
    "boundary": core.benchmark_boundary,
    "many-classes": core.benchmark_multiclass,
    "logistic": core.benchmark_logistic,
    "logistic-memory": core.benchmark_logistic_memory,
    "any-dimension": core.benchmark_any_dimension,
    "samples": core.benchmark_samples,
    "reject": core.benchmark_reject,
    "plot": core.benchmark_plot,
    "drags": drags.benchmark_loopback_drags,
    "far": drags.benchmark_distant_drags,
    "controls": controls.benchmark_controls,
    "first-visit": browser.benchmark_first_visit,
    "runtime": browser.benchmark_runtime,
    "upload": tables.benchmark_upload,
    "widest": tables.benchmark_widest_tables,
    "table-memory": tables.benchmark_table_memory,
    "small-tables": classroom.benchmark_small_tables,
    "large-jobs": classroom.benchmark_large_jobs,
    "limits": limits.benchmark_limits,
    "hall": hall.benchmark_arrivals,
    "releases": hall.benchmark_releases,
    "neighbour": hall.benchmark_neighbor,
    "soak": hall.benchmark_soak,
}

if unknown_names := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(
        f"No benchmark is called {', '.join(unknown_names)}. Choose from {', '.join(BENCHMARKS)}."
    )
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    for index, row in enumerate(BENCHMARKS[name]()):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
        if index == 0:
            print("|" + "---|" * len(row))
