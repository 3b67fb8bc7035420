"""A caller gives their jobs and transfers a proxy or a token, and renews it."""
import contextlib
import ssl
import time

import pytest

from harness.documents import script
from harness.rest import ok, refusal, send, shell, submit
from harness.waiting import eventually
from site_mode.pki import pem, write
from site_mode.xrootd import Storage
from staging.servers import Web

PRINT_BOTH = 'grid-proxy-info -identity; cat "$BEARER_TOKEN_FILE"'


def stored(site):
    return b"".join(each.read_bytes() for each in site.state.glob("state.db*"))


def storage_site(new_site, *urls, **settings):
    return new_site({"staging.allow": urls, "staging.ca_dir": "certificates", **settings}).start()


def test_a_running_job_finds_the_current_proxy_and_token(start_site, gate, folder):
    site = start_site()
    proxy = site.pki.proxy(site.pki.user("User One"))
    tokens = [site.issuer.token(), site.issuer.token()]
    assert "the proxy is delegated until" in site.client(proxy, "delegate")
    site.client(proxy, "delegate", "--token", write(folder / "token", tokens[0] + "\n"))
    activity = gate.enter(site.one, before=PRINT_BOTH, then='echo; cat "$BEARER_TOKEN_FILE"')
    ok(site.one, "PUT", "delegation", {"Token": tokens[1]})
    gate.open()
    site.one.finish(activity)
    assert site.one.output(activity).split("\n") == [proxy.name, *tokens]
    assert not any(secret.encode() in stored(site) for secret in (*tokens, "PRIVATE KEY"))

    others = site.sharer.submit(script('echo "[$X509_USER_PROXY$BEARER_TOKEN_FILE]"'))
    site.sharer.finish(others)
    assert site.sharer.output(others) == "[]\n" and ok(site.sharer, "GET", "delegation") == {}
    assert site.client(proxy, "delegate", "--remove") == "nothing is delegated\n"
    assert not any(site.jobs.glob("*/.delegations/*"))


def test_a_delegation_is_for_one_vo_and_outlasts_a_restart(new_site, pki):
    site = new_site({"vos.alpha.members": ["/alpha/*"]}).start()
    proxy = pki.voms_proxy(pki.user("User One"), "/alpha/Role=NULL")
    site.client(proxy, "delegate")
    site.crash()
    site.start()
    assert "for the VO alpha is delegated" in site.client(proxy, "delegate", "--show")
    assert ok(site.one, "GET", "delegation") == {}
    file, = site.jobs.glob("*/.delegations/*/x509/proxy")
    assert file.stat().st_mode & 0o777 == 0o600 and pem(pki.user("User One").key) not in file.read_text()
    assert ok(site.caller(type(proxy)(file, "")), "GET", "me")["Vo"] == "alpha"


def test_what_is_not_the_callers_or_is_not_valid_is_refused(new_site, pki):
    site = new_site().start()
    own = pki.user("User One")
    assert "only your own" in site.client(own, "delegate", "--proxy", pki.user("User Two").path, fails=True)
    assert "revoked" in site.client(own, "delegate", "--proxy", pki.revoked.path, fails=True)
    for offer, complaint in [({"Proxy": pki.proxy(own).chain}, "not for a recent request"), ({}, "give a Proxy"),
                             ({"Proxy": pki.proxy(own).path.read_text()}, "has a private key"),
                             ({"Proxy": "nonsense"}, "PEM"), ({"Token": "opaque"}, "TokenExpiry is needed"),
                             ({"Token": "a\r\nb"}, "no bearer token"),
                             ({"Token": site.issuer.token(exp=1)}, "expired")]:
        reply = send(site.one, "PUT", "delegation", offer)
        assert reply.status == 400 and complaint in reply.json["Error"]
    assert ok(site.one, "GET", "delegation") == {} and refusal(site.monitor, "POST", "delegation/request")[0] == 403


@pytest.mark.parametrize("is_the_jobs_own", [False, True])
def test_an_output_waits_for_a_new_credential(new_site, pki, folder, is_the_jobs_own):
    with contextlib.closing(Web(folder, pki.host.path)) as web:
        site = storage_site(new_site, web.url())
        old, new = site.issuer.token(exp=int(time.time()) + 3), site.issuer.token()
        web.authorization = f"Bearer {new}"
        output = {"Name": "out", "Url": web.url("out"), **({"Token": old} if is_the_jobs_own else {})}
        if not is_the_jobs_own:
            ok(site.one, "PUT", "delegation", {"Token": old})
        activity = submit(site.one, shell("sleep 3; echo done >out", Outputs=[output]))
        eventually(lambda: ok(site.one, "GET", f"jobs/{activity}/why")["Diagnosis"] == "CredentialExpired")
        eventually(lambda: not any(site.jobs.glob("*/.delegations/*/*/*")))
        assert old.encode() not in stored(site) and len(web.asked("PUT")) == 1
        site.client(pki.user("User One"), "delegate", "--token", write(folder / "token", new))
        assert site.one.finish(activity)["Outcome"] == "Succeeded" and web.read("out") == b"done\n"


def awaits_credential(site, activity):
    eventually(lambda: ok(site.one, "GET", f"jobs/{activity}/why")["Diagnosis"] == "CredentialExpired")


