"""Resource requirement strings, in the strict syntax. Raises ValueError for one that LSF refuses."""
import operator
import re

from .syntax import megabytes

_SIZES = ("mem", "swp", "tmp", "maxmem", "maxswp")
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, ">=": operator.ge, "<=": operator.le, ">": operator.gt,
                "<": operator.lt}


def _bad(near):
    return ValueError(f'Error near "{near}": Bad resource requirement syntax')


class Requirement:
    """Several strings are merged, as several -R are."""

    def __init__(self, strings, settings):
        self._settings = settings
        self._tests = []
        self._names_type = False
        self.usage = {}
        self.span = None  # ("hosts", 1) or ("ptile", n)
        for text in strings:
            seen = set()
            while text := text.strip():
                match = re.match(r"(select|rusage|span|order)\[([^][]+)\]", text)
                if not match or match[1] in seen:
                    raise _bad(text)
                seen.add(match[1])
                getattr(self, f"_read_{match[1]}")(match[2])
                text = text[match.end():]

    def accepts(self, host, any_type=False):
        local = any_type or self._names_type or host.type == self._settings.hosts[0].type
        return local and all(test(host) for test in self._tests)

    def _amount(self, name, text):
        if name in _SIZES:
            return megabytes(text, "MB" if name == "tmp" else self._settings.unit_for_limits or "MB")
        return float(text)

    def _read_order(self, text):
        pass

    def _read_span(self, text):
        if self.span or not (match := re.fullmatch(r"hosts=(1)|ptile=([1-9][0-9]*)", text)):
            raise _bad(text)
        self.span = ("hosts", 1) if match[1] else ("ptile", int(match[2]))

    def _read_rusage(self, text):
        for term in text.split(":"):
            name, _, amount = term.partition("=")
            if name != "mem" and name not in self._settings.shared:
                raise _bad(term)
            self.usage[name] = self._amount(name, amount)

    def _read_select(self, text):
        tokens = re.findall(r"&&|\|\||[=!<>]=|[\w.]+|\S", text)
        self._tests.append(self._either(tokens))
        if tokens:
            raise _bad(tokens[0])

    def _joined(self, tokens, sign, read, combine):
        parts = [read(tokens)]
        while tokens[:1] == [sign]:
            del tokens[0]
            parts.append(read(tokens))
        return lambda host: combine(part(host) for part in parts)

    def _either(self, tokens):
        return self._joined(tokens, "||", lambda rest: self._joined(rest, "&&", self._term, all), any)

    def _term(self, tokens):
        name = tokens.pop(0) if tokens else ""
        if name == "(":
            inner = self._either(tokens)
            if not tokens or tokens.pop(0) != ")":
                raise _bad(name)
            return inner
        if any(name in host.resources for host in self._settings.hosts):
            return lambda host: name in host.resources
        if len(tokens) < 2 or tokens[0] not in _COMPARISONS:
            raise _bad(name)
        compare, value = _COMPARISONS[tokens.pop(0)], tokens.pop(0)
        if name == "type":
            self._names_type = True
            if value != "any" and all(host.type != value for host in self._settings.hosts):
                raise _bad(value)
            return lambda host: value == "any" or compare(host.type, value)
        if name not in _SIZES:
            raise _bad(name)
        amount = self._amount(name, value)
        return lambda host: compare(getattr(host, name, None) or host.indices.get(name, 0), amount)
