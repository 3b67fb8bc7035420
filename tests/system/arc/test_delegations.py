"""Delegations that go by ids."""
import time

from arc.arex import Arex, shell, signed, waiting
from harness.rest import ok
from harness.waiting import eventually

SHOW = 'openssl x509 <"$X509_USER_PROXY"'


def using(delegation, commands=SHOW):
    return shell(commands, f"(delegationid={delegation})(runtimeenvironment=ENV/PROXY)")


def first_of(certificates):
    return "".join(certificates.partition("-----END CERTIFICATE-----\n")[:2])


def test_each_job_has_the_proxy_that_it_names_and_gets_its_renewals(new_site, pki, folder):
    site = new_site().start()
    arex, signer = Arex(site.one), pki.user("User One")
    (first, old), (second, other) = arex.delegate(signer), arex.delegate(signer)
    pause = f"until [ -e {folder}/go ]; do sleep 0.1; done"
    ids = [arex.submit(using(each, f"{SHOW}; touch {folder}/{each}; {pause}; {SHOW}")) for each in (first, second)]
    eventually(lambda: (folder / first).exists() and (folder / second).exists())
    site.crash()
    site.start()
    assert arex.act("delegations", ids[0])[0]["delegation_id"] == [first]
    assert sorted(arex.delegations()) == sorted([first, second]) and ok(site.one, "GET", "delegation") == {}
    _, new = arex.delegate(signer, first)
    assert arex.ok("POST", f"delegations/{first}?action=get", "").content.decode() == new
    (folder / "go").touch()
    assert [arex.finish(id) for id in ids] == ["FINISHED"] * 2 and "ProxyExpirationTime" in arex.info(ids[0])
    assert [arex.read(id) for id in ids] == [first_of(old) + first_of(new), 2 * first_of(other)]

    arex.ok("POST", f"delegations/{first}?action=delete", "", 202)
    assert arex.delegations() == [second] and not any(site.jobs.glob(f"*/.delegations/*{first}"))
    site.administer("ban", "/O=Grid/CN=User One")
    assert not any(site.jobs.glob("*/.delegations/*"))


def test_only_env_proxy_shows_a_job_its_proxy(arex, arc_site):
    id, _ = arex.delegate(arc_site.pki.user("User One"))
    assert arex.printed_by(shell('echo "[$X509_USER_PROXY]"', f"(delegationid={id})")) == "[]\n"
    commands = 'grid-proxy-info -identity; stat -c %a "$X509_USER_CERT"; echo $X509_CERT_DIR'
    assert arex.printed_by(using(id, commands)).split("\n") == [
        "/O=Grid/CN=User One", "600", str(arc_site.folder / "certificates"), ""]


def test_a_delegation_is_its_makers_alone_and_is_listed_only_while_it_is_valid(arex, arc_site, pki):
    id, _ = arex.delegate(pki.user("User One"), seconds=3)
    other = Arex(arc_site.sharer)
    assert other.delegations() == [] and "not one of yours" in other.refusal(using(id))
    for action in ("get", "renew", "delete"):
        assert other.send("POST", f"delegations/{id}?action={action}", "").status == 404

    request = arex.ok("POST", "delegations?action=new", "", 201)
    unsigned = request.headers["location"].partition("new/")[2]
    assert "location" in list(request.headers) and unsigned not in arex.delegations()
    assert arex.send("POST", f"delegations/{unsigned}?action=get", "").status == 404
    assert "only your own" in arex.send("PUT", f"delegations/{unsigned}",
                                        signed(request.content, pki.user("Sharer"))).reason
    assert "not one of yours" in arex.refusal(using(unsigned))

    eventually(lambda: id not in arex.delegations() and not any(arc_site.jobs.glob(f"*/.delegations/*{id}/*/*")))
    arex.delegate(pki.user("User One"), id)
    assert id in arex.delegations()


def test_a_caller_with_a_token_may_delegate_any_proxy_or_a_token(arc_site, pki):
    arex = Arex(arc_site.bearer("two"), "1.1")
    proxy, _ = arex.delegate(pki.user("Sharer"))
    old, new = arc_site.issuer.token(), arc_site.issuer.token(exp=int(time.time()) + 99)
    reply = arex.ok("POST", "delegations?action=new&type=jwt", "", 201, X_Token_Delegation=old)
    token = reply.headers["location"].rpartition("/")[2]
    assert (arex.delegations("?type=x509"), arex.delegations("?type=jwt")) == ([proxy], [token])
    assert Arex(arex.caller).delegations() == [proxy]
    assert arex.send("POST", f"delegations/{token}?action=get", "").status == 404
    for header, status in [(old, 201), (f"Bearer {new}", 200)]:
        arex.ok("POST", f"delegations/{token}?action=renew", "", status, X_Token_Delegation=header)
    id = arex.submit(shell('cat "$BEARER_TOKEN_FILE"', "(runtimeenvironment=ENV/PROXY)"), f"&delegation_id={token}")
    assert arex.finish(id) == "FINISHED" and arex.read(id) == new
    assert "second delegation" in arex.refusal(
        f"<ActivityDescription><DataStaging><DelegationID>{proxy}</DelegationID><InputFile><Name>a</Name><Source>"
        f"<DelegationID>{token}</DelegationID></Source></InputFile></DataStaging></ActivityDescription>")
    assert arex.act("delegations", arex.submit(waiting()))[0]["delegation_id"] == []
