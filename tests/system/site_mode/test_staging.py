"""Whose rights a transfer has, what it may reach, and who may touch a job's files."""
import contextlib
import pwd
import shutil
import subprocess

import pytest

from harness.soap import create_activity, request
from site_mode.deployment import ONE, SERVICE, TWO
from site_mode.pki import write
from staging.jobs import UPLOAD, ends, failure, has_ended, login, route, stage, staged, transfers_of
from staging.servers import BASIC, Web


@pytest.fixture
def new_web(folder):
    with contextlib.ExitStack() as servers:
        yield lambda **options: servers.enter_context(contextlib.closing(Web(folder, **options)))


@pytest.fixture
def web(new_web):
    return new_web()


@pytest.fixture
def allowing(new_site):
    return lambda *urls, **settings: new_site({"staging.allow": urls, **settings}).start()


def is_refused(site, **place):
    reply = site.one.call(create_activity(staged(":", stage("file", **place))))
    return reply.status != 200 and reply.fault("*")


def put(caller, activity, name):
    return request(caller, "PUT", route(activity, name), b"data", credentials=caller.headers)


def test_a_transfer_runs_as_the_mapped_user(start_site, web, folder):
    site = start_site({"staging.allow": [web.url(), f"file://{folder}/"]})
    web.authorization, brake = BASIC, web.brake()
    activity = site.one.submit(staged("stat -c %U sub sub/in", stage("sub/in", web.put("in", b"x"), credential=login()),
                                      stage("stdout", target=f"file://{folder}/out")))
    brake.wait()
    owners = subprocess.check_output(["ps", "-o", "uid=", "-p", b",".join(transfers_of(site))], text=True)
    assert set(owners.split()) == {str(pwd.getpwnam(ONE).pw_uid)}
    brake.release()
    has_ended(site.one, activity)
    assert ((folder / "out").owner(), (folder / "out").read_text().split()) == (ONE, [ONE, ONE])


def test_a_file_url_gives_no_more_than_the_account_has(allowing, folder):
    site = allowing(f"file://{folder}/")
    for owner in ("root", SERVICE, TWO):
        shutil.chown(write(folder / owner, "private", 0o600), owner)
        for place in ("source", "target"):
            reason = failure(site.one, staged("echo mine >file", stage("file", **{place: f"file://{folder}/{owner}"})))
            assert "denied" in reason, (owner, place)
        assert ((folder / owner).owner(), (folder / owner).read_text()) == (owner, "private")
    assert site.two.output(ends(site.two, staged("cat in", stage("in", f"file://{folder}/{TWO}")))) == "private"


def test_nothing_is_allowed_by_default(site, web, folder):
    for url in (web.put("in", b"data"), f"file://{folder}/in"):
        assert "staging.allow" in is_refused(site, source=url) and "staging.allow" in is_refused(site, target=url)
    assert web.requests == []


def test_only_what_lies_below_an_entry_is_allowed(allowing, web, new_web, folder):
    other_port, other_host = new_web(), new_web(host="127.0.0.2")
    site, here = allowing(web.url("open"), f"file://{folder}/open/"), web.address
    web.put("private", b"private")
    paths = ["private", "opener/in", "OPEN/in", "open/../private", "open/%2e%2e/private", "open/.%2E/private",
             "open%2f..%2fprivate", "open/..%2fprivate", "open//../../private", "open/sub/../../private", "open/..",
             "private?/open/in", "private#/../open/in", "private?/../open/in"]
    urls = [*(f"{start}/{path}" for start in (f"http://{here}", f"file://{folder}") for path in paths),
            other_port.url("open/in"), other_host.url("open/in"), f"https://{here}/open/in", f"ftp://{here}/open/in",
            *(f"http://{here}{joint}@{other.address}/open/in" for other in (other_port, other_host)
              for joint in ("", "%2fopen%2f", "\\"))]
    assert [(url, place) for url in urls for place in ("source", "target")
            if not is_refused(site, **{place: url})] == []
    assert web.requests == other_port.requests == other_host.requests == []

    web.put("open/a b", b"x")
    urls = [f"http://{here}/open/a%20b", f"HTTP://{here}/%6fpen/a%20b?q=/../..", f"http://name:word@{here}/open/a%20b",
            f"file://{folder}/open/a%20b"]
    activity = ends(site.one, staged("cat in*", *(stage(f"in{n}", url) for n, url in enumerate(urls))))
    assert site.one.output(activity) == "xxxx"


