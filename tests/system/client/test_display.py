"""Help, tables and progress."""
import os
import pty
import re
import select
import subprocess
import unicodedata

import pytest

from harness.documents import job, reservation
from harness.soap import id_of
from harness.waiting import PATIENCE, eventually

COMMANDS = ("submit status wait output fetch cancel hold release suspend resume reserve unreserve hosts jobs queues "
            "reservations validate translate").split()


def cells(line):
    return re.split(r" {2,}", line)


def starts(line):
    """The terminal's column at which each cell starts."""
    def width(text):
        return sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in text)
    return [width(line[:gap.end()]) for gap in re.finditer(r" {2,}", line)]


def only_row(table):
    heading, row = table.splitlines()
    return dict(zip(cells(heading), cells(row), strict=True))


def test_help_lists_every_command_and_each_has_its_own(run):
    assert set(re.findall(r"^  ([a-z]+) {2,}\S", run("gridgate", "--help").stdout, re.MULTILINE)) >= set(COMMANDS)
    for command in COMMANDS:
        result = run("gridgate", command, "--help")
        assert result.returncode == 0 and f"Usage: gridgate {command} " in result.stdout


@pytest.mark.parametrize("program", ["gridgate", "gridgated"])
def test_the_version_is_shown(run, program):
    assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", run(program, "--version").stdout)


@pytest.mark.parametrize("arguments", [["gridgate"], ["gridgate", "frobnicate"], ["gridgate", "cancel"],
                                       ["gridgate", "jobs", "--json", "--xml"], ["gridgated", "--frobnicate"]], ids=str)
def test_wrong_usage_exits_2_and_points_to_help(run, arguments):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (2, "") and "--help" in result.stderr


def test_columns_line_up_whatever_the_names(service):
    names = ["a", "a-much-longer-name", "zażółć", "計算ジョブ", "two\nlines"]
    ids = [service.submit(job("/bin/true"), "--name", name) for name in names]
    service.run("wait", *ids)
    heading, *rows = service.run("jobs", *(f"--name={each}" for each in ids)).stdout.splitlines()
    assert sorted(cells(row)[0] for row in rows) == sorted(ids)
    assert [starts(row) for row in rows] == [starts(heading)] * len(names)


def test_an_empty_list_has_only_its_heading(service):
    [heading] = service.run("jobs", "--name", "absent").stdout.splitlines()
    assert cells(heading)[0] == "ACTIVITY"


def test_sizes_are_readable(service):
    row = only_row(service.run("hosts").stdout)
    assert row["CPUS"] == "16" and re.fullmatch(r"[\d.]+ [KMGT]iB", row["MEMORY"])


def test_times_are_in_the_users_zone(run, service):
    name = service.reserve(reservation(2, "2131-03-04T10:00:00Z", duration=5400))
    table = run("gridgate", "reservations", "--name", name,
                environment={"TZ": "EET-2", "XDG_STATE_HOME": str(service.folder)}).stdout
    assert (only_row(table)["START"], only_row(table)["END"]) == ("2131-03-04 12:00:00", "2131-03-04 13:30:00")


def test_output_that_cannot_be_written_is_an_error(service):
    with open("/dev/full", "w") as full:
        result = subprocess.run([service.programs / "gridgate", "hosts"], env=service.environment, stdout=full,
                                stderr=subprocess.PIPE, text=True, timeout=PATIENCE)
    assert result.returncode == 1 and "No space left" in result.stderr


def test_waiting_shows_progress_on_a_terminal(service, running):
    screen, terminal = pty.openpty()
    shown = bytearray()

    def has_shown(text):
        while select.select([screen], [], [], 0)[0]:
            shown.extend(os.read(screen, 4096))
        return text.encode() in shown

    with subprocess.Popen([service.programs / "gridgate", "wait", id_of(running)], env=service.environment,
                          stdout=subprocess.PIPE, stderr=terminal) as client:
        try:
            eventually(lambda: has_shown(f"] {id_of(running)} Running"))
            service.run("cancel", id_of(running))
            eventually(lambda: has_shown(f"\r\033[Kgridgate: {id_of(running)} Cancelled"))
            assert client.communicate(timeout=PATIENCE)[0] == b""
        finally:
            client.kill()
            os.close(screen)
            os.close(terminal)


def test_waiting_is_silent_on_a_pipe(service):
    result = service.run("submit", "--wait", "--", "sleep", "1.5")
    assert result.stdout + result.stderr == ""
