"""llcancel [-q] steps, llhold [-q] [-s|-r] steps, and llpreempt [-q] [-r|-m su|-m uh] steps"""
from ..machinery.call import Refusal
from ..machinery.flags import NOTHING, WORD
from . import starter
from .syntax import misuse, options


def _chosen(cluster, call, *switches):
    known = {flag: WORD if flag == "-m" else NOTHING for flag in ("-q", *switches)}
    flags, names = options(call, known, exclusive=switches)
    if not names:
        raise misuse("a job or step is needed")
    steps = cluster.named(names)
    if any(step.owner != call.user for step in steps):
        need_administrator(cluster, call)
    return flags, steps


def need_administrator(cluster, call):
    if not cluster.settings.administrator:
        raise Refusal(f"2512-911 {call.user} is not a LoadLeveler administrator.")


def _sent(call, flags, what):
    """llcancel and llhold say this of any step, known or not."""
    if "-q" not in flags:
        call.say(f"{call.command}: {what} command has been sent to the central manager.")


def llcancel(cluster, call):
    flags, steps = _chosen(cluster, call)
    for step in steps:
        starter.cancel(step, cluster.settings.cancel_grace)
    _sent(call, flags, "Cancel")


def llhold(cluster, call):
    flags, steps = _chosen(cluster, call, "-s", "-r")
    if "-s" in flags:
        need_administrator(cluster, call)
    for step in steps:
        if "-s" in flags:
            step.system_hold = True
        elif "-r" in flags and step.system_hold and cluster.settings.administrator:
            step.system_hold = False
        else:
            step.user_hold = "-r" not in flags
    _sent(call, flags, "Hold")


def llpreempt(cluster, call):
    flags, steps = _chosen(cluster, call, "-r", "-m")
    if flags.get("-m", "su") not in ("su", "uh"):
        raise misuse("the stand-in preempts only by su and uh")
    need_administrator(cluster, call)
    if not cluster.settings.preemption:
        raise Refusal("2512-912 Preemption is not enabled in this cluster.")
    if not steps or any(step.phase not in ("R", "E") for step in steps):
        raise Refusal("2512-913 The job step does not exist or is not running.")
    for step in steps:
        if flags.get("-m") == "uh":
            step.user_hold = True
            starter.vacate(step)
        else:
            (starter.resume if "-r" in flags else starter.suspend)(step)
    _sent(call, flags, "Resume" if "-r" in flags else "Preempt")
