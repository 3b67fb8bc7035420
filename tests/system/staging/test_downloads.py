"""Ranges of a job's files, and lists of them."""
from datetime import datetime, timezone

import pytest

from harness.soap import get
from staging.jobs import ends, listing, route, staged, upload

COMMANDS = r"""
printf 0123456789 | tee digits; touch -d 2031-03-04T10:00:00Z digits; : >empty; : >tool; chmod +x tool
mkdir sub odd; : >sub/inner; mkfifo pipe
ln -s digits link; ln -s ../control/script out; ln -s absent dangling; ln -s . loop
cd odd; for name in 'a b' '100%' 'x?y#z' '"q"\' 'zażółć' '.hidden' 'a+b' '%2e%2e' "$(printf 'two\nlines')" \
    "$(printf 'not\377utf8')"; do printf %s "$name" >"$name"; done
"""


@pytest.fixture(scope="module")
def activity(service):
    return ends(service, staged(COMMANDS))


@pytest.mark.parametrize("path", ["files/digits", "stdout"])
def test_a_range_is_obeyed(service, activity, path):
    for wanted, span, content in [("2-4", "2-4", b"234"), ("7-", "7-9", b"789"), ("-2", "8-9", b"89"),
                                  ("0-0", "0-0", b"0"), ("8-99", "8-9", b"89"), ("-99", "0-9", b"0123456789")]:
        reply = get(service, f"/v1/jobs/{activity}/{path}", headers={"Range": f"bytes={wanted}"})
        assert (reply.status, reply.headers["Content-Range"], reply.content) == (206, f"bytes {span}/10", content)


def test_a_range_past_the_end_gives_the_size(service, activity):
    for name, wanted, size in [("digits", "10-", 10), ("digits", "-0", 10), ("empty", "0-", 0)]:
        reply = get(service, route(activity, name), headers={"Range": f"bytes={wanted}"})
        assert (reply.status, reply.headers["Content-Range"]) == (416, f"bytes */{size}"), wanted


def test_any_other_range_gives_the_whole_file(service, activity):
    for wanted in ("bytes=0-1,4-5", "lines=1-2", "bytes=a-b", "bytes=-"):
        reply = get(service, route(activity, "digits"), headers={"Range": wanted})
        assert (reply.status, reply.content, reply.headers["Accept-Ranges"]) == (200, b"0123456789", "bytes"), wanted


def test_if_range_gives_the_whole_of_a_file_that_has_changed(service):
    activity = ends(service, staged("printf before >file"))
    headers = {"Range": "bytes=3-", "If-Range": get(service, route(activity, "file")).headers["ETag"]}
    same = get(service, route(activity, "file"), headers=headers)
    upload(service, activity, "file", b"after!")
    changed = get(service, route(activity, "file"), headers=headers)
    assert [(each.status, each.content) for each in (same, changed)] == [(206, b"ore"), (200, b"after!")]


def test_a_listing_describes_each_entry(service, activity):
    files = listing(service, activity)
    assert {name: files[name]["Type"] for name in files if name != "loop"} == {
        **dict.fromkeys(["digits", "empty", "tool", "link", "stdout", "stderr"], "file"),
        **dict.fromkeys(["sub", "odd"], "folder"), **dict.fromkeys(["pipe", "out", "dangling"], "other")}
    assert [(files[name]["Size"], files[name]["Executable"]) for name in ("digits", "link", "tool")] == [
        (10, False), (10, False), (0, True)]
    assert datetime.fromisoformat(files["digits"]["Modified"]) == datetime(2031, 3, 4, 10, tzinfo=timezone.utc)
    assert list(listing(service, activity, "sub/")) == ["inner"]


def test_every_href_leads_to_its_file(service, activity):
    files = listing(service, activity, "odd/")
    contents = {name: get(service, route(activity, "odd/") + files[name]["Href"]).content for name in files}
    assert len(contents) == 10
    assert [content for name, content in contents.items() if content != name.encode()] == [b"not\xffutf8"]


def test_only_a_folder_is_listed(service, activity):
    assert get(service, route(activity, "absent/")).status == get(service, route("absent")).status == 404
    for path in ("digits/", "pipe/"):
        assert get(service, route(activity, path)).status in (400, 404)
