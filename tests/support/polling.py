"""Polls for a condition that has no event to wait on."""

import time

POLL_SECONDS = 0.05


def wait_until(get_value, timeout=60, ignored_errors=()):
    """Return the first truthy result of `get_value`, or raise TimeoutError after `timeout` s."""
    deadline, last_error = time.monotonic() + timeout, None
    while time.monotonic() < deadline:
        try:
            if value := get_value():
                return value
        except ignored_errors as error:
            last_error = error
        time.sleep(POLL_SECONDS)
    raise TimeoutError(f"{get_value.__qualname__} was falsy for {timeout} s.") from last_error
