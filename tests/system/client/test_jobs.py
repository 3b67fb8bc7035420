"""The client's commands on jobs."""
import json
import re

import pytest
from lxml import etree

from harness.documents import exact, job, reservation, script
from harness.soap import about, activities, call, find, id_of, line_of

CONFIG = 'queues = ["short", "long"]\ndefault_queue = "short"\n'


def write(folder, name, document):
    (folder / name).write_text(document)
    return str(folder / name)


def stored(service, activity, path):
    return find(call(service, about("bes:GetActivityDocuments", activity)).result, path)


def test_submit_prints_one_id_a_line_in_order(service, folder):
    result = service.run("submit", write(folder, "a", job("/bin/echo", "a")), "-", write(folder, "c", job("echo", "c")),
                         input=job("/bin/echo", "b"))
    ids = result.stdout.splitlines()
    service.run("wait", *ids)
    assert [service.output(each) for each in ids] == ["a\n", "b\n", "c\n"]
    assert result.stderr == ""


def test_submit_wait_relays_both_streams_and_the_exit_code(service):
    result = service.run("submit", "--wait", "--", "sh", "-c", "echo out; echo err >&2; exit 42", check=False)
    assert (result.returncode, result.stdout, result.stderr) == (42, "out\n", "err\n")


def test_submit_wait_reports_a_signal_as_a_shell_does(service):
    assert service.run("submit", "--wait", "--", "sh", "-c", "kill -KILL $$", check=False).returncode == 137


def test_submit_wait_on_several_gives_all_output_and_the_first_failure(service, folder):
    files = [write(folder, str(code), script(f"echo {code}; exit {code}")) for code in (0, 5, 6)]
    result = service.run("submit", "--wait", *files, check=False)
    assert (result.returncode, result.stdout) == (5, "0\n5\n6\n")


def test_all_after_the_dashes_belongs_to_the_job(service):
    result = service.run("submit", "--wait", "--", "printf", "[%s]", "--help", "--", "", "--url", "a b")
    assert result.stdout == "[--help][--][][--url][a b]"


@pytest.mark.parametrize("source", [["--", "true"], ["-"]], ids=["command", "file"])
def test_flags_replace_what_the_document_says(service, source):
    document = job("true", identification="<JobName>old</JobName>", posix="<p:WallTimeLimit>9</p:WallTimeLimit>",
                   resources=exact("TotalCPUCount", 1), extensions="<x:Queue>short</x:Queue>")
    activity = service.run("submit", "--name", "new", "--queue", "long", "--cpus", "3", "--memory", "1GiB", "--time",
                           "1h30m", "--rerunnable", *source, input=document).stdout.strip()
    info = service.status(activity)
    assert (info["JobName"], info["QueueName"]) == ("new", "long")
    assert stored(service, activity, "//jsdl:TotalCPUCount/*/text()") == ["3"]
    assert stored(service, activity, "//jsdl:TotalPhysicalMemory/*/text()") == [str(2**30)]
    assert stored(service, activity, "//*[starts-with(local-name(), 'WallTime')]/text()") == ["PT5400S"]
    assert stored(service, activity, "//*[local-name() = 'Rerunnable']/text()") == ["true"]


def test_a_key_makes_submit_repeatable(service):
    first = service.submit(job("/bin/true"), "--key", "nightly")
    assert service.submit(job("/bin/true"), "--key", "nightly") == first != service.submit(job("/bin/true"))
    assert "different job" in service.refusal("submit", "--key", "nightly", "--", "false")


@pytest.mark.parametrize("arguments, message", [
    ([], "give JSDL files, or a command after --"),
    (["-", "--", "true"], "give JSDL files, or a command after --"),
    (["-", "absent.jsdl"], "absent.jsdl"),
    (["--key", "k", "-", "-"], "--key"),
    (["--memory", "512", "--", "true"], "with its unit"),
    (["--time", "10x", "--", "true"], "with its unit"),
    (["--cpus", "0", "--", "true"], "--cpus"),
    (["--queue", "absent", "--", "true"], "gridgate: Queue absent is unknown; the queues are: short, long"),
    (["--", "echo", "\x01"], "control character"),
], ids=str)
def test_a_slip_submits_nothing(service, nothing_is_made, arguments, message):
    assert message in service.refusal("submit", *arguments, input=job("/bin/true"))


