"""Dependencies, inputs from earlier jobs, and reruns."""
import pytest

from harness.rest import awaiting, ok, refusal, send, shell, submit, submit_all
from harness.sweeps import of_members
from harness.waiting import eventually


def taking(commands, url, name="in", **members):
    return shell(commands, Inputs=[{"Name": name, "Url": url}], **members)


def test_a_pipeline_is_submitted_at_once_and_outlasts_a_crash(start_service):
    service = start_service()
    jobs = [shell("mkdir out; echo 1 >out/a.dat; echo 2 >out/b.dat; echo 3 >out/c.log", Hold=True),
            taking("cat in/* >sum", "job:#0/out/*.dat"), taking("cat in", "job:#1/sum")]
    ids = submit_all(service, jobs, headers={"Idempotency-Key": "three"})
    assert submit_all(service, jobs, headers={"Idempotency-Key": "three"}) == ids
    service.crash()
    service.start()
    waiting = service.status(ids[2])
    assert (waiting["SubState"], waiting["After"]) == ("Accepted", [ids[1]]) and ids[1] in waiting["Reason"]
    assert ok(service, "GET", f"jobs/{ids[2]}/why")["Diagnosis"] == "WaitingForDependency"
    ok(service, "POST", f"jobs/{ids[0]}/release")
    assert service.finish(ids[2])["Outcome"] == "Succeeded" and service.output(ids[2]) == "1\n2\n"


def test_a_job_whose_dependency_fails_is_not_run_and_names_it(service):
    failing, needy, tolerant, lacking = submit_all(service, [
        shell("echo x >log; exit 1", Name="first"), shell("true", After=["#0"]),
        taking("cat in", "job:#0/log", AfterAny=["#0"]), taking("true", "job:#2/absent")])
    assert service.finish(needy)["Outcome"] == "NotRun"
    assert f"{failing} (first), which ended as Failed" in ok(service, "GET", f"jobs/{needy}/why")["Evidence"][0]
    assert service.finish(tolerant)["Outcome"] == "Succeeded" and service.output(tolerant) == "x\n"
    assert service.finish(lacking)["Outcome"] == "StagingFailed" and "absent" in service.status(lacking)["Reason"]


@pytest.mark.parametrize("members, pointer", [
    ({"After": ["0123456789abcdef"]}, "/After/0"), ({"AfterAny": ["#0"]}, "/AfterAny/0"),
    ({"MaxRunning": 2}, "/MaxRunning"),
    ({"Inputs": [{"Name": "a", "Url": "job:0123456789abcdef/../a"}]}, "/Inputs/0/Url"), ({"Array": "3-1"}, "/Array")])
def test_what_names_no_earlier_job_or_no_members_is_refused(service, members, pointer):
    assert refusal(service, "POST", "jobs", shell("true", **members)) == (400, "Invalid", pointer)


def test_a_deleted_job_stays_until_a_later_one_has_taken_its_files(service):
    giver, brake, taker = submit_all(service, [
        shell("echo kept >a"), awaiting(), taking("cat in", "job:#0/a", AfterAny=["#1"])])
    service.finish(giver)
    assert ok(service, "DELETE", f"jobs/{giver}")["Deleting"]
    ok(service, "POST", f"jobs/{brake}/cancel")
    assert service.finish(taker)["Outcome"] == "Succeeded" and service.output(taker) == "kept\n"
    eventually(lambda: send(service, "GET", f"jobs/{giver}").status == 404)


def test_an_arrays_members_never_run_more_at_once_than_its_cap(service, folder):
    alone = f"mkdir {folder}/busy && sleep 0.05 && rmdir {folder}/busy"
    array = submit(service, shell(alone, Array="0-5", MaxRunning=1))
    assert service.finish(array)["Outcome"] == "Succeeded"


@pytest.mark.parametrize("members", [{}, {"Array": "1-2"}], ids=["job", "array"])
def test_a_rerun_has_the_uploads_and_leaves_the_old_job_as_it_was(service, members):
    old = submit(service, shell("cat in; exit 1", Inputs=[{"Name": "in"}], **members))
    assert refusal(service, "POST", f"jobs/{old}/rerun") == (409, "WrongState")
    assert send(service, "PUT", f"jobs/{old}/files/in", "sent once").status == 201
    before = service.finish(old)
    key = {"Idempotency-Key": old}
    new = ok(service, "POST", f"jobs/{old}/rerun", status=201, headers=key)
    assert ok(service, "POST", f"jobs/{old}/rerun", status=201, headers=key)["ActivityID"] == new["ActivityID"]
    service.finish(new["ActivityID"])
    last = ok(service, "POST", f"jobs/{new['ActivityID']}/rerun?failed", status=201)["ActivityID"]
    assert (new["RerunOf"], service.finish(last)["RerunOf"]) == (old, new["ActivityID"])
    assert service.output(last + ("_2" if members else "")) == "sent once" and service.status(old) == before


def test_a_member_is_rerun_alone_and_what_has_succeeded_has_no_failed_part(service):
    array = submit(service, shell("true", Array="4-6"))
    service.finish(array)
    assert refusal(service, "POST", f"jobs/{array}/rerun", {"Failed": True}) == (409, "WrongState")
    again = ok(service, "POST", f"jobs/{array}_5/rerun", status=201)["ActivityID"]
    assert of_members(service, again, "RerunOf") == [f"{array}_5"]


def rerun(service, activity):
    return service.finish(ok(service, "POST", f"jobs/{activity}/rerun", status=201)["ActivityID"])


def test_a_later_step_is_rerun_on_the_latest_run_of_each_member(service):
    mended = service.folder / "mended"
    array, step = submit_all(service, [
        shell(f"[ $GRIDGATE_MEMBER -lt 2 ] || [ -e {mended} ] && echo $GRIDGATE_MEMBER >sum", Array="0-3"),
        taking("cat */sum", "job:#0/sum", "sum")])
    assert service.finish(step)["Outcome"] == "NotRun"
    mended.touch()
    rerun(service, f"{array}_2")
    assert f"{array}_3" in rerun(service, step)["Reason"]
    rerun(service, f"{array}_3")
    rerun(service, f"{array}_0")
    assert service.output(rerun(service, step)["ActivityID"]) == "0\n1\n2\n3\n"


def test_a_job_takes_its_uploads_even_if_its_dependency_has_failed(service):
    mended = service.folder / "repaired"
    failed = service.finish(submit(service, shell(f"test -e {mended}")))["ActivityID"]
    step = submit(service, shell("cat in", Inputs=[{"Name": "in"}], After=[failed]))
    assert service.finish(submit(service, shell("true", After=[failed])))["Outcome"] == "NotRun"
    assert send(service, "PUT", f"jobs/{step}/files/in", "kept").status == 201
    assert service.finish(step)["Outcome"] == "NotRun"
    mended.touch()
    rerun(service, failed)
    assert service.output(rerun(service, step)["ActivityID"]) == "kept"


def test_a_job_whose_credentials_have_been_erased_is_not_rerun(service):
    activity = submit(service, awaiting(Outputs=[{"Name": "a", "Url": "http://127.0.0.1:1/a", "Token": "t0"}]))
    ok(service, "POST", f"jobs/{activity}/cancel")
    service.finish(activity)
    assert refusal(service, "POST", f"jobs/{activity}/rerun") == (422, "Unsupported")
