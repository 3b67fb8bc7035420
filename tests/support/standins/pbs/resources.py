"""What -l asks for."""
import re

from .errors import PbsError, illegal_value

TIMES = ("walltime", "cput", "pcput")
_OF_PROCESSES = ("mpiprocs", "ompthreads")
_ARRANGEMENTS, _SHARINGS = {"free", "pack", "scatter", "vscatter"}, {"excl", "exclhost", "shared"}


def _matched(pattern, text):
    if not (match := re.fullmatch(pattern, text)):
        raise illegal_value()
    return match


def seconds_in(text):
    parts = _matched(r"(?:(?:(\d+):)?(\d+):)?(\d+)", text).groups("0")
    return sum(int(part) * unit for part, unit in zip(parts, (3600, 60, 1)))


def clock_time(seconds):
    return f"{int(seconds) // 3600:02}:{int(seconds) // 60 % 60:02}:{int(seconds) % 60:02}"


def _bytes_in(text):
    number, prefix, unit = _matched(r"(\d+)(?:([kmgtp]?)([bw]))?", text.lower()).groups("")
    return int(number) * (8 if unit == "w" else 1) << 10 * " kmgtp".index(prefix or " ")


def shown(name, value):
    return f"{value >> 10}kb" if name == "mem" else str(value)


def consumed(chunk):
    return {name: value for name, value in chunk.items() if isinstance(value, int) and name not in _OF_PROCESSES}


def matched(chunk):
    return {name: value for name, value in chunk.items() if isinstance(value, str)}


class Request:
    """`listed` is as Resource_List shows it, and `chunks` has an entry for each single chunk."""

    def __init__(self, values, settings):
        self._of_vnodes = dict.fromkeys(("ncpus", *_OF_PROCESSES), 0) | dict.fromkeys(("arch", "host", "vnode"), "")
        for vnode in settings.vnodes:
            self._of_vnodes |= vnode.resources
        self.listed = {}
        for item in (item for value in values for item in value.split(",")):
            name, _, value = item.partition("=")
            if name in self._of_vnodes or name == "mem":
                raise PbsError(f'"-lresource=" cannot be used with "select" or "place", resource is: {name}', 15104)
            if name not in ("select", "place", *TIMES, *settings.server_resources):
                raise PbsError(f"Unknown resource: {name}", 15035)
            self.listed[name] = clock_time(seconds_in(value)) if name in TIMES else value
        if "place" in self.listed and "select" not in self.listed:
            raise PbsError('Cannot have "place" without "select"', 15106)
        self.job_wide = {name: int(_matched(r"\d+", self.listed[name])[0])
                         for name in settings.server_resources if name in self.listed}
        self.listed.setdefault("place", "free" if "select" in self.listed else "pack")
        self.place = self.listed["place"].split(":")
        arrangements, sharings = set(self.place) & _ARRANGEMENTS, set(self.place) & _SHARINGS
        if len(arrangements) > 1 or len(sharings) > 1 or len(arrangements | sharings) != len(self.place):
            raise illegal_value()
        select = self.listed.setdefault("select", "1:ncpus=1")
        self.chunks = [chunk for part in select.split("+") for chunk in self._chunks_in(part)]
        self.listed |= {"ncpus": sum(chunk["ncpus"] for chunk in self.chunks), "nodect": len(self.chunks)}

    def _chunks_in(self, part):
        terms = part.split(":")
        count = int(terms.pop(0)) if terms[0].isdigit() else 1
        chunk = {}
        for name, value in (_matched(r"([A-Za-z][\w-]*)=(.+)", term).groups() for term in terms):
            if name in chunk:
                raise PbsError("duplicated resource within a section of a select specification, resource is: " + name)
            if name != "mem" and name not in self._of_vnodes:
                raise PbsError(f"Unknown resource: {name}", 15035)
            counts = isinstance(self._of_vnodes.get(name), int)
            chunk[name] = _bytes_in(value) if name == "mem" else int(_matched(r"\d+", value)[0]) if counts else value
        if not count:
            raise illegal_value()
        return [{"ncpus": 1} | chunk] * count

    @property
    def is_exclusive(self):
        return bool({"excl", "exclhost"} & set(self.place))

    def seconds(self, name):
        return seconds_in(self.listed[name]) if name in self.listed else None
