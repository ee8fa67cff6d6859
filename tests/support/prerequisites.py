"""Handles a program or file that a test needs and this machine lacks."""

import os

import pytest


def skip_unless_ci(message):
    """Skip the test with `message`. If the variable CI is set, fail it instead."""
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)
