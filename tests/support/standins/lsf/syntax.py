"""Command lines, sizes and complaints."""
import re

from ..machinery import flags

_UNITS = {"K": 1 / 1024, "M": 1, "G": 1024, "T": 1024**2}


class Failure(Exception):
    """Ends a command. Each argument is a line for standard error; LSF does not put the command's name before it."""


def complain(call, *lines):
    call.errors += lines
    call.status = 255


def options(call, known, takes_words=False):
    try:
        given, words = flags.parse(call.arguments, known)
        if words and not takes_words:
            raise ValueError(f'"{words[0]}" is not expected')
    except ValueError as error:
        raise Failure(f"{call.command}: {error}", f"Usage: {call.command} [-h] [-V] ...") from None
    return (given, words) if takes_words else given


def megabytes(text, unit):
    """`unit` is that of a bare number."""
    if not (match := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(?:([KMGT])B?)?", text)):
        raise ValueError(f"{text}: Bad size")
    return float(match[1]) * _UNITS[(match[2] or unit)[0]]


def show_size(size, settings):
    if size < 1024 and settings.unit_for_limits != "GB":
        return f"{size:.0f}M"
    return f"{round(size / 1024, 1 if size >= 1024 else 3):g}G"


def show_index(name, value, settings):
    if name in ("mem", "swp", "tmp"):
        return show_size(value, settings)
    if name == "ut":
        return f"{value * 100:.0f}%"
    return str(value) if name in ("io", "ls", "it") or isinstance(value, str) else f"{value:.1f}"


def columns(first, width, *cells):
    return f"{first:<{width}}" + "".join(f" {'-' if cell is None else cell:>6}" for cell in cells)
