"""The life of a sweep and its members, on the local backend."""
import pytest

from harness.documents import job, script
from harness.places import ROOT
from harness.records import members, record
from harness.soap import about, activities, call, create, create_activity, find, get, id_of, one
from harness.sweeps import argument, assignment, member_ids, numbered, numbers_in, of_members, sweep, swept, values
from harness.waiting import eventually

EXAMPLE = (ROOT / "etc/examples/sweep.jsdl").read_text()
TRUE = job("true")


def test_the_example_prints_each_members_output_in_order(service):
    assert service.run("submit", "--wait", "-", input=EXAMPLE).stdout == "".join(
        f"{colour} size={size}\n" for colour in ("red", "blue") for size in (10, 20, 30))


def test_waiting_gives_every_output_and_fails_if_a_member_did(service):
    result = service.run("submit", "--wait", "-", check=False,
                         input=numbered(script("echo out $N; echo err $N >&2; [ $N != 2 ]"), 3))
    assert result.returncode == 1 and result.stdout == "out 1\nout 2\nout 3\n"
    assert [line for line in result.stderr.splitlines() if line.startswith("err")] == ["err 1", "err 2", "err 3"]


def test_the_filter_lists_one_sweeps_members_in_order(service):
    first, second = service.submit(numbered(TRUE, 11)), service.submit(numbered(script("[ $N = 1 ]"), 2))
    service.finish(second)
    assert of_members(service, first, "ActivityID") == member_ids(first, 11)
    assert [each["ActivityID"] for each in get(service, f"/v1/jobs?sweep={second}&state=Failed").json["JobInfo"]] == [
        f"{second}_2"]
    reply = call(service, f"<info:GetJobInfo><info:Sweep>{second}</info:Sweep></info:GetJobInfo>")
    assert find(reply.result, "*/info:ActivityID/text()") == member_ids(second, 2)
    assert service.finish(first)["Outcome"] == "Succeeded"


def test_a_member_has_its_own_document_and_the_sweep_keeps_the_original(service):
    address = create(service, swept(job("echo", "WORD"), sweep(assignment(values("a", "b<&"), argument(1)))))
    documents = call(service, about("bes:GetActivityDocuments", address, f"{address}_1", f"{address}_2")).result
    assert [one(each, ".//posix:Argument").text for each in documents] == ["WORD", "a", "b<&"]
    assert [len(find(each, ".//*[local-name() = 'Sweep']")) for each in documents] == [1, 0, 0]


@pytest.mark.parametrize("suffix", ["_0", "_3", "_01", "_", "_1_1"])
def test_a_number_that_no_member_has_is_unknown(service, suffix):
    address = create(service, numbered(TRUE, 2), key="two")
    one(call(service, about("bes:GetActivityStatuses", address + suffix)).result,
        ".//bes:UnknownActivityIdentifierFault")


def test_the_status_is_the_busiest_members_and_counts_the_states(service, gate):
    activity = service.submit(numbered(gate.job(before='[ "$N" != 1 ] || exit 3'), 3))
    eventually(lambda: of_members(service, activity, "SubState") == ["Ended", "Running", "Running"])
    status = service.status(activity)
    assert members(status, "ActivityState", "SubState", "Outcome") == ("Running", "Running", None)
    assert "2 running" in status["Reason"].lower() and "1 failed" in status["Reason"].lower()
    assert service.run("wait", "--timeout", "1", activity, check=False).returncode == 124
    service.run("cancel", activity)
    assert service.finish(activity)["Outcome"] == "Failed"
    assert of_members(service, activity, "Outcome") == ["Failed", "Cancelled", "Cancelled"]
    assert "already ended" in service.refusal("cancel", activity)


def test_suspend_and_resume_reach_every_member_that_has_started(service, gate):
    activity = service.submit(numbered(gate.job(before='[ "$N" != 1 ] || exit 0'), 3))
    eventually(lambda: gate.arrivals == 2 and of_members(service, activity, "SubState") == ["Ended", *["Running"] * 2])
    service.run("suspend", activity)
    eventually(gate.is_frozen)
    service.reaches(activity, "Suspended")
    service.run("resume", activity)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_a_repeat_with_the_same_key_gets_the_same_sweep(service, folder):
    document = script(f"echo $N >>{folder}/runs")
    address = create(service, numbered(document, 2), "repeated")
    assert create(service, numbered(document, 2), "repeated") == address
    other = call(service, create_activity(numbered(document, 3), "repeated"))
    assert "idempotency key" in other.fault("bes:InvalidRequestMessageFault")
    service.finish(id_of(address))
    assert numbers_in(folder / "runs") == [1, 2]