def sending_to(web):
    return shell("cat go >out", Inputs=[{"Name": "go"}], Outputs=[{"Name": "out", "Url": web.url("out")}])


def test_a_renewal_reaches_a_job_from_before_its_vo_was_defined_through_tls_1_2(new_site, pki, folder):
    with contextlib.closing(Web(folder, pki.host.path)) as web:
        web.tls.maximum_version, web.tls.verify_mode = ssl.TLSVersion.TLSv1_2, ssl.CERT_REQUIRED
        web.tls.verify_flags |= ssl.VERIFY_ALLOW_PROXY_CERTS
        web.tls.load_verify_locations(capath=pki.ca_dir)
        site, proxy = storage_site(new_site, web.url()), pki.proxy(pki.user("User One"))
        activity = submit(site.one, sending_to(web))
        site.client(proxy, "delegate", "--lifetime", "5s")
        eventually(lambda: not any(site.jobs.glob("*/.delegations/*/x509/proxy")))
        send(site.one, "PUT", f"jobs/{activity}/files/go", "1")
        awaits_credential(site, activity)
        site.configure({"staging.allow": [web.url()], "vos.locals.members": ["/O=Grid/CN=User One"]})
        site.reload()
        site.client(proxy, "delegate")
        assert site.one.finish(activity)["Outcome"] == "Succeeded"


def test_a_token_that_expired_before_the_job_came_excuses_no_refusal_of_the_proxy(new_site, pki, folder):
    with contextlib.closing(Web(folder, pki.host.path)) as web:
        site = storage_site(new_site, web.url())
        expiry = int(time.time()) + 5
        ok(site.one, "PUT", "delegation", {"Token": site.issuer.token(exp=expiry)})
        site.client(pki.proxy(pki.user("User One")), "delegate")
        eventually(lambda: time.time() > expiry + 1)
        web.faults["in"] = [403]
        activity = submit(site.one, shell("true", Inputs=[{"Name": "in", "Url": web.put("in", b"1")}]))
        assert site.one.finish(activity)["Outcome"] == "StagingFailed"


def test_a_lost_key_fails_the_check_and_makes_transfers_wait(new_site, pki, folder):
    with contextlib.closing(Web(folder, pki.host.path)) as web:
        site = storage_site(new_site, web.url())
        token = site.issuer.token()
        web.authorization = f"Bearer {token}"
        ok(site.one, "PUT", "delegation", {"Token": token})
        activity = submit(site.one, sending_to(web))
        site.stop()
        (site.state / "credentials.key").unlink()
        assert "FAILED  credential_key_file" in site.gridgated("--check").stdout
        send(site.start().one, "PUT", f"jobs/{activity}/files/go", "1")
        awaits_credential(site, activity)
        ok(site.one, "PUT", "delegation", {"Token": token})
        assert site.one.finish(activity)["Outcome"] == "Succeeded"


def test_a_job_waits_while_the_key_is_not_the_one_that_sealed_its_credentials(new_site, pki, folder):
    with contextlib.closing(Web(folder)) as web:
        site = new_site({"staging.allow": [web.url()], "credential_key_file": "key"})
        site.write("key", "a" * 32, 0o600)
        inputs = [{"Name": "go"}, {"Name": "in", "Url": web.put("in", b"1"), "Token": "s3cret"}]
        activity = submit(site.start().one, shell("cat in", Inputs=inputs))
        assert b"s3cret" not in stored(site) and not (site.state / "credentials.key").exists()
        site.stop()
        site.write("key", "b" * 32, 0o600)
        assert send(site.start().one, "PUT", f"jobs/{activity}/files/go", "").status == 201
        eventually(lambda: "put that key back" in site.one.status(activity).get("Reason", ""))
        site.stop()
        site.write("key", "a" * 32, 0o600)
        assert site.start().one.finish(activity)["Outcome"] == "Succeeded"


@pytest.mark.parametrize("has_checksums", [True, False])
def test_files_go_to_and_from_xrootd_by_its_redirector_with_a_proxy(new_site, pki, has_checksums):
    with Storage(pki, has_checksums) as storage:
        door = f"davs://127.0.0.1:{storage.door}/data/"
        site = storage_site(new_site, door)
        storage.put("in", "stars\n")
        work = shell("rev in >out", Inputs=[{"Name": "in", "Url": door + "in"}],
                     Outputs=[{"Name": "out", "Url": door + "new/folders/out"}])
        assert "staging.redirects" in site.one.finish(submit(site.one, work))["Reason"]
        site.configure({"staging.allow": [door], "staging.ca_dir": "certificates",
                        "staging.redirects": [f"https://127.0.0.1:{storage.port - 5}-{storage.port + 5}"]})
        site.reload()
        assert "status 40" in site.one.finish(submit(site.one, work))["Reason"]
        site.client(pki.proxy(pki.user("User One")), "delegate")
        ended = site.one.finish(submit(site.one, work))
        assert ended["Outcome"] == "Succeeded", ended["Reason"]
        assert (storage.data / "new/folders/out").read_text() == "srats\n"
        (storage.data / "in").unlink()
        assert "status 404" in site.one.finish(submit(site.one, work))["Reason"]
