"""A job's files and streams under /v1."""
import pytest

from harness.documents import script
from harness.soap import get, request

COMMANDS = r"""
echo out; echo err >&2
mkdir sub; printf 'a\000\377\r\n' >'sub/odd name+%'; : >empty; seq 200000 >large; mkfifo pipe
ln -s sub inside; ln -s "$OUTSIDE" absolute; ln -s .. up
"""


@pytest.fixture(scope="module")
def outside(service):
    path = service.folder / "outside"
    path.write_text("private")
    return path


@pytest.fixture(scope="module")
def route(service, outside):
    activity = service.submit(script(COMMANDS, environment={"OUTSIDE": outside}))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    return f"/v1/jobs/{activity}"


@pytest.mark.parametrize("path, content", [
    ("stdout", b"out\n"),
    ("stderr", b"err\n"),
    ("files/sub/odd%20name+%25", b"a\0\xff\r\n"),
    ("files/inside/odd%20name%2B%25", b"a\0\xff\r\n"),
    ("files/empty", b""),
    ("files/large", "".join(f"{n + 1}\n" for n in range(200_000)).encode()),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_file_is_served_byte_for_byte(service, route, path, content):
    reply = get(service, f"{route}/{path}")
    assert (reply.status, reply.content) == (200, content)
    assert reply.headers["Content-Type"] == "application/octet-stream"


def test_head_gives_the_size(service, route):
    assert request(service, "HEAD", f"{route}/stdout").headers["Content-Length"] == "4"


@pytest.mark.parametrize("path", ["../control/script", "%2e%2e%2fcontrol%2fscript", "sub/../../control/script",
                                  "up/control/script", "absolute", "{outside}"])
def test_a_path_cannot_leave_the_folder(service, route, outside, path):
    reply = get(service, f"{route}/files/{path.format(outside=outside)}")
    assert reply.status == 400 and "out of the job's folder" in reply.json["Error"]


@pytest.mark.parametrize("path", ["sub", "pipe"])
def test_only_regular_files_are_served(service, route, path):
    reply = get(service, f"{route}/files/{path}")
    assert reply.status == 400 and "not a regular file" in reply.json["Error"]


def test_an_unknown_file_or_job_is_not_found(service, route):
    for path in (f"{route}/files/absent", "/v1/jobs/absent/files/empty", "/v1/jobs/absent/stdout"):
        reply = get(service, path)
        assert reply.status == 404 and "absent" in reply.json["Error"]


def test_the_streams_follow_the_documents_names(service):
    activity = service.submit(script("echo out; echo err >&2", posix="<p:Output>o</p:Output><p:Error>e</p:Error>"))
    service.finish(activity)
    for path, content in [("stdout", b"out\n"), ("files/o", b"out\n"), ("stderr", b"err\n"), ("files/e", b"err\n")]:
        assert get(service, f"/v1/jobs/{activity}/{path}").content == content


def test_a_stream_replaced_by_a_link_is_not_followed_out(service, outside):
    activity = service.submit(script(f"ln -sf {outside} o", posix="<p:Output>o</p:Output>"))
    service.finish(activity)
    reply = get(service, f"/v1/jobs/{activity}/stdout")
    assert reply.status == 400 and "out of the job's folder" in reply.json["Error"]