def test_flags_apply_to_every_member(service):
    activity = service.submit(numbered(script("echo $GRIDGATE_CPUS"), 2), "--name", "renamed", "--cpus", "2")
    service.finish(activity)
    assert of_members(service, activity, "JobName") == ["renamed"] * 2
    assert [service.output(each) for each in member_ids(activity, 2)] == ["2\n"] * 2


def test_fetch_puts_each_members_files_in_a_folder_of_its_number(service, folder):
    activity = service.submit(numbered(script("mkdir deep; echo made $N >deep/file; echo said $N"), 2))
    service.finish(activity)
    assert get(service, f"/v1/jobs/{activity}_2/files/deep/file").content == b"made 2\n"
    service.run("fetch", activity, folder / "all")
    assert {str(path.relative_to(folder / "all")): path.read_text() for path in folder.glob("all/*/**/*")
            if path.is_file() and path.name != "stderr"} == {
        "1/deep/file": "made 1\n", "1/stdout": "said 1\n", "2/deep/file": "made 2\n", "2/stdout": "said 2\n"}


def test_one_upload_gives_each_member_a_copy_of_its_own(service, folder):
    (folder / "add.sh").write_text('#!/bin/sh\necho "$N" >>data\n')
    (folder / "data").write_text("shared\n")
    activity = service.submit(numbered(job("add.sh"), 3), "--input", folder / "add.sh", "--input", folder / "data")
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert [service.output(each, "data") for each in member_ids(activity, 3)] == [f"shared\n{n}\n" for n in (1, 2, 3)]


def test_each_member_stages_to_its_own_target(service, folder):
    staging = f"<DataStaging><FileName>stdout</FileName><Target><URI>file://{folder}/X</URI></Target></DataStaging>"
    last = f"substring(//j:URI, {len(f'file://{folder}/X')}, 1)"
    activity = service.submit(swept(job("echo", "X", extensions=staging),
                                    sweep(assignment(values("one", "two"), argument(1), last))))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"one": "one\n", "two": "two\n"}


def test_the_queue_and_the_limit_count_the_members_but_not_the_sweep(start_service, gate):
    service = start_service("limits.max_unfinished = 4\nlocal.cpus = 1\n")
    activity = service.submit(numbered(gate.job(), 3))
    eventually(lambda: of_members(service, activity, "SubState") == ["Running", "Queued", "Queued"])
    eventually(lambda: members(record(service, "queues", "batch"), "RunningJobs", "PendingJobs") == (1, 2))
    before = activities(service)
    refused = call(service, create_activity(numbered(TRUE, 2)))
    assert "limits.max_unfinished" in refused.fault("bes:NotAcceptingNewActivitiesFault")
    assert activities(service) == before
    last = service.submit(numbered(TRUE, 1))
    gate.open()
    assert service.finish(last)["Outcome"] == "Succeeded"


def test_a_sweep_carries_on_after_a_crash(start_service, gate, folder):
    service = start_service("local.cpus = 2\n")
    document = numbered(gate.job(before=f'echo $N >>{folder}/runs; [ "$N" != 1 ] || exit 3'), 5)
    activity = service.submit(document, "--key", "kept")
    states = ["Ended", "Running", "Running", "Queued", "Queued"]
    eventually(lambda: of_members(service, activity, "SubState") == states)
    service.crash()
    service.start()
    assert service.submit(document, "--key", "kept") == activity
    assert of_members(service, activity, "SubState") == states
    gate.open()
    ended = service.finish(activity)
    assert ended["Outcome"] == "Failed" and of_members(service, activity, "ExitCode") == [3, 0, 0, 0, 0]
    assert numbers_in(folder / "runs") == [1, 2, 3, 4, 5]
    service.stop()
    service.start()
    assert service.status(activity) == ended


def test_members_are_kept_until_the_retention_of_the_last_is_over(start_service, gate):
    service = start_service('retention = "1s"\npoll_interval = "1s"\nlocal.cpus = 2\n')
    activity = service.submit(numbered(gate.job(before='echo $N; [ "$N" != 1 ] || exit 0'), 2))
    service.finish(f"{activity}_1")
    later = service.submit(TRUE)
    eventually(lambda: later not in activities(service))
    assert service.output(f"{activity}_1") == "1\n"
    gate.open()
    eventually(lambda: not activities(service) and not list((service.state / "jobs").rglob(f"{activity}*")))
    assert activity in service.refusal("status", activity)
