"""llclass -l [classes]"""
from ..machinery.flags import NOTHING
from .syntax import duration, labelled, misuse, options

_UNDEFINED = "undefined, undefined"


def _describe(cluster, job_class):
    seconds = job_class.wall_clock_limit
    wall = f"{duration(seconds)}, {duration(seconds)} ({seconds} seconds, {seconds} seconds)" if seconds else _UNDEFINED
    machines = [each for each in cluster.settings.machines if not each.down]
    free = sum(max(0, cluster.free(each)["ConsumableCpus"]) for each in machines if each.usable)
    return [f"=============== Class {job_class.name} ===============", *labelled([
        ("Name", job_class.name), ("Priority", job_class.priority), ("Exclude_Users", ""), ("Include_Users", ""),
        ("Admin", ""), ("Max_node", -1), ("Maxjobs", job_class.maxjobs), ("Resource_requirement", ""),
        ("Class_comment", job_class.comment), ("Wall_clock_limit", wall), ("Default_wall_clock_limit", wall),
        *((f"{name}_limit", _UNDEFINED) for name in ("Job_cpu", "Cpu", "Data", "Core", "File", "Stack", "Rss")),
        ("Nice", 0), ("Free_slots", free), ("Maximum_slots", sum(each.cpus for each in machines)),
        ("Max_total_tasks", -1), ("User default", "maxidle(-1) maxqueued(-1) maxjobs(-1) max_total_tasks(-1)")], 24)]


def llclass(cluster, call):
    flags, names = options(call, {"-l": NOTHING})
    if not flags:
        raise misuse("this stand-in has only the long listing")
    classes = [each for each in cluster.settings.classes if not names or each.name in names]
    for each in classes:
        call.say(*_describe(cluster, each), "")
    call.say("-" * 80 if classes else "llclass: There is currently no class information to report.")