@pytest.mark.parametrize("flags", [[], ["--name", "n", "--cpus", "1"]], ids=["as it is", "with flags"])
@pytest.mark.parametrize("part", [{"resources": "<Colour>red</Colour>"}, {"extensions": "<x:Queue>absent</x:Queue>"}],
                         ids=["reader", "site"])
def test_a_fault_from_the_service_names_the_file_and_line(service, folder, flags, part):
    document = '<?xml version="1.0"?>\n<!--\n a comment\n-->\n' + job("/bin/echo", "two\nlines", **part)
    file = write(folder, "job.jsdl", document)
    assert f"gridgate: {file}:{line_of(*part.values(), document)}: " in service.refusal("submit", *flags, file)


def test_malformed_input_is_named_with_its_line(service):
    assert "standard input:2: malformed XML" in service.refusal("submit", "-", input="<a>\n</b>")


def test_a_refused_file_does_not_stop_the_others(service, folder):
    before = activities(service)
    result = service.run("submit", write(folder, "bad", job("")), write(folder, "good", job("true")), check=False)
    assert result.returncode == 1 and f"{folder}/bad:" in result.stderr
    assert activities(service) - before == {result.stdout.strip()}


def test_status_shows_a_job_in_each_format(service, running):
    activity = id_of(running)
    assert re.search(r"^JobStatus: +Running$", service.run("status", activity).stdout, re.MULTILINE)
    listing = json.loads(service.run("status", "--json", activity).stdout)
    assert list(listing) == list(json.loads(service.run("jobs", "--json").stdout))
    document = etree.fromstring(service.run("status", "--xml", activity).stdout.encode())
    assert find(document, "*/info:ActivityID/text()") == [activity]


def test_status_keeps_the_order_asked_and_names_what_is_unknown(service):
    first, second = service.submit(job("true")), service.submit(job("true"))
    result = service.run("status", "--json", second, "absent", first, check=False)
    assert [each["ActivityID"] for each in json.loads(result.stdout)["JobInfo"]] == [second, first]
    assert result.returncode == 1 and '"absent"' in result.stderr


def test_wait_succeeds_only_if_all_jobs_did(service):
    good, bad = service.submit(job("true")), service.submit(job("false"))
    result = service.run("wait", good)
    assert result.stdout + result.stderr == ""
    result = service.run("wait", good, bad, check=False)
    assert result.returncode == 1 and f"{bad} Failed" in result.stderr and good not in result.stderr


def test_wait_gives_up_at_its_timeout(service, running):
    result = service.run("wait", "--timeout", "1", id_of(running), check=False)
    assert result.returncode == 124 and f"timed out; {id_of(running)} Running" in result.stderr


def test_output_prints_a_stream_or_a_file(service):
    activity = service.submit(script("echo out; echo err >&2; mkdir d; echo file >'d/a b?%'"))
    service.finish(activity)
    assert [service.output(activity, *what) for what in ([], ["--stderr"], ["d/a b?%"])] == ["out\n", "err\n", "file\n"]
    assert "no file absent" in service.refusal("output", activity, "absent")


def test_output_warns_that_a_job_has_not_ended(service, running):
    assert "has not ended" in service.run("output", id_of(running)).stderr


def test_each_control_command_moves_the_job(service, running):
    waiting = service.submit(job("true"), "--cpus", "16")
    service.reaches(waiting, "Queued")
    for command, activity, substate in [("hold", waiting, "Held"), ("release", waiting, "Queued"),
                                        ("suspend", id_of(running), "Suspended"),
                                        ("resume", id_of(running), "Running")]:
        assert service.run(command, activity).stdout == ""
        assert service.status(activity)["SubState"] == substate
    service.run("cancel", waiting)
    assert service.finish(waiting)["Outcome"] == "Cancelled"


@pytest.mark.parametrize("command", ["status", "wait", "output", "cancel", "hold", "release", "suspend", "resume"])
def test_an_unknown_activity_is_named(service, command):
    assert 'gridgate: there is no activity "absent"' in service.refusal(command, "absent")


def test_an_unknown_id_does_not_spare_the_others(service, running):
    assert "absent" in service.refusal("cancel", "absent", id_of(running))
    assert service.finish(id_of(running))["Outcome"] == "Cancelled"


def test_a_job_is_submitted_into_a_reservation(service):
    name = service.reserve(reservation(1, duration=600))
    info = service.finish(service.submit(job("true"), "--reservation", name))
    service.run("unreserve", name)
    assert (info["Outcome"], info["ReservationID"]) == ("Succeeded", name)
