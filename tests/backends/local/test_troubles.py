"""One job's trouble stays its own."""
from harness.documents import job
from harness.gate import Gate
from harness.waiting import eventually

COUNTS_SIGTERMS = """
import signal, time
signal.signal(signal.SIGTERM, lambda *_: print("TERM", flush=True))
print("ready", flush=True)
time.sleep(600)
"""


def test_a_cancelled_program_gets_one_sigterm(start_service):
    service = start_service('[local]\nkill_grace = "1s"')
    activity = service.submit(job("/usr/bin/python3", "-c", COUNTS_SIGTERMS))
    eventually(lambda: service.output(activity))
    service.run("cancel", activity)
    service.finish(activity)
    assert service.output(activity) == "ready\nTERM\n"


def test_a_job_that_cannot_be_started_holds_up_no_other(start_service, folder):
    service = start_service("[local]\ncpus = 1")
    gate = Gate(folder)
    gate.enter(service)
    broken, sound = (service.submit(job("true")) for _ in range(2))
    service.reaches(sound, "Queued")
    next(service.state.glob(f"jobs/*/{broken}/control")).joinpath("log").mkdir()
    gate.open()
    assert service.finish(sound)["Outcome"] == "Succeeded"
    ended = service.finish(broken)
    assert ended["Outcome"] == "NotRun" and "control/log" in ended["Reason"]


def test_a_prologue_that_exits_with_zero_is_no_success(start_service):
    service = start_service('job_prologue = "exit 0"')
    ended = service.finish(service.submit(job("true")))
    assert (ended["Outcome"], ended["ExitCode"], ended["Reason"]) == ("Failed", 126, "job_prologue ended the job")


def test_a_job_that_removes_its_own_folder_has_its_exit_code_at_once(start_service):
    service = start_service('record_grace = "1h"')
    ended = service.finish(service.submit(job("sh", "-c", "rm -r ../control; exit 3")))
    assert (ended["Outcome"], ended["ExitCode"]) == ("Failed", 3)
