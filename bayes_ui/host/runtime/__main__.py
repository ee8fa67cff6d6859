"""`python -m bayes_ui.host.runtime` builds `.runtime/` from npm and pip."""

import shutil
import sys

from bayes_ui.host.runtime.downloads import download_from_registries
from bayes_ui.host.runtime.loader import LOCAL_DIRECTORY
from bayes_ui.host.runtime.packaging import build_runtime

if not shutil.which("npm"):
    sys.exit("The runtime comes from npm, which is not on the path. Install Node.js.")
build_runtime(LOCAL_DIRECTORY, download_from_registries)
print(f"The runtime is in {LOCAL_DIRECTORY}")
