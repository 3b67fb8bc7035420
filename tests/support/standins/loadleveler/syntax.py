"""What the commands' arguments and listings have in common."""
import re

from ..machinery import flags, localtime
from ..machinery.call import Refusal


def misuse(reason):
    return Refusal(f"2512-901 Incorrect usage: {reason}.")


def options(call, known, exclusive=(), takes_words=True):
    try:
        given, words = flags.parse(call.arguments, known)
    except ValueError as error:
        raise misuse(error) from None
    if len(given.keys() & set(exclusive)) > 1:
        raise misuse(f"the options {', '.join(exclusive)} exclude one another")
    if words and not takes_words:
        raise misuse(f'"{words[0]}" is not expected')
    return given, words


def check_codes(codes, known):
    for code in codes:
        if code not in known:
            raise misuse(f'"{code}" is not a valid category')
        if codes.count(code) > 1:
            raise misuse(f'the category "{code}" is given twice')


def positive(text):
    """Raises ValueError unless the text is a whole number above 0."""
    if not re.fullmatch(r"[0-9]{1,10}", text) or not 0 < int(text) < 2**31:
        raise ValueError(f'"{text}" is not a whole number above 0')
    return int(text)


def labelled(rows, width):
    return [f"{label:>{width}}: {value}" for label, value in rows]


def long_date(moment):
    return localtime.show(moment, "%a %b %e %H:%M:%S %Y")


def duration(seconds):
    days = f"{seconds // 86400}+" if seconds >= 86400 else ""
    return f"{days}{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def size(megabytes):
    return f"{megabytes / 1024:.3f} gb" if megabytes >= 1024 else f"{megabytes:.3f} mb"
