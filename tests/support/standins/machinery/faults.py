"""Failures that a test has ordered for the next calls of a command."""
from collections import defaultdict

MODES = ("down", "hang", "effect_then_hang", "effect_then_garbage", "filter_rejects")
GARBAGE = "\x01\udcfe\udcff ~~ 0x7f3a ?? truncat"


class Faults:
    def __init__(self):
        self._waiting = defaultdict(list)

    def order(self, command, mode, times):
        """Queues `times` failures, or endless ones for None. No mode withdraws those of the command."""
        if mode is None:
            self._waiting[command].clear()
        elif mode not in MODES:
            raise ValueError(f"the fault {mode!r} is none of {MODES}")
        elif times != 0:
            self._waiting[command].append([mode, float("inf") if times is None else times])

    def take(self, command):
        waiting = self._waiting[command]
        if not waiting:
            return None
        waiting[0][1] -= 1
        return waiting[0][0] if waiting[0][1] > 0 else waiting.pop(0)[0]
