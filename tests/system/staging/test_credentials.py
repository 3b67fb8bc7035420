"""Credentials reach their server, and no other place."""
import subprocess
from urllib.parse import quote

import pytest

from harness.soap import about, call, create_activity, get
from harness.waiting import eventually
from staging.jobs import bearer_token, download, ends, failure, has_ended, login, stage, staged
from staging.servers import BASIC, PASSWORD, TOKEN, USER

USERINFO = f"{USER}:{quote(PASSWORD, safe='')}"
SECRETS = [PASSWORD[:6], TOKEN, BASIC.split()[1]]  # the password's start is the same in every encoding

# The header that the server must get, and how to write the element.
FORMS = {
    "UsernameToken": (BASIC, lambda web, name: stage(name, web.url(name), credential=login())),
    "inside Source": (BASIC, lambda web, name: stage(name, web.url(name)).replace("</URI>", "</URI>" + login())),
    "in the URL": (BASIC, lambda web, name: stage(name, web.url(name, USERINFO))),
    "BearerToken": (f"Bearer {TOKEN}", lambda web, name: stage(name, web.url(name), credential=bearer_token())),
}


def leaks(places):
    return [(str(place), secret) for place in places for secret in SECRETS if secret.encode() in places[place]]


def files_of(service):
    return {path: path.read_bytes() for path in service.folder.rglob("*") if path.is_file()}


def told_of(service, activity):
    return {"document": call(service, about("bes:GetActivityDocuments", f"{service.url}activities/{activity}")).content,
            "status": get(service, f"/v1/jobs?name={activity}").content, "log": service.log.encode()}


@pytest.mark.parametrize("form", FORMS)
def test_a_credential_goes_to_its_server_but_not_to_the_one_that_it_redirects_to(service, web, serve, form):
    other = serve("http")
    web.authorization, element = FORMS[form]
    web.put("here", b"here")
    web.redirects = {"near": "/here", "far": other.put("there", b"there")}
    activity = ends(service, staged(":", *(element(web, name) for name in ("here", "near", "far"))))
    assert [download(service, activity, name) for name in ("here", "near", "far")] == [b"here", b"here", b"there"]
    assert [each.headers.get("Authorization") for each in other.requests] == [None]
    assert leaks({"request": str(other.requests).encode()}) == []


def test_a_credential_is_for_its_own_file_only(service, web):
    ends(service, staged(":", stage("a", web.put("a", b""), credential=login()), stage("b", web.put("b", b"")),
                         stage("c", web.put("c", b""), credential=bearer_token()), stage("d", web.put("d", b""))))
    assert {each.headers.get("Authorization") for each in web.requests if each.path in ("/b", "/d")} == {None}


@pytest.mark.parametrize("scheme", ["ftp", "sftp"])
def test_a_name_and_password_in_the_url_work(service, serve, scheme):
    server = serve(scheme)
    server.put("in", b"data")
    ends(service, staged(":", stage("file", server.url("in", USERINFO), server.url("out", USERINFO))))
    assert server.read("out") == b"data"


@pytest.mark.parametrize("scheme", ["http", "ftp", "sftp"])
def test_a_wrong_password_fails_at_once_and_is_not_shown(service, serve, scheme):
    server = serve(scheme)
    server.authorization = BASIC
    server.put("in", b"data")
    reason = failure(service, staged(":", stage("in", server.url("in", USERINFO + "-wrong"))))
    assert f"{server.address}/in" in reason
    assert leaks({"reason": reason.encode(), "log": service.log.encode()}) == []


def test_a_query_reaches_the_server_but_not_the_reason_or_the_log(service, web):
    reason = failure(service, staged(":", stage("in", web.url("absent") + "?signature=a%2Fb&signed=1")))
    assert {each.path for each in web.requests} == {"/absent?signature=a%2Fb&signed=1"}
    assert web.url("absent") in reason and "signature" not in reason + service.log


def test_a_refusal_shows_no_password(service, web):
    elements = [stage("in", f"gsiftp://{USERINFO}@{web.address}/in"), stage("../in", web.url("in", USERINFO)),
                stage("in", f"http://{USERINFO}@{web.address}:x/in"), stage("in", web.url("in", USERINFO) + "%00"),
                stage("out", target=web.url("out", USERINFO), flag="append", credential=login())]
    places = {element: call(service, create_activity(staged(":", element))).fault("*").encode() for element in elements}
    assert leaks({**places, "log": service.log.encode()}) == []


@pytest.mark.parametrize("outcome", ["Succeeded", "StagingFailed", "Cancelled"])
def test_no_secret_is_shown_meanwhile_or_kept_afterwards(new_service, web, outcome):
    service, brake = new_service(), web.brake()
    web.put("in", b"data")
    web.faults["out"] = [403] * (outcome == "StagingFailed")
    document = staged("env", *(element(web, "in") for _, element in FORMS.values()),
                      stage("stdout", target=web.url("out", USERINFO)))
    activity = service.submit(document.replace("</FileName>", "</FileName><CreationFlag>overwrite</CreationFlag>"),
                              "--key", "once")
    brake.wait()
    processes = subprocess.run(["ps", "axww", "e"], capture_output=True).stdout.splitlines()
    processes = b"\n".join(line for line in processes if bytes(service.programs) in line or activity.encode() in line)
    assert b"gridgate-transfer" in processes
    assert leaks({"processes": processes, **told_of(service, activity)}) == []

    if outcome == "Cancelled":
        service.run("cancel", activity)
    brake.release()
    has_ended(service, activity, outcome)
    told = told_of(service, activity)
    assert leaks(told) == [] and f"{web.address}/out".encode() in told["document"]
    assert service.state / "state.db" in files_of(service)
    eventually(lambda: leaks(files_of(service)) == [], 20)
