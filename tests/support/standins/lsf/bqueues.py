"""bqueues -l"""
from ..machinery.flags import NOTHING
from .settings import IDLE_LOAD
from .syntax import Failure, columns, options


def bqueues(cluster, call):
    if not options(call, {"-l": NOTHING}):
        raise Failure("The stand-in has only -l.")
    queues = cluster.settings.queues
    for queue in sorted(queues, key=lambda queue: -queue.priority):
        slots = [sum(job.slots for job in cluster.jobs.values() if job.queue == queue.name and job.phase in phases)
                 for phases in (("PEND", "PSUSP"), ("RUN",), ("SSUSP",), ("USUSP",))]
        call.say("", f"QUEUE: {queue.name}",
                 "  -- No description provided." + "  This is the default queue." * (queue is queues[0]), "",
                 "PARAMETERS/STATISTICS",
                 columns("PRIO NICE STATUS", 22, *"MAX JL/U JL/P JL/H NJOBS PEND RUN SSUSP USUSP RSV".split()),
                 columns(f"{queue.priority:>3}   20  {queue.status}", 22, queue.slots, None, None, None, sum(slots),
                         *slots, 0),
                 "Interval for a host to accept two jobs is 0 seconds", "")
        if queue.run_limit:
            call.say("MAXIMUM LIMITS:", " RUNLIMIT", f" {queue.run_limit:.1f} min of {cluster.settings.hosts[0].name}",
                     "")
        call.say("SCHEDULING PARAMETERS", columns("", 10, *IDLE_LOAD),
                 *(columns(label, 10, *[None] * len(IDLE_LOAD)) for label in (" loadSched", " loadStop")), "",
                 "USERS: all", f"HOSTS:  {' '.join(queue.hosts) or 'all'} ", "", "-" * 79)
