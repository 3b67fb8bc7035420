"""The man pages and the completion cover all that --help shows."""
import functools
import re
import shlex
import subprocess

import pytest

from harness.places import BUILD, ROOT

PAGES = {"gridgate": ROOT / "etc/man/gridgate.1", "gridgated": ROOT / "etc/man/gridgated.8"}


@functools.cache
def help_of(program, *command):
    return subprocess.check_output([BUILD / program, *command, "--help"], text=True)


def commands(*above):
    listed = help_of("gridgate", *above).partition("\nExample")[0]
    return re.findall(r"^  ([a-z]\S*)", listed, re.M)


def flags_of(*words):
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", help_of(*words), re.M))


def flags_in(roff):
    return set(re.findall(r"--[a-z][\w-]*", roff.replace("\\-", "-")))


def part_under(heading, program):
    found = re.search(rf"^{heading}\b.*?(?=^\.S[SH] )", PAGES[program].read_text(), re.M | re.S)
    assert found, f"{PAGES[program].name} has no {heading}"
    return found[0]


def offered(line):
    """What Tab offers at the end of this line."""
    program, *rest = line.split(" ")
    script = f"""source {shlex.quote(str(ROOT / "etc/completion/gridgate.bash"))}
                 COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                 _gridgate "$1" "${{@: -1}}" "${{@: -2:1}}" && echo "${{COMPREPLY[@]}}" """
    return set(subprocess.check_output(["bash", "-c", script, "bash", BUILD / program, *rest], text=True).split())


@pytest.mark.parametrize("program", PAGES)
def test_a_man_page_has_the_programs_own_flags(program):
    assert flags_in(part_under(r"\.SH OPTIONS", program)) == flags_of(program)


def test_the_man_page_has_each_command_with_its_flags():
    assert {"submit", "translate"} <= set(commands())
    for command in commands():
        described = flags_in(part_under(rf"\.SS {command}", "gridgate"))
        if command == "translate":  # whose part refers to submit's for the flags that describe a job
            described |= flags_of("gridgate", command) & flags_of("gridgate", "submit") - {"--help"}
        below = (flags_of("gridgate", command, each) for each in commands(command))
        assert described == flags_of("gridgate", command).union(*below) - {"--help"}, command


def test_completion_offers_every_command_and_flag():
    assert offered("gridgate ") == set(commands())
    assert offered("gridgated -") == flags_of("gridgated")
    for command in commands():
        assert offered(f"gridgate {command} --") == flags_of("gridgate") | flags_of("gridgate", command)


@pytest.mark.parametrize("line, expected", [
    ("gridgate res", "reserve reservations resume"),
    ("gridgate --user jobs su", "submit suspend"),
    ("gridgate --user ", ""),
    ("gridgate jobs --json --x", "--xml"),
    ("gridgate submit ", ""),
    ("gridgate admin ba", "ban bans backup"),
    ("gridgate admin ban --k", "--keep-jobs"),
    ("gridgate usage --format ", "apel apel-summaries"),
    ("gridgate submit -- ls --", ""),
    ("gridgate translate --backend l", "local loadleveler lsf"),
    ("gridgated --backend p", "pbs"),
])
def test_completion_follows_the_line(line, expected):
    assert offered(line) == set(expected.split())
