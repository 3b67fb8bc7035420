"""What commands print besides their answer."""
from .bsub import refuse
from .syntax import complain


def fail(cluster, call, fault):
    if fault == "filter_rejects":
        call.errors.append("Your project has used up its budget.")
        refuse(cluster, call, "Request aborted by esub")
    elif call.command.startswith("ls"):
        complain(call, f"{call.command}: LIM is down; try later")
    else:
        complain(call, "LSF is down. Please wait ...")
        if call.command == "bsub":
            refuse(cluster, call, "Failed in an LSF library call: LIM is down; try later")


def add_noise(cluster, call):
    """Sites wrap the commands, and their submit filters have things to say."""
    if not cluster.settings.noise:
        return
    call.output.insert(0, "*** Maintenance on Tuesday: see the notice board ***")
    if call.command == "bsub":
        call.errors.insert(0, "esub: the project defaults to <general>; Job <0> would be charged to it")
