"""Waiting for a condition, never for a length of time."""

import time


def until(what, probe, timeout=120):
    """Returns the first true result of probe(). The timeout only ends a test that has failed."""
    started = time.monotonic()
    while not (result := probe()):
        if time.monotonic() > started + timeout:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(min(0.25, 0.01 + (time.monotonic() - started) / 10))
    return result
