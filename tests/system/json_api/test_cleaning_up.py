"""Deleting jobs and files, and fetching a folder as an archive."""
import io
import os
import tarfile

from harness import soap
from harness.documents import script
from harness.rest import listed, ok, refusal, send, shell, submit, submit_all
from harness.sweeps import numbered
from harness.waiting import eventually


def folders_of(service, activity):
    return list(service.state.glob(f"jobs/*/{activity}*"))


def has_gone(service, activity):
    return send(service, "GET", f"jobs/{activity}").status == 404 and not folders_of(service, activity)


def outcomes_in_usage(service, activity):
    return [each["Outcome"] for each in ok(service, "GET", "usage")["Usage"] if each["ActivityID"].startswith(activity)]


def finished(service, commands):
    activity = submit(service, shell(commands))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    return activity


def archive_of(service, activity, query=""):
    reply = send(service, "GET", f"jobs/{activity}/archive{query}")
    assert (reply.status, reply.headers["Content-Type"]) == (200, "application/x-tar"), reply
    return tarfile.open(fileobj=io.BytesIO(reply.content))


def test_a_deleted_job_is_gone_from_everything_but_the_usage(service):
    activity = finished(service, "mkdir -p a/b; echo x >a/b/c; chmod 500 a/b a")
    cursor = ok(service, "GET", "jobs?changedsince=")["Cursor"]
    assert folders_of(service, activity)
    last = ok(service, "DELETE", f"jobs/{activity}")
    assert (last["Outcome"], last["Deleting"]) == ("Succeeded", True)
    eventually(lambda: has_gone(service, activity))
    assert outcomes_in_usage(service, activity) == ["Succeeded"]
    assert {"ActivityID": activity} in ok(service, "GET", f"jobs?changedsince={cursor}")["Removed"]
    for method, route in [("DELETE", ""), ("GET", "/stdout"), ("GET", "/events"), ("GET", "/archive")]:
        assert refusal(service, method, f"jobs/{activity}{route}") == (404, "UnknownActivity")


def test_a_running_job_is_cancelled_first_and_the_request_outlasts_a_crash(start_service, gate):
    service = start_service('[local]\nkill_grace = "10m"\n')
    activity = gate.enter(service, before="trap '' TERM")
    assert ok(service, "DELETE", f"jobs/{activity}")["SubState"] == "Cancelling"
    service.crash()
    service.start()
    assert ok(service, "GET", f"jobs/{activity}")["Deleting"] and folders_of(service, activity)
    assert refusal(service, "PUT", f"jobs/{activity}/files/late", "x") == (409, "WrongState")
    gate.open()
    eventually(lambda: has_gone(service, activity))
    assert len(outcomes_in_usage(service, activity)) == 1 and gate.arrivals == 1


def test_jobs_that_are_deleted_as_they_arrive_leave_nothing_and_run_at_most_once(start_service, folder):
    service = start_service('[local]\ncpus = 4\nkill_grace = "1s"\n')
    for number in range(30):
        ok(service, "DELETE", "jobs/" + submit(service, shell(f"echo {number} >>{folder}/ran")))
    ids = submit_all(service, [shell(f"echo {number} >>{folder}/ran") for number in range(30, 90)])
    ok(service, "POST", "jobs/actions", {"Action": "Delete", "IDs": ids})
    eventually(lambda: not service.records("jobs") and not folders_of(service, "[0-9a-f]"))
    ran = (folder / "ran").read_text().split() if (folder / "ran").exists() else []
    assert len(ran) == len(set(ran)) and len(outcomes_in_usage(service, "")) == 90


def test_a_sweep_is_deleted_only_as_a_whole(service):
    sweep = service.submit(numbered(script("[ $N = 1 ] || sleep 600"), 3))
    service.finish(f"{sweep}_1")
    assert "ExpiryTime" not in service.status(f"{sweep}_1")
    assert refusal(service, "DELETE", f"jobs/{sweep}_1") == (422, "Unsupported")
    ok(service, "DELETE", f"jobs/{sweep}")
    eventually(lambda: has_gone(service, sweep))
    assert listed(service, f"name={sweep}_1") == []
    assert sorted(outcomes_in_usage(service, sweep)) == ["Cancelled", "Cancelled", "Succeeded"]


