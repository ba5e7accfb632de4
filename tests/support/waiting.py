"""Waiting for a condition, never for a length of time."""

import time


def until(what, probe, timeout=120):
    """Returns the first true result of probe(). The timeout only ends a test that has failed."""
    deadline = time.monotonic() + timeout
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)
    return result
