"""A step as llq -l describes it."""
from .settings import FULL_HOST
from .syntax import duration, labelled, long_date, size

_STATES = {
    "I": "Idle", "D": "Deferred", "NQ": "Not Queued", "H": "User Hold", "S": "System Hold",
    "HS": "User and System Hold", "P": "Pending", "ST": "Starting", "R": "Running", "CK": "Checkpointing",
    "EP": "Preempt Pending", "E": "Preempted", "MP": "Resume Pending", "VP": "Vacate Pending", "V": "Vacated",
    "XP": "Reject Pending", "X": "Rejected", "CP": "Complete Pending", "RP": "Remove Pending", "C": "Completed",
    "CA": "Canceled", "RM": "Removed", "TX": "Terminated", "NR": "Not Run", "SX": "Submission Error",
}
_LIMITS = {"Cpu": "cpu_limit", "Data": "data_limit", "As": "as_limit", "Core": "core_limit", "File": "file_limit",
           "Stack": "stack_limit", "Rss": "rss_limit", "Step Cpu": "job_cpu_limit", "Wall Clk": "wall_clock_limit"}


def _limits(step):
    for label, keyword in _LIMITS.items():
        for kind, value in zip(("Hard", "Soft"), step.limits.get(keyword, (None, None))):
            if value is None:
                text = "undefined"
            elif "Cpu" in label or "Clk" in label:
                text = f"{duration(value)} ({value} seconds)"
            else:
                text = f"{size(value / 2**20)} ({value} bytes)"
            yield f"{label} {kind} Limit", text


def _node_section(step):
    hosts = [f"{host}::" for host in step.placement]
    tasks = [host for host, count in step.placement.items() for _ in range(count)]
    yield from ("-" * 80, "Node", "----", "")
    for label, value in (("Name", ""), ("Requirements", step.requirements), ("Preferences", ""),
                         ("Node minimum", step.nodes[0]), ("Node maximum", step.nodes[1]), ("Node actual", len(hosts))):
        yield f"   {label:16}: {value}"
    yield " ".join(["   Allocated Hosts :", *hosts[:1]])
    yield from (f"{'+':>20} {host}" for host in hosts[1:])
    yield from ("", "   Master Task", "   -----------", "", f"      Executable   : {step.path}",
                "      Exec Args    : ", f"      Num Task Inst: {len(tasks[:1])}",
                f"      Task Instance: {tasks[0] + ':-1:,' if tasks else ''}",
                "", "   Task", "   ----", "", f"      Num Task Inst: {len(tasks)}")
    yield from (f"      Task Instance: {host}:{index}:," for index, host in enumerate(tasks))


def describe(step):
    value = step.keywords.get
    serial = [("Requirements", step.requirements), ("Allocated Host", next(iter(step.placement), ""))]
    yield f"===== Job Step {step.id} ====="
    yield from labelled([
        ("Job Step Id", step.id), ("Job Name", step.job_name), ("Step Name", step.name), ("Structure Version", 10),
        ("Owner", step.owner), ("Queue Date", long_date(step.queued)), ("Status", _STATES.get(step.state, step.state)),
        ("Reservation ID", step.reservation or " "), ("Requested Res. ID", step.requested_reservation or " "),
        ("Dispatch Time", long_date(step.dispatched)), ("Completion Date", long_date(step.completed)),
        ("Completion Code", "" if step.wait_status is None else step.wait_status),
        ("User Priority", value("user_priority", 50)), ("Notifications", value("notification", "complete").title()),
        ("Restart", value("restart", "yes")), ("Env", ""), ("In", value("input", "/dev/null")),
        ("Out", value("output", "/dev/null")), ("Err", value("error", "/dev/null")),
        ("Initial Working Dir", step.directory), ("Resources", value("resources", "")),
        ("Step Type", "General Parallel" if step.parallel else "Serial"), *([] if step.parallel else serial),
        ("Node Usage", "not_shared" if step.exclusive else "shared"), ("Submitting Host", FULL_HOST),
        ("Schedd Host", FULL_HOST), ("Shell", step.shell), ("LoadLeveler Group", step.group),
        ("Class", step.job_class), *_limits(step), ("Comment", value("comment", "")),
        ("Account", value("account_no", "")), ("Negotiator Messages", "")], 19)
    if step.parallel:
        yield from _node_section(step)