def test_an_entry_names_one_host(allowing, web):
    site = allowing(web.url().replace("127.0.0.1", "localhost"))
    assert "staging.allow" in is_refused(site, source=web.put("in", b"data"))


def test_a_redirect_cannot_leave_the_list(allowing, web, new_web):
    other = new_web()
    site = allowing(web.url("open/"))
    web.put("private", b"private")
    for location in (other.url("private"), "/private", "../private", "/open/%2e%2e/private",
                     f"http://{web.address}@{other.address}/private"):
        web.redirects = {"open/first": "/open/second", "open/second": location}
        for place in ("source", "target"):
            document = staged("echo mine >file", stage("file", **{place: web.url("open/first")}))
            assert "staging.allow" in failure(site.one, document), (location, place)
    assert {each.path for each in web.requests} == {"/open/first", "/open/second"} and other.requests == []

    web.redirects = {"open/first": web.put("open/in", b"data")}
    assert site.one.output(ends(site.one, staged("cat in", stage("in", web.url("open/first"))))) == "data"


def test_a_link_cannot_leave_the_list(allowing, folder):
    site, inside = allowing(f"file://{folder}/open/"), folder / "open"
    inside.mkdir()
    inside.chmod(0o777)
    write(folder / "private", "private", 0o666)
    write(inside / "real", "data")
    for name, target in [("file", "../private"), ("up", ".."), ("dangling", "../new"), ("near", "real")]:
        (inside / name).symlink_to(target)
    for place, name in [("source", "file"), ("source", "up/private"), ("target", "file"), ("target", "up/new"),
                        ("target", "up/sub/new"), ("target", "up/")]:
        document = staged("echo mine >file", stage("file", **{place: f"file://{inside}/{name}"}))
        assert "staging.allow" in failure(site.one, document), (place, name)
    site.one.finish(site.one.submit(staged("echo mine >file", stage("file", target=f"file://{inside}/dangling"))))
    assert {each.name for each in folder.iterdir()} == {"open", "private"}
    assert (folder / "private").read_text() == "private"
    assert site.one.output(ends(site.one, staged("cat in", stage("in", f"file://{inside}/near")))) == "data"


def test_the_list_is_checked_again_before_each_transfer(allowing, web, gate):
    site = allowing(web.url())
    activity = gate.enter(site.one, extensions=stage("stdout", target=web.url()))
    site.stop()
    site.configure({})
    site.start()
    gate.open()
    assert "staging.allow" in has_ended(site.one, activity, "StagingFailed")["Reason"] and web.requests == []


def test_one_users_transfers_do_not_hold_up_anothers(allowing, web):
    site, brake = allowing(web.url(), **{"staging.parallel_per_user": 1, "staging.parallel": 2}), web.brake()
    for name in ("first", "second"):
        site.one.submit(staged(":", stage("in", web.put(name, b"data"))))
        brake.wait()
    ends(site.two, staged(":", stage("in", web.put("theirs", b"data"))))
    assert web.asked() == ["first", "theirs"]


def test_only_the_owner_and_admins_upload(site):
    activity = site.one.submit(staged("stat -c %U in sub sub/admins", stage("in", UPLOAD)))
    for caller, statuses in [(site.caller(), (401, 401)), (site.two, (404, 404)), (site.sharer, (404, 404)),
                             (site.monitor, (403, 200))]:
        assert (put(caller, activity, "in").status, caller.get(route(activity)).status) == statuses
    assert site.one.get(route(activity)).json == {"Files": []}
    assert [put(site.admin, activity, "sub/admins").status, put(site.one, activity, "in").status] == [201, 201]
    has_ended(site.one, activity)
    assert site.one.output(activity).split() == [ONE] * 3
