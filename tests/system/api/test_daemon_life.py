"""What a running gridgated logs, what it forgets, and how it stops."""
import re
import subprocess
from pathlib import Path

from harness.documents import job, script
from harness.soap import (about, activities, bearer, call, create, create_activity, envelope, get, id_of, one,
                          open_socket, read_reply)
from harness.waiting import PATIENCE, eventually

CONFIG = '[log]\nlevel = "debug"\n'
LOG_LINE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z (DEBUG|INFO|WARN|ERROR) +\S.*")


def events(log, activity):
    return re.findall(rf"activity {activity}: (\w+)", log)


def test_each_event_is_one_line_with_the_activity_id(service, running):
    activity = id_of(running)
    for command in ("suspend", "resume", "cancel"):
        service.run(command, activity)
    eventually(lambda: "Ended" in events(service.log, activity))
    assert events(service.log, activity) == [
        "Accepted", "Submitting", "Queued", "Running", "Suspended", "Running", "Cancelling", "Ended"]


def test_the_last_line_has_the_outcome_and_exit_code(service):
    activity = service.submit(script("exit 3"))
    eventually(lambda: "Ended" in events(service.log, activity))
    assert f"activity {activity}: Ended, Failed, exit code 3" in service.log


def test_a_users_text_cannot_add_a_line(service):
    forged = "x\nforged\rforged"
    activity = service.submit(job(forged, identification=f"<JobName>{forged}</JobName>"))
    assert call(service, create_activity(job("true", extensions=f"<x:Queue>{forged}</x:Queue>"))).status == 500
    assert call(service, f"<info:GetJobInfo><info:State>{forged}</info:State></info:GetJobInfo>").status == 500
    eventually(lambda: "Ended" in events(service.log, activity))
    assert "forged" in service.log
    assert [line for line in service.log.splitlines() if not LOG_LINE.fullmatch(line)] == []


def test_no_token_is_logged(service):
    service.finish(service.submit(job("/bin/true")))
    assert call(service, "<info:GetJobInfo/>", credentials=bearer("mistyped-secret")).status == 401
    assert "wrong token" in service.log
    assert service.token not in service.log and "mistyped-secret" not in service.log


def test_the_log_goes_to_its_file_and_is_added_to(start_service, folder):
    service = start_service(f'[log]\nfile = "{folder}/events"\n')
    activity = service.submit(job("/bin/true"))
    service.finish(activity)
    service.stop()
    service.start()
    assert events((folder / "events").read_text(), activity)[-1] == "Ended"
    assert service.log == ""


def test_the_level_quietens_the_log(start_service):
    service = start_service('[log]\nlevel = "warning"\n')
    service.finish(service.submit(job("/bin/true")))
    assert service.log == ""


def test_an_ended_job_goes_after_its_retention_with_its_folder_and_key(start_service, folder):
    service = start_service('retention = "1s"\n[local]\ncpus = 2\n')
    unfinished = service.submit(job("/bin/sleep", "600"))
    document = script(f"pwd >{folder}/where")
    ended = id_of(create(service, document, "key"))
    eventually(lambda: activities(service) == {unfinished})
    assert not Path((folder / "where").read_text().strip()).exists()
    assert get(service, f"/v1/jobs/{ended}/stdout").status == 404
    assert id_of(create(service, document, "key")) != ended


def test_sigterm_answers_a_waiting_call_and_closes_idle_connections(start_service):
    service = start_service(CONFIG)
    address = create(service, job("/bin/sleep", "600"))
    service.reaches(id_of(address), "Running")
    body = envelope(about("ctl:WaitForActivities", address, more="<ctl:Timeout>3600</ctl:Timeout>"))
    with open_socket(service) as idle, open_socket(service) as waiting:
        waiting.sendall(f"POST / HTTP/1.1\r\nAuthorization: Bearer {service.token}\r\n"
                        f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        eventually(lambda: "WaitForActivities" in service.log)
        service.stop()
        assert one(read_reply(waiting).result, "*/bes:ActivityStatus/@state") == "Running"
        assert idle.recv(1) == b""
    assert not (service.state / "url").exists()


def test_a_client_left_waiting_by_sigterm_says_how_to_carry_on(start_service):
    service = start_service(CONFIG)
    with subprocess.Popen([service.programs / "gridgate", "submit", "--wait", "--", "sleep", "600"],
                          env=service.environment, stderr=subprocess.PIPE, text=True) as client:
        try:
            eventually(lambda: "WaitForActivities" in service.log)
            [activity] = activities(service)
            service.stop()
            said = client.communicate(timeout=PATIENCE)[1]
        finally:
            client.kill()
    assert client.returncode == 1 and f"gridgate wait {activity}" in said
