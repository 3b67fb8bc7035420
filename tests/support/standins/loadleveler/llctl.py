"""llctl -h host drain|resume startd"""
from ..machinery.call import Refusal
from ..machinery.flags import WORD
from .step_control import need_administrator
from .syntax import misuse, options


def llctl(cluster, call):
    flags, words = options(call, {"-h": WORD})
    if "-h" not in flags or words not in (["drain", "startd"], ["resume", "startd"]):
        raise misuse("the stand-in only drains and resumes one machine's startd")
    need_administrator(cluster, call)
    machine = next((each for each in cluster.settings.machines if each.is_called(flags["-h"])), None)
    if not machine or machine.down:
        raise Refusal(f"2512-914 The command cannot be sent to {flags['-h']}.")
    machine.state = "Drain" if words[0] == "drain" else None
    call.say(f"llctl: Sent {words[0]} command to host {machine.name}.")
