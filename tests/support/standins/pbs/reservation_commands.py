"""pbs_rsub, pbs_ralter, pbs_rstat and pbs_rdel."""
import re
import time

from ..machinery import localtime
from . import scheduler
from .complex import Reservation
from .errors import PbsError, illegal_value, options_of
from .resources import Request, seconds_in
from .settings import SERVER


def _moment(letter, text):
    """The stand-in takes only whole dates."""
    try:
        *fields, second = map(int, re.fullmatch(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(?:\.([0-5]\d))?", text).groups("0"))
        return localtime.moment_of(*fields) + second
    except (AttributeError, ValueError):
        raise PbsError(f"illegal -{letter} time value") from None


def _window(options):
    if "R" not in options or len(options.keys() & {"E", "D"}) != 1:
        raise PbsError("Bad time specification(s)", 15086)
    start = _moment("R", options["R"])
    end = _moment("E", options["E"]) if "E" in options else start + seconds_in(options["D"])
    if not int(time.time()) <= start < end:
        raise PbsError("Bad time specification(s)", 15086)
    return start, end


def pbs_rsub(pbs, call):
    pairs, operands = options_of(call.arguments, "D:E:I:l:N:R:U:")
    options = dict(pairs)
    if operands or not re.fullmatch(r"-?\d+", options.get("I", "0")):
        raise PbsError("illegal -I time value" if not operands else "usage: pbs_rsub [-I seconds] ...")
    users = options["U"].split(",") if "U" in options else []
    if not re.fullmatch(r"[A-Za-z][\w+.-]{0,235}", options.get("N", "NULL"), re.ASCII) or not all(users):
        raise illegal_value()
    if len(set(users)) != len(users):
        raise PbsError("Duplicate entry in list ", 15055)
    request = Request([value for letter, value in pairs if letter == "l"], pbs.settings)
    start, end = _window(options)
    if not pbs.settings.resv_enable:
        raise PbsError("Requestor not authorized to make reservations", 15095)
    made = Reservation(f"R{next(pbs.numbers)}.{SERVER}", call.user, request, options.get("N", "NULL"), start, end,
                       [*users, f"{call.user}@{SERVER}"])
    pbs.reservations[made.queue] = made

    # One call is answered at a time, so the wait for a scheduler that is not running passes at once.
    if "I" in options and pbs.settings.scheduling:
        scheduler.decide(pbs, made)
        call.say(f"{made.id} {'CONFIRMED' if made.is_confirmed else 'DENIED'}")
    elif int(options.get("I", 0)) < 0 and not pbs.settings.keeps_undecided:
        scheduler.release(pbs, made)
        call.say(f"{made.id} delete, wait period expired")
    else:
        call.say(f"{made.id} UNCONFIRMED")


def pbs_ralter(pbs, call):
    pairs, (name,) = options_of(call.arguments, "E:I:l:R:U:")
    options, reservation = dict(pairs), pbs.reservation(name)
    if int(options.get("I", 1)) < 1:
        raise PbsError("illegal -I time value")
    start = _moment("R", options["R"]) if "R" in options else reservation.start
    end = _moment("E", options["E"]) if "E" in options else reservation.end
    request = Request([options["l"], "place=free"], pbs.settings) if "l" in options else reservation.request
    if len(request.chunks) > len(reservation.request.chunks):
        raise PbsError("New select must be made up of a subset of the original chunks", 15221)
    earlier, reservation.vnodes = reservation.vnodes, []
    placed = scheduler.room_for(pbs, request, start, end)
    reservation.vnodes = placed or earlier
    if placed:
        reservation.start, reservation.end, reservation.request = start, end, request
        reservation.users = options["U"].split(",") if "U" in options else reservation.users
    verdict = "ALTER REQUESTED" if "I" not in options else "CONFIRMED" if placed else "DENIED"
    call.say(f"pbs_ralter: {reservation.id} {verdict}")


def _attributes(reservation):
    def date(moment):
        return localtime.show(moment, "%a %b %d %H:%M:%S %Y")

    state = "RUNNING" if reservation.is_running() else "CONFIRMED" if reservation.is_confirmed else "UNCONFIRMED"
    return {
        "Reserve_Name": reservation.name, "Reserve_Owner": f"{reservation.owner}@{SERVER}",
        "reserve_state": f"RESV_{state}", "reserve_start": date(reservation.start),
        "reserve_end": date(reservation.end), "reserve_duration": int(reservation.end - reservation.start),
        "queue": reservation.queue,
        **{f"Resource_List.{name}": value for name, value in reservation.request.listed.items()},
        "resv_nodes": reservation.placement or None, "Authorized_Users": ",".join(reservation.users), "server": SERVER,
        "ctime": date(reservation.created), "Variable_List": f"PBS_O_LOGNAME={reservation.owner},PBS_O_HOST={SERVER}",
    } | reservation.overrides


def pbs_rstat(pbs, call):
    options, names = options_of(call.arguments, "f")
    if not options:
        raise PbsError("the stand-in needs -f")
    for name in names or list(pbs.reservations):
        try:
            reservation = pbs.reservation(name)
        except PbsError:
            call.warn("Unknown Reservation Id")  # and the exit status stays 0
            continue
        lines = (f"{key} = {value}" for key, value in _attributes(reservation).items() if value is not None)
        call.say(f"Resv ID: {reservation.id}", *lines, "")


def pbs_rdel(pbs, call):
    if not (names := options_of(call.arguments, "")[1]):
        raise PbsError("usage: pbs_rdel resv_identifier...")
    for name in names:
        scheduler.release(pbs, pbs.reservation(name))
