"""llq [-l | -r codes] [-u users] [[-j] steps]"""
from ..machinery import localtime
from ..machinery.flags import CODES, LIST, NOTHING
from . import llq_long
from .syntax import check_codes, options


def _date(moment):
    return localtime.show(moment, "%m/%d/%Y %H:%M")


_CODES = {
    "%id": lambda step: step.id,
    "%jn": lambda step: step.job_name,
    "%sn": lambda step: step.name,
    "%o": lambda step: step.owner,
    "%st": lambda step: step.state,
    "%c": lambda step: step.job_class,
    "%dq": lambda step: _date(step.queued),
    "%dd": lambda step: _date(step.dispatched),
    "%dc": lambda step: _date(step.completed),
    "%h": lambda step: next(iter(step.placement), ""),
    "%nh": lambda step: len(step.placement),
    "%cc": lambda step: "" if step.wait_status is None else step.wait_status,
    "%jt": lambda step: "Parallel" if step.parallel else "Serial",
    "%R": lambda step: step.reservation or "",
    "%p": lambda step: step.keywords.get("user_priority", "50"),
    "%a": lambda step: step.keywords.get("account_no", ""),
}
_COUNTED = {"waiting": ("I", "D", "NQ"), "pending": ("P", "ST"), "running": ("R", "CK"), "held": ("H", "S", "HS"),
            "preempted": ("E", "EP", "MP")}
_ROW = "{:24.24} {:10.10} {:11} {:2} {:3} {:12.12} {:11}"


def _table(steps):
    yield _ROW.format("Id", "Owner", "Submitted", "ST", "PRI", "Class", "Running On")
    yield " ".join("-" * width for width in (24, 10, 11, 2, 3, 12, 11))
    for step in steps:
        yield _ROW.format(step.id, step.owner, localtime.show(step.queued, "%_m/%-d").ljust(6)
                          + localtime.show(step.queued, "%H:%M"), step.state, _CODES["%p"](step), step.job_class,
                          _CODES["%h"](step))


def llq(cluster, call):
    flags, names = options(call, {"-l": NOTHING, "-r": CODES, "-u": LIST, "-j": LIST}, exclusive=("-l", "-r"))
    check_codes(flags.get("-r", []), _CODES.keys() - set(cluster.settings.unknown_codes))
    names += flags.get("-j", [])
    steps = cluster.named(names) if names else cluster.listed()
    steps = [step for step in steps if step.owner in flags.get("-u", [step.owner])]
    if not steps:
        call.say("llq: There is currently no job status to report.")
    elif "-r" in flags:
        call.say(*("!".join(str(_CODES[code](step)) for code in flags["-r"]) for step in steps))
    else:
        call.say(*((line for step in steps for line in llq_long.describe(step)) if "-l" in flags else _table(steps)))
        counts = (f"{sum(step.state in codes for step in steps)} {name}" for name, codes in _COUNTED.items())
        call.say("", f"{len(steps)} job step(s) in {'query' if call.arguments else 'queue'}, {', '.join(counts)}")
