"""Reads the directives of a job command file that has one step. Raises ValueError for a bad one."""
import re

from . import grouping
from .limits import LIMITS

_LONGEST_VALUE = 8191
_ANYTHING = ".*"
_YES_OR_NO = "yes|no"

# The form of each keyword's value. Those that take anything here may be checked when the step is made.
_KEYWORDS = {
    **dict.fromkeys((*LIMITS, *grouping.KEYWORDS), _ANYTHING),
    **dict.fromkeys(("account_no", "arguments", "comment", "environment", "error", "executable", "initialdir", "input",
                     "job_name", "node_resources", "output", "preferences", "requirements", "resources"), _ANYTHING),
    **dict.fromkeys(("class", "group", "ll_res_id", "notify_user", "shell", "energy_policy_tag"), r"\S+"),
    **dict.fromkeys(("bulkxfer", "restart", "restart_from_ckpt", "restart_on_same_nodes"), _YES_OR_NO),
    **dict.fromkeys(("network.mpi", "network.lapi", "network.mpi_lapi"), r"\w+(\s*,\s*[\w=]*)*"),
    "checkpoint": "yes|no|interval",
    "env_copy": "all|master",
    "hold": "user|system|usersys",
    "island_count": "[0-9]+(,[0-9]+)?",
    "job_type": "serial|parallel|mpich",
    "large_page": "y|m|n",
    "node_usage": "shared|not_shared",
    "notification": "always|error|start|never|complete",
    "smt": "yes|no|as_is",
    "step_name": r"(?![tf]$)[a-z_][a-z0-9_.]*",
    "task_affinity": r"(core|cpu)(\([0-9]+\))?",
    "user_priority": "100|[0-9]{1,2}",
}


def _statements(text):
    lines = iter(text.split("\n"))
    for line in lines:
        if match := re.match(r"[ \t]*#[ \t]*@(.*)", line):
            statement = match[1].strip(" \t")
            while statement.endswith("\\"):
                more = next(lines, "")
                if not re.match(r"#(?![ \t]*@)", more):
                    raise ValueError("a continued line must start with # and not with # @")
                statement = statement[:-1] + more[1:].strip(" \t")
            yield statement


def _written(text):
    keywords, queued = {}, False
    for statement in _statements(text):
        if queued:
            raise ValueError(f'"{statement}" follows queue, and a job may have only one step here')
        name, equals, value = (each.strip(" \t") for each in statement.partition("="))
        if statement.lower() == "queue":
            queued = True
        elif not equals or name.lower() not in _KEYWORDS:
            raise ValueError(f'"{name}" is not a valid job command file keyword, or lacks "="')
        else:
            keywords[name.lower()] = value
    if not queued:
        raise ValueError("there is no queue statement")
    return {name: value for name, value in keywords.items() if value}


def read(text, variables):
    """Gives the values by lower-case keyword. `$(name)` is another keyword's value, or else one of the variables."""
    if "\0" in text:
        raise ValueError("the file is not text")
    written = _written(text)

    def expand(name, within=()):
        if name in written and name not in within:
            return re.sub(r"\$\(([^)]*)(\)?)", lambda match: expand(match[2] and match[1].lower(), (*within, name)),
                          written[name])
        if name not in variables:
            raise ValueError(f"$({name}) is not defined")
        return variables[name]

    keywords = {name: expand(name) for name in written}
    for name, value in keywords.items():
        if len(value) > _LONGEST_VALUE:
            raise ValueError(f"the value of {name} is longer than {_LONGEST_VALUE} characters")
        if not re.fullmatch(_KEYWORDS[name], value, re.IGNORECASE | re.ASCII):
            raise ValueError(f'"{value}" is not a valid value for {name}')
    return keywords


def environment(text, submitters):
    """The variables that the environment keyword passes on."""
    chosen, dropped = {}, set()
    for item in filter(None, (each.strip() for each in text.split(";"))):
        if item == "COPY_ALL":
            chosen = submitters | chosen
        elif re.fullmatch(r"\$\w+", item):
            chosen |= {name: value for name, value in submitters.items() if name == item[1:]}
        elif re.fullmatch(r"!\w+", item):
            dropped.add(item[1:])
        elif match := re.fullmatch(r'(\w+)\s*=\s*(?:"([^"]*)"|([^"]*))', item):
            chosen[match[1]] = match[2] or match[3] or ""
        else:
            raise ValueError(f'"{item}" is not valid in environment')
    return {name: value for name, value in chosen.items() if name not in dropped}
