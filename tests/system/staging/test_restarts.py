"""The service is killed in the middle of a transfer."""
import os

import pytest

from harness.waiting import eventually
from staging.jobs import (MIB, UPLOAD, download, has_ended, listing, login, login_for, noise, stage, staged,
                          transfers_of, upload, work_of)
from staging.servers import BASIC

CONTENT = noise(4 * MIB)


@pytest.fixture
def service(new_service):
    return new_service()


def crash_in_download(service, server, document):
    """Gives the job's id. Some of the file is on disk, and the service is left dead."""
    def size_on_disk():
        return sum(path.stat().st_size for path in work_of(service, activity).parent.rglob("*") if path.is_file())

    brake = server.brake(2 * MIB)
    activity = service.submit(document)
    brake.wait()
    eventually(lambda: size_on_disk() > MIB / 4)
    crash(service, server, brake)
    return activity


def crash(service, server, brake):
    service.crash()
    eventually(lambda: not transfers_of(service))  # one that had yet to notice could otherwise finish the file
    brake.release()
    eventually(lambda: not server.busy)


@pytest.mark.parametrize("scheme", ["http", "ftp", "sftp"])
def test_a_download_goes_on_from_where_it_stopped(service, serve, scheme):
    server = serve(scheme)
    server.authorization = BASIC
    activity = crash_in_download(service, server, staged(
        "echo ran", *(stage(name, server.put(name, content), credential=login())
                      for name, content in [("first", b"first"), ("in", CONTENT)])))
    (server.root / "first").unlink()
    has_ended(service.start(), activity)
    assert download(service, activity, "in") == CONTENT and service.output(activity) == "ran\n"
    assert server.starts[:2] == [0, 0] and len(server.starts) == 3 and server.starts[2] > 0
    assert set(listing(service, activity)) == {"first", "in", "stdout", "stderr"}


@pytest.mark.parametrize("scheme, size, later", [("http", 4 * MIB, 10), ("http", 5 * MIB, 0), ("http", 1000, 0),
                                                 ("ftp", 4 * MIB, 10), ("sftp", 4 * MIB, 10)])
def test_a_download_starts_again_if_the_source_has_changed(service, serve, scheme, size, later):
    server, changed = serve(scheme), noise(size, seed=1)
    activity = crash_in_download(service, server, staged(
        ":", stage("in", server.put("in", CONTENT), credential=login_for(server))))
    modified = (server.root / "in").stat().st_mtime + later
    server.put("in", changed)
    os.utime(server.root / "in", (modified, modified))
    has_ended(service.start(), activity)
    assert download(service, activity, "in") == changed


def test_no_input_is_appended_twice(service, web):
    parts = {"head": b"head", "middle": b"middle", "tail": CONTENT}
    activity = crash_in_download(service, web, staged(
        ":", *(stage("in", web.put(name, parts[name]), flag="append") for name in parts)))
    has_ended(service.start(), activity)
    assert download(service, activity, "in") == b"".join(parts.values())


@pytest.mark.parametrize("scheme, flag, size", [
    ("ftp", "append", 16 * MIB), ("ftp", "append", 200_000), ("sftp", "append", MIB), ("ftp", "overwrite", 16 * MIB),
    ("ftp", "dontOverwrite", 16 * MIB), ("http", "overwrite", 16 * MIB)])
def test_an_output_that_was_interrupted_arrives_once(service, serve, scheme, flag, size):
    """The smallest has left the service whole, but has not been acknowledged."""
    server, disk, content = serve(scheme), serve("file"), noise(size)
    old = b"" if flag == "dontOverwrite" else b"old"
    brake = server.brake(100_000)
    activity = service.submit(staged(
        "echo ran", stage("stdout", target=disk.put("runs", b""), flag="append"), stage("out", disk.put("in", content)),
        stage("out", target=server.put("out", old) if old else server.url("out"), flag=flag,
              credential=login_for(server))))
    brake.wait()
    crash(service, server, brake)
    has_ended(service.start(), activity)
    assert server.read("out") == (old + content if flag == "append" else content)
    assert disk.read("runs") == b"ran\n"


def test_a_stop_does_not_wait_for_a_transfer(service, web):
    brake = web.brake(MIB)
    activity = service.submit(staged(":", stage("in", web.put("in", CONTENT))))
    brake.wait()
    service.stop()
    has_ended(service.start(), activity)
    assert download(service, activity, "in") == CONTENT


def test_uploads_and_their_pieces_are_kept(service):
    activity = service.submit(staged("cat a b", stage("a", UPLOAD), stage("b", UPLOAD)))
    assert upload(service, activity, "a", b"one ").status == 201
    assert upload(service, activity, "b", b"tw", {"Content-Range": "bytes 0-1/3"}).status == 202
    service.crash()
    assert service.start().status(activity)["SubState"] == "AwaitingFiles"
    assert upload(service, activity, "b", b"o", {"Content-Range": "bytes 2-2/3"}).status == 201
    has_ended(service, activity)
    assert service.output(activity) == "one two"
