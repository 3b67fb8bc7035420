"""llqres [-l] [-R ids] [-u users]"""
import time

from ..machinery import localtime
from ..machinery.flags import LIST, NOTHING
from .settings import DEFAULT_GROUP
from .syntax import labelled, long_date, options

_SHORT_STATES = {"WAITING": "W", "SETUP": "S", "ACTIVE": "A", "ACTIVE_SHARED": "AS"}
_ROW = "{:30} {:10.10} {:2} {:11} {:>8} {:>6}"


def _minutes(reservation):
    return round((reservation.end - reservation.start) / 60)


def _long(cluster, reservation):
    yield f"=============== Reservation {reservation.id} ==============="
    yield from labelled([
        ("ID", reservation.id), ("Creation Time", long_date(reservation.created)), ("Owner", reservation.owner),
        ("Group", DEFAULT_GROUP), ("Start Time", long_date(reservation.start)),
        ("Duration", f"{_minutes(reservation)} minutes"), ("Expected End Time", long_date(reservation.end)),
        ("SHARED", "yes" if reservation.shared else "no"), ("REMOVE_ON_IDLE", "no"),
        ("Status", cluster.status(reservation, time.time())), ("Modified By", reservation.owner),
        ("Modification Time", long_date(reservation.created))], 19)
    for label, names in (("Users", reservation.users), ("Groups", reservation.groups), ("Nodes", reservation.hosts),
                         ("Jobsteps", [step.id for step in cluster.bound(reservation)])):
        yield from labelled([(label, len(names))], 19)
        yield from (" " * 21 + name for name in names)
    yield ""


def llqres(cluster, call):
    flags, _ = options(call, {"-l": NOTHING, "-R": LIST, "-u": LIST}, takes_words=False)
    found = map(cluster.reservation, flags["-R"]) if "-R" in flags else cluster.calendar.values()
    found = [each for each in found if each and each.owner in flags.get("-u", [each.owner])]
    if not found:
        call.say("llqres: There is currently no reservation status to report.")
    elif "-l" in flags:
        call.say(*(line for each in found for line in _long(cluster, each)))
    else:
        call.say(_ROW.format("ID", "Owner", "ST", "Start Time", "Duration", "#Nodes"),
                 " ".join("-" * width for width in (30, 10, 2, 11, 8, 6)))
        for each in found:
            call.say(_ROW.format(each.id, each.owner, _SHORT_STATES[cluster.status(each, time.time())],
                                 localtime.show(each.start, "%_m/%d %H:%M"), _minutes(each), len(each.hosts)))
