"""Dates in the zone of whoever runs the command."""
import os
import time


def adopt_zone(environment):
    os.environ.pop("TZ", None)
    if "TZ" in environment:
        os.environ["TZ"] = environment["TZ"]
    time.tzset()


def show(moment, pattern):
    return "" if moment is None else time.strftime(pattern, time.localtime(moment))


def moment_of(year, month, day, hour, minute):
    """The earlier moment where the clocks go back. Raises ValueError for a time that the clocks never show."""
    wanted = (year, month, day, hour, minute)
    readings = [time.mktime((*wanted, 0, 0, 0, summer)) for summer in (0, 1, -1)]
    return min(each for each in readings if time.localtime(each)[:5] == wanted)
