"""Command lines whose flags stand alone and may be followed by a list of words."""
from itertools import takewhile

# What a flag takes. A list runs up to the next flag, and format codes as long as the words start with %.
NOTHING, WORD, LIST, CODES = "nothing", "word", "list", "codes"


def _is_value(word):
    return word == "-" or not word.startswith("-")


def parse(arguments, known):
    """Gives the flags with their values, and the other words. Raises ValueError."""
    flags, words, rest = {}, [], list(arguments)
    while rest:
        word = rest.pop(0)
        if _is_value(word):
            words.append(word)
        elif word not in known:
            raise ValueError(f'"{word}" is not a valid option')
        elif word in flags:
            raise ValueError(f'the option "{word}" is given twice')
        elif known[word] == NOTHING:
            flags[word] = True
        else:
            belongs = (lambda each: each.startswith("%")) if known[word] == CODES else _is_value
            values = list(takewhile(belongs, rest[:1] if known[word] == WORD else rest))
            if not values or not all(values):
                raise ValueError(f'the option "{word}" needs a value')
            del rest[:len(values)]
            flags[word] = values[0] if known[word] == WORD else values
    return flags, words