def test_soap_and_the_client_delete_too(service):
    first, second = finished(service, ":"), finished(service, ":")
    reply = soap.call(service, soap.about("ctl:DeleteActivities", f"{service.url}activities/{first}", "none"))
    assert soap.find(reply.result, "ctl:Response[1]/bes:ActivityStatus/@state") == ["Finished"]
    assert soap.find(reply.result, "ctl:Response[2]//bes:UnknownActivityIdentifierFault")
    cleaned = service.run("clean", "none", second, check=False)
    assert (cleaned.returncode, cleaned.stdout, cleaned.stderr) == (1, "", 'gridgate: there is no activity "none"\n')
    eventually(lambda: has_gone(service, first) and has_gone(service, second))


def test_a_file_a_link_and_an_empty_folder_can_be_deleted_but_nothing_outside(service, folder):
    activity = finished(service, f"mkdir d; echo x >d/a; echo x >{folder}/kept; ln -s {folder}/kept link; "
                                 f"ln -s {folder} out")
    files = f"jobs/{activity}/files/"
    for path in ("d", "", "..", "../control/script", "out/kept", f"{folder}/kept", "d/../../control"):
        assert refusal(service, "DELETE", files + path) == (400, "Invalid"), path
    for path in ("d/a", "d/", "link", "out"):
        assert send(service, "DELETE", files + path).status == 204
        assert refusal(service, "DELETE", files + path) == (404, "NotFound")
    assert [each["Name"] for each in ok(service, "GET", files)["Files"]] == ["stderr", "stdout"]
    assert (folder / "kept").exists()


def test_an_archive_has_the_files_and_folders_and_names_what_it_leaves_out(service):
    long_name = "n" * 200
    activity = finished(service, f"""mkdir -p d/empty d/{long_name}; head -c 700000 /dev/urandom >d/{long_name}/big
        printf x >"$(printf 'caf\\351')"; printf y >run; chmod +x run; ln -s run alias; ln -s /etc/passwd outside
        mkfifo pipe; : >locked; chmod 0 locked""")
    archive = archive_of(service, activity)
    assert archive.getnames() == ["alias", os.fsdecode(b"caf\xe9"), "d", "d/empty", f"d/{long_name}",
                                  f"d/{long_name}/big", "run", "stderr", "stdout", ".gridgate-omitted"]
    big = send(service, "GET", f"jobs/{activity}/files/d/{long_name}/big").content
    assert len(big) == 700_000 and archive.extractfile(f"d/{long_name}/big").read() == big
    assert archive.extractfile("alias").read() == b"y" and archive.getmember("run").mode == 0o700
    omitted = archive.extractfile(".gridgate-omitted").read().decode().splitlines()
    assert [line.partition(":")[0] for line in omitted] == ["locked", "outside", "pipe"]

    assert archive_of(service, activity, "?folder=d/").getnames() == ["empty", long_name, f"{long_name}/big"]
    assert refusal(service, "GET", f"jobs/{activity}/archive?folder=none") == (404, "NotFound")
    assert refusal(service, "GET", f"jobs/{activity}/archive?folder=..") == (400, "Invalid")


def test_an_archive_that_cannot_be_completed_is_cut_off_and_not_ended(service):
    activity = finished(service, "truncate -s 1G large")
    with soap.open_socket(service) as connection:
        connection.sendall(f"GET /v1/jobs/{activity}/archive HTTP/1.1\r\nHost: x\r\n"
                           f"Authorization: Bearer {service.token}\r\n\r\n".encode())
        received = b""
        while b"large" not in received:  # a file that goes before its turn is only listed as left out
            assert (piece := connection.recv(4096))
            received += piece
        assert send(service, "DELETE", f"jobs/{activity}/files/large").status == 204
        while piece := connection.recv(1 << 20):
            received = received[-16:] + piece
    assert not received.endswith(b"\r\n0\r\n\r\n")
