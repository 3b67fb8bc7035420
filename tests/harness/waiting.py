"""Waiting for something to become true. The time limits only keep a broken test from hanging."""
import time

PATIENCE = 60


def eventually(probe, patience=PATIENCE):
    """Gives the probe's first true result."""
    deadline = time.monotonic() + patience
    while not (result := probe()):
        assert time.monotonic() < deadline, f"still {result!r} after {patience} s"
        time.sleep(0.1)
    return result
