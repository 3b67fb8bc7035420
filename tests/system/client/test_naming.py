"""The ways of saying which jobs a command is for, and the list of jobs."""
import subprocess

from harness.documents import job, reservation, script
from harness.records import tomorrow
from harness.terminal import on_terminal
from harness.waiting import PATIENCE


def held(service, *flags):
    return service.submit(job("/bin/true"), "--hold", *flags)


def outcomes(service, ids):
    return [service.status(each).get("Outcome") for each in ids]


def test_every_command_takes_the_schedulers_id_or_a_prefix(service, gate):
    activity = gate.enter(service, before="echo so far")
    for name in (service.status(activity)["JobID"], activity[:6]):
        assert service.run("output", name).stdout == "so far\n"
        assert service.run("ls", name).stdout == "stderr\nstdout\n"
        assert activity in service.run("status", name).stdout and activity in service.run("why", name).stdout
        service.run("suspend", name)
        service.run("resume", name)
    assert "no activity" in service.refusal("cancel", activity[:5] + "x")
    later = service.submit(job("/bin/true"), "--after-any", activity[:8])
    service.run("cancel", activity[:6])
    service.run("wait", later[:6])


def test_text_that_fits_two_jobs_is_refused(start_service):
    service = start_service()
    while not (activity := held(service))[:6].isdigit() or activity.startswith("0"):
        service.crash()  # each start draws the first characters of ids afresh
        service.start()
    service.stop()
    (service.state / "local/last-id").write_text(str(int(activity[:6]) - 1))
    other = service.start().finish(service.submit(job("/bin/true")))
    assert other["JobID"] == activity[:6]
    said = service.refusal("cancel", activity[:6])
    assert activity in said and other["ActivityID"] in said and service.status(activity)["SubState"] == "Held"


def test_a_reservation_goes_by_its_label_unless_two_have_it(start_service):
    service = start_service("local.cpus = 4")
    first, _, _ = (service.reserve(reservation(1, tomorrow(), duration=600, name=name)) for name in "abb")
    assert service.status(service.submit(job("/bin/true"), "--reservation", "a"))["ReservationID"] == first
    assert "fits 2 reservations" in service.refusal("unreserve", "b")
    service.run("unreserve", "--force", "a")
    assert [each["Label"] for each in service.list("reservations")] == ["b", "b"]


def test_jobs_are_cancelled_by_name_label_state_or_all(start_service, gate):
    service = start_service()
    ids = [held(service, "--name", "scan", "--array", "1-3"), held(service, "--label", "run=7"), held(service),
           gate.enter(service)]
    assert "none of your unfinished jobs" in service.refusal("cancel", "--name", ids[2])
    assert "either ids" in service.refusal("cancel", "--all", ids[2])
    for done, flags in enumerate((["--name", "scan"], ["--label", "run=7"], ["--state", "Held"], ["--all"]), 1):
        service.run("cancel", *flags)
        service.finish(ids[done - 1])
        assert outcomes(service, ids) == ["Cancelled"] * done + [None] * (4 - done)


def test_a_terminal_gets_one_line_for_a_sweep_in_its_width(start_service):
    service = start_service()
    array = held(service, "--array", "1-30", "--name", "a-name-that-goes-on-" * 5)
    for columns in (60, 80, 200):
        heading, row = on_terminal(service, columns, "jobs")
        assert row.startswith(array) and max(len(heading), len(row)) <= columns
    assert "30 Held" in on_terminal(service, 80, "jobs")[1]
    assert len(service.run("jobs").stdout.splitlines()) == 32
    assert service.run("jobs", "--ids", "--since", "1h", "--sweep", array[:6]).stdout.split()[0] == f"{array}_1"
    assert service.run("jobs", "--ids", "--until", "1h").stdout == ""


def test_one_jobs_output_is_printed_as_it_comes(service, gate):
    with subprocess.Popen([service.programs / "gridgate", "submit", "--wait", "-"], env=service.environment,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        client.stdin.write(gate.job(before="echo one; echo oh >&2", then="echo two; exit 3"))
        client.stdin.close()
        assert (client.stdout.readline(), client.stderr.readline()) == ("one\n", "oh\n")
        gate.open()
        assert (client.stdout.read(), client.wait(PATIENCE)) == ("two\n", 3)


def test_a_part_of_a_jobs_files_is_listed_and_fetched(service, folder):
    activity = service.submit(script("mkdir -p out/deep other; touch out/a.dat out/b.log out/deep/c.dat other/d"))
    service.finish(activity)
    assert service.run("ls", activity, "out").stdout == "a.dat\nb.log\ndeep/\n"
    service.run("fetch", activity, folder, "out/*.dat", "other")
    fetched = sorted(str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file())
    assert fetched == ["other/d", "out/a.dat"]
    assert "no file absent" in service.refusal("fetch", activity, folder, "absent")


def test_an_address_without_a_scheme_is_told_to_have_one(service):
    assert "https://localhost:1" in service.refusal("--url", "localhost:1", "jobs")
