"""The boolean expression that selects machines."""
import operator
import re

_TOKEN = re.compile(r'"[^"]*"|[0-9]+(?:\.[0-9]+)?|\w+|&&|\|\||[=!<>]=|\S', re.ASCII)
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
                ">=": operator.ge}
_NUMBERS = {"memory": "memory", "totalmemory": "memory", "disk": "disk"}
_STRINGS = {
    "arch": lambda machine, value: machine.arch == value,
    "opsys": lambda machine, value: machine.os == value,
    "machine": lambda machine, value: machine.is_called(value),
    "feature": lambda machine, value: value in machine.features,
}


class Requirements:
    """Raises ValueError for a malformed expression. `names` are the variables that it uses, in lower case."""

    def __init__(self, text):
        self.names = set()
        self._tokens = _TOKEN.findall(text)
        self.accepts = self._either() if self._tokens else lambda machine: True
        if self._tokens:
            raise ValueError(f"{self._tokens[0]} is not expected")

    def _skip(self, token):
        return self._tokens[:1] == [token] and self._tokens.pop(0)

    def _take(self, pattern, what):
        if not self._tokens or not re.fullmatch(pattern, self._tokens[0]):
            raise ValueError(f"{what} is expected at {self._tokens[0] if self._tokens else 'the end'}")
        return self._tokens.pop(0)

    def _joined(self, part, joiner, combine):
        parts = [part()]
        while self._skip(joiner):
            parts.append(part())
        return lambda machine: combine(each(machine) for each in parts)

    def _either(self):
        return self._joined(lambda: self._joined(self._term, "&&", all), "||", any)

    def _term(self):
        if self._skip("!"):
            negated = self._term()
            return lambda machine: not negated(machine)
        if self._skip("("):
            inner = self._either()
            self._take(r"\)", "a closing bracket")
            return inner
        name = self._take("(?i)" + "|".join([*_NUMBERS, *_STRINGS]), "a machine's property").lower()
        self.names.add(name)
        if name in _NUMBERS:
            compare = _COMPARISONS[self._take("|".join(_COMPARISONS), "a comparison")]
            number = int(self._take("[0-9]+", "a whole number"))
            return lambda machine: compare(getattr(machine, _NUMBERS[name]), number)
        wanted = self._take("==|!=", "== or !=") == "=="
        listed = name == "machine" and self._skip("{")
        values = [self._string()]
        while listed and not self._skip("}"):
            values.append(self._string())
        return lambda machine: any(_STRINGS[name](machine, each) for each in values) == wanted

    def _string(self):
        return self._take('"[^"]*"', "a string in double quotes")[1:-1]
