"""Waiting for something to become true. The time limits only keep a broken test from hanging."""
import os
import time

PATIENCE = int(os.environ.get("GRIDGATE_PATIENCE", "60"))  # seconds


def eventually(probe, patience=PATIENCE):
    """Gives the probe's first true result. It asks less often as time passes, since a probe may start a program."""
    began = time.monotonic()
    while not (result := probe()):
        waited = time.monotonic() - began
        assert waited < patience, f"still {result!r} after {patience} s"
        time.sleep(min(0.05 + waited / 10, 0.5))
    return result
