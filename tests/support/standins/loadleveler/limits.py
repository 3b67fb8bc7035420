"""The values of the limit and resource keywords. Each function raises ValueError for a bad one."""
import math
import re
import resource
from fractions import Fraction

from .syntax import positive

_UNITS = {prefix + unit: 1024**power * size
          for power, prefix in enumerate(("", *"kmgtpe")) for unit, size in (("b", 1), ("w", 4))}
MEMORIES = ("ConsumableMemory", "ConsumableVirtualMemory")


def _seconds(text):
    if not (match := re.fullmatch(r"(?:(?:([0-9]+):)?([0-9]+):)?([0-9]+(?:\.[0-9]+)?)", text)):
        raise ValueError(f'"{text}" is not [[hours:]minutes:]seconds')
    hours, minutes, seconds = (Fraction(each or 0) for each in match.groups())
    return round(hours * 3600 + minutes * 60 + seconds)


def _bytes(text, default_unit="b"):
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) *([a-z]*)", text.lower())
    if not match or (match[2] or default_unit) not in _UNITS:
        raise ValueError(f'"{text}" is not a size')
    return math.ceil(Fraction(match[1]) * _UNITS[match[2] or default_unit])


# How each is read, and what the kernel calls it, unless LoadLeveler enforces it itself.
LIMITS = {
    "wall_clock_limit": (_seconds, None),
    "job_cpu_limit": (_seconds, None),
    "cpu_limit": (_seconds, resource.RLIMIT_CPU),
    "data_limit": (_bytes, resource.RLIMIT_DATA),
    "core_limit": (_bytes, resource.RLIMIT_CORE),
    "file_limit": (_bytes, resource.RLIMIT_FSIZE),
    "stack_limit": (_bytes, resource.RLIMIT_STACK),
    "rss_limit": (_bytes, resource.RLIMIT_RSS),
    "as_limit": (_bytes, resource.RLIMIT_AS),
    "memlock_limit": (_bytes, resource.RLIMIT_MEMLOCK),
    "nofile_limit": (positive, resource.RLIMIT_NOFILE),
    "nproc_limit": (positive, resource.RLIMIT_NPROC),
    "locks_limit": (positive, None),
}


def limit(keyword, text):
    """Gives (hard, soft), where None is no limit."""
    parts = [each.strip() for each in text.split(",")]
    if len(parts) > 2 or not parts[-1]:
        raise ValueError("a limit is hard[,soft]")
    values = [None if each.lower() in ("", "unlimited", "rlim_infinity", "copy") else LIMITS[keyword][0](each)
              for each in parts]
    hard, soft = values[0], values[-1]
    if any(each >= 2**63 for each in values if each):
        raise ValueError("the limit is too large")
    if hard is not None and (soft is None or soft > hard):
        raise ValueError("the soft limit is above the hard one")
    if keyword == "wall_clock_limit" and 0 in values:
        raise ValueError("the limit must be above 0")
    return hard, soft


def resources(text):
    """Gives the amounts by name, with memory in megabytes."""
    item = r"\s*(\w+)\s*\(\s*([^()]*?)\s*\)"
    if not re.fullmatch(f"(?:{item})*", text):
        raise ValueError("resources are name(count) name(count) ...")
    amounts = {}
    for name, count in re.findall(item, text):
        if name in amounts:
            raise ValueError(f"{name} is given twice")
        amounts[name] = -(-_bytes(count, "mb") // 2**20) if name in MEMORIES else positive(count)
        if not amounts[name]:
            raise ValueError(f"{name} must be above 0")
    return amounts
