"""Each scheme, in and out."""
import pytest

from harness.documents import JSDL
from staging.jobs import download, ends, failure, login, login_for, noise, stage, staged

SCHEMES = ["http", "https", "ftp", "sftp", "scp", "file"]
CONTENT = noise(300_000)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_files_come_in_and_go_out_byte_for_byte(service, serve, scheme):
    server = serve(scheme)
    credential, odd = login_for(server), "zażółć 100% #1"
    ends(service, staged(
        f"cat deep/er/in deep/er/in >out; cp out '{odd}'",
        stage("deep/er/in", source=server.put(f"sub/{odd}", CONTENT), credential=credential),
        stage("empty", server.put("empty", b""), server.url("empty again"), credential=credential),
        stage("out", target=server.url("result"), credential=credential),
        stage(odd, target=server.url(), credential=credential)))
    assert server.read("result") == server.read(odd) == CONTENT * 2
    assert server.read("empty again") == b""


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_missing_source_fails_the_job_before_it_runs(service, serve, folder, scheme):
    server = serve(scheme)
    reason = failure(service, staged(f"touch {folder}/ran",
                                     stage("in", source=server.url("absent"), credential=login_for(server))))
    assert server.url("absent") in reason and not (folder / "ran").exists()


def test_a_job_with_staging_needs_no_program(service, web, serve):
    ftp = serve("ftp")
    copy = stage("file", web.put("in", CONTENT), ftp.url("out"))
    copy = copy.replace("</Target>", login() + "</Target>")
    ends(service, f'<JobDefinition xmlns="{JSDL}"><JobDescription>{copy}</JobDescription></JobDefinition>')
    assert ftp.read("out") == CONTENT
    assert not any("Authorization" in each.headers for each in web.requests)


def test_a_reply_without_a_length_is_read_to_its_end(service, web):
    web.tells_length = False
    assert download(service, ends(service, staged(":", stage("in", web.put("in", CONTENT)))), "in") == CONTENT


def test_redirects_are_followed_both_ways(service, web, serve):
    secure = serve("https")
    web.redirects = {"first": "/second", "second": secure.put("in", CONTENT), "out": secure.url("out")}
    ends(service, staged(":", stage("file", web.url("first"), web.url("out"))))
    assert secure.read("out") == CONTENT


@pytest.mark.parametrize("scheme", ["file", "ftp"])
def test_a_redirect_leads_only_to_http(service, web, serve, scheme):
    other = serve(scheme)
    web.redirects["in"] = other.put("in", CONTENT)
    assert web.url("in") in failure(service, staged(":", stage("in", web.url("in"))))
    assert web.asked() == ["in"] and other.starts == []


def test_a_loop_of_redirects_ends(service, web):
    web.redirects["in"] = "/in"
    assert "redirect" in failure(service, staged(":", stage("in", web.url("in"))))


@pytest.mark.parametrize("issue", [lambda pki: pki.server(pki.foreign_ca), lambda pki: pki.server(pki.ca, "127.0.0.2")],
                         ids=["unknown CA", "another name"])
def test_an_untrusted_https_server_is_asked_nothing(service, serve, authority, issue):
    server = serve("https", issue(authority))
    assert "certificate" in failure(service, staged(":", stage("in", server.put("in", CONTENT))))
    assert server.requests == []


@pytest.mark.parametrize("scheme", ["sftp", "scp"])
def test_an_unknown_ssh_host_gets_no_password(service, serve, scheme):
    server = serve(scheme, known=False)
    assert "known_hosts" in failure(service, staged(":", stage("in", server.put("in", CONTENT), credential=login())))
    assert server.passwords == []


def test_another_scheme_is_refused_by_name(service, web):
    said = service.refusal("submit", "-", input=staged(":", stage("in", f"gsiftp://{web.address}/in")))
    assert "gsiftp" in said and web.requests == []
