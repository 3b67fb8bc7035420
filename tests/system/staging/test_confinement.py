"""No name leads out of a job's folder, by `..` or by a link."""
import pytest

from harness.soap import get, request
from staging.jobs import UPLOAD, download, ends, failure, has_ended, stage, staged, upload, work_of


@pytest.fixture
def outside(serve):
    """A folder that the job's account may write in, and that must stay as it is."""
    server = serve("file")
    server.put("private", b"private")
    yield server.root
    assert {each.name: each.read_bytes() for each in server.root.iterdir()} == {"private": b"private"}


@pytest.mark.parametrize("name", ["../control/script", "sub/../../in", "..", "{outside}/private"])
def test_a_name_that_leads_out_is_refused(service, web, outside, name):
    document = staged(":", stage(name.format(outside=outside), web.put("in", b"data")))
    assert "FileName" in service.refusal("submit", "-", input=document)


@pytest.mark.parametrize("directory", ["{outside}", "../control"])
def test_a_working_directory_elsewhere_is_refused(service, web, outside, directory):
    document = staged(":", stage("in", web.put("in", b"data")),
                      posix=f"<p:WorkingDirectory>{directory.format(outside=outside)}</p:WorkingDirectory>")
    assert "WorkingDirectory" in service.refusal("submit", "-", input=document)


@pytest.mark.parametrize("commands, name", [("ln -s {outside}/private out", "out"),
                                            ("ln -s {outside} sub", "sub/private"),
                                            ("ln -s ../control/script out", "out"), ("mkfifo out", "out")])
def test_only_a_file_inside_is_sent(service, web, outside, commands, name):
    assert name in failure(service, staged(commands.format(outside=outside), stage(name, target=web.url("sent"))))
    assert web.asked("PUT") == []


def test_a_link_that_stays_inside_is_followed(service, web):
    ends(service, staged("mkdir sub; echo data >sub/real; ln -s sub/real out", stage("out", target=web.url())))
    assert web.read("out") == b"data\n"


def test_deleting_follows_no_link(service, outside):
    activity = service.submit(staged(f"ln -s {outside} sub; ln -s {outside}/private link",
                                     stage("sub/private", delete=True), stage("link", delete=True)))
    service.finish(activity)
    assert (outside / "private").exists() and not (work_of(service, activity) / "link").is_symlink()


@pytest.mark.parametrize("name", ["sub/private", "sub/new/file"])
def test_an_input_is_not_written_through_a_link(service, web, outside, name):
    activity = service.submit(staged(":", stage("go", UPLOAD), stage(name, web.put("in", b"data"))))
    assert upload(service, activity, "first", b"").status == 201
    (work_of(service, activity) / "sub").symlink_to(outside)
    upload(service, activity, "go", b"")
    assert name in has_ended(service, activity, "StagingFailed")["Reason"]


def test_an_input_is_not_appended_through_a_link(new_service, web, folder, outside):
    service = new_service(more=f'[file_systems]\nSCRATCH = "{folder}"')
    (folder / "link").symlink_to(outside / "private")
    assert "link" in failure(service, staged(":", stage("link", web.put("in", b"data"), flag="append",
                                                        file_system="SCRATCH")))


def test_an_upload_or_a_listing_cannot_leave_the_folder(service, outside):
    activity = ends(service, staged(f"ln -s {outside} sub; ln -s .. up; ln -s {outside}/private link"))
    files = f"/v1/jobs/{activity}/files"
    for path in ("../new", "%2e%2e%2fnew", "a/../../new", "up/new", "sub/private", "sub/new/file", f"{outside}/new"):
        reply = request(service, "PUT", f"{files}/{path}", b"data")
        assert reply.status == 400 and "out of the job's folder" in reply.json["Error"], (path, reply)
    assert {each.name for each in work_of(service, activity).parent.iterdir()} == {"work", "control"}
    for path in ("../", "%2e%2e/", "up/", "sub/", f"{outside}/"):
        assert get(service, f"{files}/{path}").status == 400, path

    status = upload(service, activity, "link", b"data").status
    assert status == 400 or download(service, activity, "link") == b"data"
