"""llstatus [-l | -R | -r codes] [hosts]"""
from ..machinery.flags import CODES, NOTHING
from .limits import MEMORIES
from .settings import FULL_HOST
from .syntax import check_codes, options, size

_CODES = "%n %a %o %cpu %l %m %v %d %r %mt %i %sts %sta %scs %sca %inq %act %cm".split()
# What only a machine's own startd can tell.
_MEASURED = ("%cpu", "%l", "%m", "%v", "%d", "%i")
_ROW = "{:25} {:6} {:>4} {:>3} {:6} {:>3} {:5} {:>4} {:9} {}"


def _values(cluster, machine):
    steps = cluster.running(machine.name)
    activity = "Idle" if not steps else "Run" if cluster.free(machine)["ConsumableCpus"] > 0 else "Busy"
    values = {"%n": machine.name, "%a": machine.arch, "%o": machine.os, "%cpu": machine.cpus,
              "%l": f"{machine.load:.2f}", "%m": machine.memory, "%v": machine.swap, "%d": machine.disk,
              "%r": len(steps), "%mt": machine.cpus, "%i": 9999,
              "%sts": activity if machine.state is None else machine.state, "%sta": int(not machine.down),
              "%scs": "Down" if machine.down else "Avail", "%sca": int(not machine.down), "%inq": 0, "%act": 0,
              "%cm": 1}
    return values | dict.fromkeys(_MEASURED if machine.down else (), "?")


def _consumables(cluster, machine):
    free = cluster.free(machine)
    shown = {name: size if name in MEMORIES else str for name in free if cluster.settings.consumables}
    return " ".join(f"{name}({show(free[name])},{show(machine.consumables[name])})" for name, show in shown.items())


def _long(cluster, machine):
    values = _values(cluster, machine)
    rows = [("Name", machine.name), ("Machine", machine.name), ("Arch", machine.arch), ("OpSys", machine.os)]
    if not machine.down:
        rows += [("Disk", f"{machine.disk} kb"), ("VirtualMemory", f"{machine.swap} kb"), ("LoadAvg", values["%l"]),
                 ("Cpus", machine.cpus), ("Memory", f"{machine.memory} mb"),
                 ("FreeRealMemory", f"{cluster.free(machine)['ConsumableMemory']} mb")]
    rows += [("ConsumableResources", _consumables(cluster, machine)), ("Max_Starters", machine.cpus),
             ("Feature", " ".join(machine.features)), ("StartdAvail", values["%sta"]),
             ("State", "Running" if values["%sts"] == "Run" else values["%sts"]), ("Running", values["%r"]),
             ("Reservations", " ".join(each.id for each in cluster.calendar.values() if machine.name in each.hosts))]
    return ["=" * 79, *(f"{key:19} = {value}" for key, value in rows), ""]


def _table(cluster, machines):
    yield _ROW.format("Name", "Schedd", "InQ", "Act", "Startd", "Run", "LdAvg", "Idle", "Arch", "OpSys")
    for machine in machines:
        yield _ROW.format(*map(_values(cluster, machine).get, "%n %scs %inq %act %sts %r %l %i %a %o".split()))
    tasks = sum(sum(step.placement.values()) for step in cluster.running())
    yield ""
    yield f"Total Machines {len(machines):14} machines {len(cluster.listed()):6}  jobs {tasks:6}  running tasks"


def llstatus(cluster, call):
    flags, names = options(call, {"-l": NOTHING, "-R": NOTHING, "-r": CODES}, exclusive=("-l", "-R", "-r"))
    check_codes(flags.get("-r", []), _CODES)
    machines = [each for each in cluster.settings.machines if not names or any(map(each.is_called, names))]
    if call.environment.get("LOADL_STATUS_LEVEL") != "machine":
        call.say(f"Active {sum(not each.down for each in machines):10}/{len(machines)}",
                 f"Startd {sum(each.usable for each in machines):10}/{len(machines)}",
                 "", f"The Central Manager is defined on {FULL_HOST}")
    elif not machines:
        call.say("llstatus: There is currently no machine status to report.")
    elif "-r" in flags:
        call.say(*("!".join(str(_values(cluster, each)[code]) for code in flags["-r"]) for each in machines))
    elif "-R" in flags:
        call.say(f"{'Machine':30} Consumable Resource(Available, Total)", f"{'-' * 30} {'-' * 49}",
                 *(f"{each.name + '#' * each.down:30} {_consumables(cluster, each)}" for each in machines))
    elif "-l" in flags:
        call.say(*(line for each in machines for line in _long(cluster, each)))
    else:
        call.say(*_table(cluster, machines), "", f"The Central Manager is defined on {FULL_HOST}",
                 "", "The BACKFILL scheduler is in use")
