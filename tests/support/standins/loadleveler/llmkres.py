"""llmkres -t [date] time -d minutes -n nodes|-h hosts|-f file [-s] [-U users] [-G groups], and llrmres -R ids|all

llchres -R id [-t [date] time] [-d minutes] [-n nodes] [-U users]
"""
import re
import time

from ..machinery import localtime
from ..machinery.call import Refusal
from ..machinery.flags import LIST, NOTHING, WORD
from .llsubmit import submit
from .syntax import misuse, options, positive

_FLAGS = {"-t": LIST, "-d": WORD, "-n": WORD, "-h": LIST, "-f": WORD, "-s": NOTHING, "-U": LIST, "-G": LIST}
_SIZES = ("-n", "-h", "-f")


def _start(words):
    clock = re.fullmatch(r"([0-9]{1,2}):([0-9]{2})", words[-1])
    day = time.strftime("%m/%d") if len(words) == 1 else words[0]
    date = re.fullmatch(r"([0-9]{1,2})/([0-9]{1,2})(?:/([0-9]{2}|[0-9]{4}))?", day)
    try:
        if len(words) > 2 or not clock or not date:
            raise ValueError
        year = int(date[3] or time.localtime().tm_year)
        return localtime.moment_of(year + 2000 * (year < 100), int(date[1]), int(date[2]), *map(int, clock.groups()))
    except (ValueError, OverflowError):
        raise misuse(f'"{" ".join(words)}" is not a start time: give [mm/dd[/[cc]yy]] and HH:MM apart') from None


def _named_hosts(cluster, names):
    if names == ["all"]:
        return [each.name for each in cluster.settings.machines]
    for name in names:
        if not any(each.is_called(name) for each in cluster.settings.machines):
            raise Refusal(f"2512-920 The machine {name} is not in the LoadLeveler cluster.")
    return [each.name for each in cluster.settings.machines if any(map(each.is_called, names))]


def _choose_hosts(cluster, flags, count, step, start, end):
    machines = [each for each in cluster.settings.machines if cluster.reservable(each, start, end)]
    free = [each.name for each in machines]
    if step:
        hosts = step.spread({each.name: cluster.room(step, each, each.consumables) for each in machines})
    elif count:
        hosts = len(free) >= count and free[:count]
    else:
        wanted = _named_hosts(cluster, flags["-h"])
        hosts = set(wanted) <= set(free) and wanted
    if not hosts:
        raise Refusal("2512-921 There are not enough resources in the LoadLeveler cluster for the reservation.")
    return list(hosts)


def llmkres(cluster, call):
    flags, _ = options(call, _FLAGS, exclusive=_SIZES, takes_words=False)
    if not {"-t", "-d"} <= flags.keys() or not flags.keys() & set(_SIZES):
        raise misuse("-t, -d and one of -n, -h and -f are needed")
    start = _start(flags["-t"])
    try:
        end, count = start + 60 * positive(flags["-d"]), "-n" in flags and positive(flags["-n"])
    except ValueError as error:
        raise misuse(error) from None
    if any(re.search(r"[\s,]", name) for flag in ("-h", "-U", "-G") for name in flags.get(flag, [])):
        raise misuse("each name in a list is an argument of its own")
    if call.privileged or not cluster.settings.reservations:
        raise Refusal(f"2512-922 {call.user} does not have permission to make reservations.")

    step = None
    if "-f" in flags:
        step = submit(cluster, call, flags["-f"])
        step.phase = "NQ"
        call.say(f'The job "{step.job}" has been submitted.')
    if start - cluster.settings.setup_time < time.time():
        raise Refusal("2512-923 The start time is in the past, or too close to the current time.")
    made = cluster.reserve(call.user, start, end, _choose_hosts(cluster, flags, count, step, start, end),
                           shared="-s" in flags, users=flags.get("-U", []), groups=flags.get("-G", []))
    if step:
        step.phase, step.reservation = "I", made.id
    call.say(f"The reservation {made.id} has been successfully made.")


def llchres(cluster, call):
    flags, _ = options(call, {"-R": WORD, "-t": LIST, "-d": WORD, "-n": WORD, "-U": LIST}, takes_words=False)
    if not (reservation := cluster.reservation(flags.get("-R", ""))):
        raise Refusal(f"2512-907 The reservation {flags['-R']} does not exist.")
    start = _start(flags["-t"]) if "-t" in flags else reservation.start
    end = start + (60 * positive(flags["-d"]) if "-d" in flags else reservation.end - reservation.start)
    count = positive(flags["-n"]) if "-n" in flags else len(reservation.hosts)
    del cluster.calendar[reservation.id]
    try:
        is_active = reservation.start <= time.time()
        free = [each.name for each in cluster.settings.machines
                if cluster.reservable(each, reservation.end if is_active else start, end)]
    finally:
        cluster.calendar[reservation.id] = reservation
    if len(free) < count or ("-n" not in flags and not set(reservation.hosts) <= set(free)):
        raise Refusal("2512-921 There are not enough resources in the LoadLeveler cluster for the reservation.")
    reservation.hosts = sorted(free, key=lambda name: name not in reservation.hosts)[:count]
    reservation.start, reservation.end, reservation.users = start, end, flags.get("-U", reservation.users)
    call.say("llchres: The request to change the reservation has been sent to the central manager.")


def llrmres(cluster, call):
    flags, _ = options(call, {"-R": LIST}, takes_words=False)
    if not flags:
        raise misuse("-R is needed")
    permitted = [each.id for each in cluster.calendar.values()
                 if each.owner == call.user or cluster.settings.administrator]
    for name in permitted if flags["-R"] == ["all"] else flags["-R"]:
        if not (reservation := cluster.reservation(name)):
            call.fail(f"2512-907 The reservation {name} does not exist.")
        elif reservation.id not in permitted:
            call.fail(f"2512-924 {call.user} does not have permission to remove the reservation {name}.")
        else:
            cluster.release(reservation)
    if not call.status:
        call.say("llrmres: The request to remove reservations has been sent to the central manager.")
