"""Sets BAYES_RUNTIME, so that no server of a test, a check or a benchmark contacts the CDN."""

import os
from pathlib import Path

PROJECT_ROOT = Path(__file__).parents[1]
RUNTIME_DIRECTORY = PROJECT_ROOT / ".runtime"

if not os.environ.get("BAYES_RUNTIME", "").strip():
    os.environ["BAYES_RUNTIME"] = str(RUNTIME_DIRECTORY) if RUNTIME_DIRECTORY.is_dir() else "off"
