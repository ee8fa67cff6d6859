import subprocess
import sys

import pytest

from tests import PROJECT_ROOT

SCRIPT = """
import resource, sys
from bayes_ui.host.resource_limits import raise_open_file_limit

resource.setrlimit(resource.RLIMIT_NOFILE, (int(sys.argv[1]), int(sys.argv[2])))
raise_open_file_limit()
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""


@pytest.mark.parametrize(
    ("soft", "hard", "expected_soft"),
    [(256, 1000, 1000), (256, 12_000, 10_240), (11_000, 12_000, 11_000)],
)
def test_raise_open_file_limit_respects_hard_limit_and_never_lowers(soft, hard, expected_soft):
    resource = pytest.importorskip("resource")
    if 0 < resource.getrlimit(resource.RLIMIT_NOFILE)[1] < hard:
        pytest.skip("This system's hard limit is lower.")
    command = [sys.executable, "-c", SCRIPT, str(soft), str(hard)]
    assert int(subprocess.check_output(command, cwd=PROJECT_ROOT)) == expected_soft
