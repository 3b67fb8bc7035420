"""CreationFlag, DeleteOnTermination and FilesystemName, and where a staged file lies."""
import pytest

from harness.documents import job
from staging.jobs import download, ends, failure, listing, login_for, stage, staged


@pytest.mark.parametrize("flag, result", [(None, b"new"), ("overwrite", b"new"), ("append", b"the old new"),
                                          ("dontOverwrite", b"the old ")])
def test_the_creation_flag_of_an_input(service, web, flag, result):
    old, new = web.put("old", b"the old "), web.put("new", b"new")
    activity = ends(service, staged(":", stage("there", old), stage("there", new, flag=flag),
                                    stage("fresh", new, flag=flag)))
    assert [download(service, activity, name) for name in ("there", "fresh")] == [result, b"new"]


@pytest.mark.parametrize("scheme, flag, result", [
    *((scheme, "overwrite", b"new") for scheme in ("http", "ftp", "sftp", "scp", "file")),
    *((scheme, "append", b"the old new") for scheme in ("ftp", "sftp", "file")),
    *((scheme, "dontOverwrite", b"the old ") for scheme in ("http", "ftp", "sftp", "scp", "file")),
])
def test_the_creation_flag_of_an_output(service, serve, scheme, flag, result):
    server = serve(scheme)
    outputs = [stage("out", target=url, flag=flag, credential=login_for(server))
               for url in (server.put("there", b"the old "), server.url("fresh"))]
    ended = service.finish(service.submit(staged("printf new >out", *outputs)))
    assert (server.read("there"), server.read("fresh")) == (result, b"new"), ended
    if flag == "dontOverwrite":
        assert ended["Outcome"] == "StagingFailed" and server.url("there") in ended["Reason"]
    else:
        assert ended["Outcome"] == "Succeeded"


@pytest.mark.parametrize("scheme", ["http", "https", "scp"])
def test_appending_is_refused_where_it_cannot_be_done(service, serve, scheme):
    document = staged(":", stage("out", target=serve(scheme).url("out"), flag="append"))
    assert "append" in service.refusal("submit", "-", input=document)


@pytest.mark.parametrize("code, outcome", [(0, "Succeeded"), (3, "Failed")])
def test_files_are_deleted_on_termination(service, web, code, outcome):
    url = web.put("in", b"data")
    activity = ends(service, staged(
        f"cp input sent; touch scratch kept; exit {code}",
        stage("input", url, delete=True), stage("kept input", url), stage("sent", target=web.url("out"), delete=True),
        stage("scratch", delete=True), stage("never made", delete=True), stage("kept")), outcome)
    assert set(listing(service, activity)) == {"kept", "kept input", "stdout", "stderr"}
    assert web.read("out") == b"data"


def test_an_output_that_was_not_sent_is_not_deleted(service, web):
    web.faults["out"] = [403]
    activity = ends(service, staged("echo dear >out", stage("out", target=web.url("out"), delete=True)),
                    "StagingFailed")
    assert download(service, activity, "out") == b"dear\n"


def test_inputs_are_deleted_when_a_later_one_fails(service, web):
    activity = ends(service, staged(":", stage("first", web.put("in", b"data"), delete=True),
                                    stage("second", web.url("absent"))), "StagingFailed")
    assert listing(service, activity) == {}


def test_a_file_may_lie_in_a_named_file_system(new_service, web, folder):
    service, url = new_service(more=f'[file_systems]\nSCRATCH = "{folder}"'), web.put("in", b"data")
    activity = ends(service, staged(
        f"cd {folder}; cat sub/in gone >out", stage("sub/in", url, file_system="SCRATCH"),
        stage("gone", url, file_system="SCRATCH", delete=True),
        stage("out", target=web.url("out"), file_system="SCRATCH")))
    assert web.read("out") == b"datadata"
    assert {each.name for each in folder.iterdir()} == {"sub", "out"}
    assert set(listing(service, activity)) == {"stdout", "stderr"}

    inside = '<p:WorkingDirectory filesystemName="SCRATCH">sub</p:WorkingDirectory>'
    ends(service, staged("cmp in beside", stage("beside", url), posix=inside))
    assert (folder / "sub/beside").read_bytes() == b"data"
    assert "TAPE" in service.refusal("submit", "-", input=staged(":", stage("in", url, file_system="TAPE")))


def test_names_are_relative_to_the_working_directory(service, web):
    activity = ends(service, staged("cp in out", stage("in", web.put("in", b"data")), stage("out", target=web.url()),
                                    posix="<p:WorkingDirectory>run/1</p:WorkingDirectory>"))
    assert download(service, activity, "run/1/in") == web.read("out") == b"data"


@pytest.mark.parametrize("program", ["tool", "./tool"])
def test_a_staged_executable_runs_on_staged_input(service, web, program):
    activity = ends(service, job(program, posix="<p:Input>in</p:Input>", extensions=(
        stage("tool", web.put("tool", b"#!/bin/sh\ntr a-z A-Z\n")) + stage("in", web.put("in", b"data"))
        + stage("stdout", target=web.url("out")))))
    assert web.read("out") == b"DATA"
    assert [listing(service, activity)[name]["Executable"] for name in ("tool", "in")] == [True, False]


def test_an_output_folder_without_files_is_a_failure(service, web):
    assert "results" in failure(service, staged("mkdir results", stage("results", target=web.url("out"))))
    assert web.asked("PUT") == []
