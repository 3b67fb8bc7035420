"""brsvadd [-N name] -u "user ..." [-unit slot|host] -n count [-m "host ..."] [-R res_req] -b time -e time; brsvdel

brsvmod [-u "user ..."] [-b time] [-e time] ID; brsvmod addhost|rmhost -n count [-R res_req] [-m "host ..."] ID
"""
import math
import re
import time
from collections import Counter

from ..machinery import localtime
from ..machinery.flags import WORD
from .cluster import Reservation
from .resreq import Requirement
from .syntax import Failure, options

_PERIOD = 600


def _moment(text):
    """[[[year:]month:]day:]hour:minute"""
    if not re.fullmatch(r"([0-9]+:){1,4}[0-9]+", text):
        raise ValueError(f"{text}: Bad time specification")
    fields = [int(each) for each in text.split(":")]
    return localtime.moment_of(*time.localtime()[:5 - len(fields)], *fields)


def _window(given):
    start, end = _moment(given["-b"]), _moment(given["-e"])
    if given["-b"].count(":") != given["-e"].count(":"):
        raise ValueError("The begin and end times must use the same syntax")
    if start < time.time():
        raise ValueError("The begin time cannot be earlier than the current time")
    if end - start < _PERIOD:
        raise ValueError("An advance reservation must be 10 minutes or more in length")
    return start, end


def _periods(start, end):
    return range(int(start // _PERIOD), math.ceil(end / _PERIOD))


def _free(cluster, host, start, end):
    return host.slots - max(sum(each.slots.get(host.name, 0) for each in cluster.reservations.values()
                                if period in _periods(each.start, each.end)) for period in _periods(start, end))


def _slots(cluster, given, start, end):
    hosts = {host.name: host for host in cluster.settings.hosts}
    requirement = Requirement([given.get("-R", "")], cluster.settings)
    wanted, unit, slots = int(given["-n"]), given.get("-unit", "slot"), {}
    if wanted < 1 or unit not in ("slot", "host"):
        raise ValueError("Bad argument for option -n or -unit")
    names = given.get("-m", "").split()
    for name in set(names) - hosts.keys():
        raise ValueError(f"{name}: Bad host name, host group name or cluster name")
    for host in map(hosts.get, names or hosts):
        free = _free(cluster, host, start, end)
        if not wanted or host.status or free < 1 or not requirement.accepts(host, any_type=bool(names)):
            continue
        if unit == "slot" or free == host.slots:
            slots[host.name] = min(free, wanted) if unit == "slot" else free
            wanted -= slots[host.name] if unit == "slot" else 1
    if wanted:
        raise ValueError(f"Not enough {unit}s are available for the reservation")
    return slots


def _require_administrator(cluster):
    if not cluster.settings.administrator:
        raise Failure("User permission denied")


def brsvadd(cluster, call):
    given = options(call, dict.fromkeys(("-N", "-d", "-u", "-unit", "-n", "-m", "-R", "-b", "-e"), WORD))
    if not {"-u", "-n", "-b", "-e"} <= given.keys() or not given.keys() & {"-m", "-R"}:
        raise Failure("Usage: brsvadd -u users -n count {-m hosts | -R res_req} -b begin_time -e end_time")
    _require_administrator(cluster)
    users = given["-u"].split()
    name = given.get("-N", f"{users[0]}#{next(cluster.numbers)}")
    if "-N" in given and not re.fullmatch(r"[A-Za-z][\w-]{0,38}", name, re.ASCII):
        raise Failure(f"{name}: Bad reservation name")
    if name in cluster.reservations:
        raise Failure(f"{name}: The reservation name is already in use")
    try:
        start, end = _window(given)
        cluster.reservations[name] = Reservation(name, start, end, _slots(cluster, given, start, end), users)
    except ValueError as error:
        raise Failure(str(error)) from None
    call.say(f'Reservation "{name}" is created')


def _retime(cluster, reservation, given):
    start = _moment(given["-b"]) if "-b" in given else reservation.start
    end = _moment(given["-e"]) if "-e" in given else reservation.end
    if "-b" in given and min(start, reservation.start) < time.time():
        raise ValueError("The begin time of an active reservation cannot be modified, nor be in the past")
    if end - start < _PERIOD:
        raise ValueError("An advance reservation must be 10 minutes or more in length")
    slots, reservation.slots = reservation.slots, {}
    fits = all(_free(cluster, host, start, end) >= slots.get(host.name, 0) for host in cluster.settings.hosts)
    reservation.slots = slots
    if not fits:
        raise ValueError("Not enough slots are available for the reservation")
    reservation.start, reservation.end = start, end
    reservation.users = given["-u"].split() if "-u" in given else reservation.users


def _add_slots(cluster, reservation, given):
    if not given.keys() & {"-m", "-R"}:
        raise ValueError("-n cannot be used alone")
    reservation.slots = Counter(reservation.slots) + Counter(_slots(cluster, given, reservation.start, reservation.end))


def _remove_slots(_, reservation, given):
    units = list(Counter(reservation.slots).elements())
    if not 0 < int(given["-n"]) < len(units):
        raise ValueError("Cannot remove that many slots")
    reservation.slots = Counter(units[:-int(given["-n"])])


def brsvmod(cluster, call):
    actions = {"addhost": (_add_slots, ("-n", "-m", "-R")), "rmhost": (_remove_slots, ("-n",))}
    action, flags = actions.get(call.arguments[0], (_retime, ("-u", "-b", "-e")))
    call.arguments = call.arguments[action is not _retime:]
    given, names = options(call, dict.fromkeys(flags, WORD), takes_words=True)
    _require_administrator(cluster)
    if len(names) != 1 or names[0] not in cluster.reservations:
        raise Failure("The specified reservation does not exist")
    try:
        action(cluster, cluster.reservations[names[0]], given)
    except ValueError as error:
        raise Failure(str(error)) from None
    call.say(f'Reservation "{names[0]}" is modified')


def brsvdel(cluster, call):
    _, names = options(call, {}, takes_words=True)
    _require_administrator(cluster)
    for name in names or [""]:
        if name not in cluster.reservations:
            raise Failure(f"{name}: The specified reservation does not exist")
        cluster.release(cluster.reservations[name])
        call.say(f"Reservation {name} is being deleted")
