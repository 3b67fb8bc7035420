"""Ways in which a file could be lost, or the wrong one be used, without a word."""
import pytest

from harness.documents import exact, job
from harness.soap import about, envelope, request
from harness.sweeps import argument, assignment, numbered, sweep, swept, values
from harness.waiting import eventually
from staging.jobs import MIB, download, ends, failure, has_ended, noise, stage, staged
from staging.servers import Cut


def test_a_retry_does_not_overwrite_what_another_has_written_meanwhile(service, web):
    web.faults["out"] = [503] * 5
    activity = service.submit(staged("echo mine >out", stage("out", target=web.url(), flag="dontOverwrite")))
    eventually(lambda: "503" in service.status(activity).get("Reason", ""))
    web.put("out", b"theirs")
    web.faults["out"] = []
    assert "dontOverwrite" in has_ended(service, activity, "StagingFailed")["Reason"]
    assert web.read("out") == b"theirs"


def test_a_file_that_is_its_own_target_is_not_deleted(new_service, folder):
    service = new_service(more=f'[file_systems]\nHOME = "{folder}"')
    failure(service, staged(f"echo dear >{folder}/o",
                            stage("o", target=f"file://{folder}/o", delete=True, file_system="HOME")))
    assert (folder / "o").read_text() == "dear\n"


def test_a_job_that_never_ran_deletes_nothing_that_it_did_not_fetch(new_service, web, folder):
    service = new_service(more=f'[file_systems]\nHOME = "{folder}"')
    (folder / "keep").write_text("older")
    failure(service, staged(":", stage("in", web.url("absent")),
                            stage("keep", web.put("in", b"data"), delete=True, file_system="HOME")))
    assert (folder / "keep").read_text() == "older"


@pytest.mark.parametrize("element, cause", [
    (stage("out", target="", delete=True), "only copy"),
    (stage("out", target="file:///absent/run#1.txt"), "%23"),
    (stage("out", target="file:///absent/why?.txt"), "%3F"),
    (stage("stdout", "file:///absent/in"), "output would replace"),
], ids=["no_target", "fragment", "query", "input_is_output"])
def test_what_would_lose_a_file_is_refused(service, element, cause):
    assert cause in service.refusal("submit", "-", input=staged(":", element))


def test_a_flag_that_the_document_would_undo_is_refused(service, web, folder):
    (folder / "in").write_text("mine")
    fetching = staged(":", stage("in", web.put("in", b"theirs")))
    assert "--input" in service.refusal("submit", "--input", folder / "in", "-", input=fetching)
    sweeping = swept(job("true", resources=exact("TotalCPUCount", 1)), sweep(assignment(values(2, 1), "//j:Exact")))
    assert "TotalCPUCount" in service.refusal("submit", "--cpus", "2", "-", input=sweeping)


def test_a_download_that_gains_each_time_uses_up_no_attempts(new_service, web):
    service, content = new_service("attempts = 2"), noise(MIB)
    web.faults["in"] = [Cut(200_000)] * 5
    assert download(service, ends(service, staged(":", stage("in", web.put("in", content)))), "in") == content


def test_an_input_stays_executable_for_each_member(service, folder):
    (folder / "helper").write_text("#!/bin/sh\necho helped\n")
    (folder / "helper").chmod(0o755)
    result = service.run("submit", "--wait", "--input", folder / "helper", "-", input=numbered(staged("./helper"), 2))
    assert result.stdout == "helped\n" * 2


def test_a_password_is_found_in_every_place_that_a_url_can_stand(service, web):
    web.put("in", b"data")
    url = web.url("in", "ann:SECRET")
    bare = staged(":", stage("in", url).replace("<URI>", "").replace("</URI>", ""))
    elsewhere = swept(staged(":", stage("in", "X")), sweep(assignment(values(url), "//j:Source/*")))
    for document in (bare, elsewhere):
        activity = ends(service, document)
        asking = envelope(about("bes:GetActivityDocuments", f"{service.url}activities/{activity}"))
        told = request(service, "POST", "/", asking.encode()).content  # it breaks the schema, as it was written
        assert web.address.encode() in told and b"SECRET" not in told
    for document in (staged(":", stage("in", url.replace("//", "/"))),
                     swept(staged(":", stage("in", url)), sweep(assignment(values("x"), "substring(//j:URI, 12, 2)")))):
        assert "SECRET" not in service.refusal("submit", "-", input=document)


def test_an_argument_with_a_password_reaches_its_member_whole(service):
    document = swept(job("echo", "X"), sweep(assignment(values("db://ann:word@host/"), argument(1))))
    for _ in range(2):
        assert service.run("submit", "--wait", "--key", "whole", "-", input=document).stdout == "db://ann:word@host/\n"
