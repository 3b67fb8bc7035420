"""brsvs [-w]"""
from itertools import zip_longest

from ..machinery import localtime
from ..machinery.flags import NOTHING
from .syntax import options


def brsvs(cluster, call):
    wide = bool(options(call, {"-w": NOTHING}))
    if not cluster.reservations:
        return call.errors.append("No reservation found")
    slash, width = (" / ", None) if wide else ("/", 12)
    pattern = "%Y/" * cluster.settings.display_year + "%-m/%-d/%-H/%-M"
    call.say("RSVID        TYPE      USER       NCPUS          RSV_HOSTS     TIME_WINDOW")
    for each in cluster.reservations.values():
        jobs = [job for job in cluster.running() if job.reservation == each.id]
        hosts = [f"{host}:{sum(job.placement.get(host, 0) for job in jobs)}{slash}{slots}"
                 for host, slots in each.slots.items()]
        total = f"{sum(job.slots for job in jobs)}{slash}{sum(each.slots.values())}"
        window = "-".join(localtime.show(moment, pattern) for moment in (each.start, each.end))
        for row in zip_longest([each.id[:width]], ["user"], each.users, [total], hosts, [window], fillvalue=""):
            call.say("{:<12} {:<8} {:<11} {:<10} {:<17} {}".format(*row))
