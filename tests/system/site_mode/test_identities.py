"""Each kind of credential, and the account that it leads to."""
from contextlib import closing

import pytest

from harness.documents import job
from harness.soap import Reply, bearer, connect, create_activity
from harness.waiting import eventually
from site_mode.caller import PASSWORD, REFUSAL, basic, username_token
from site_mode.deployment import GRIDMAP, ONE, THREE, TWO
from site_mode.issuer import AUDIENCE, SCITOKENS, Issuer, ec_key
from site_mode.pki import VOMS_ATTRIBUTES

CERTIFICATES = {
    "plain": lambda pki: pki.user("User One"),
    "from an intermediate": lambda pki: pki.issue("/O=Grid/CN=User One", pki.intermediate),
    "from an intermediate that only the caller has": lambda pki: pki.issue(
        "/O=Grid/CN=User One", pki.issue("/O=Grid/CN=Other CA", pki.ca, "intermediate", is_ca=True)),
    "proxy": lambda pki: pki.proxy(pki.user("User One")),
    "proxy of a proxy": lambda pki: pki.proxy(pki.proxy(pki.user("User One"))),
    "proxy that adds a CN of its choice": lambda pki: pki.crafted_proxy(pki.user("User One"),
                                                                        "/O=Grid/CN=User One/CN=User Two"),
    "VOMS proxy of a name that has its own line": lambda pki: pki.voms_proxy(pki.user("User One"), "/alpha"),
}


def with_attributes_of(pki, holder, bearer_name):
    """A proxy into which the VOMS attributes of `holder` have been copied."""
    certificate = pki.voms_proxy(pki.user(holder), "/alpha").certificate
    attributes = certificate.extensions.get_extension_for_oid(VOMS_ATTRIBUTES).value
    return pki.crafted_proxy(pki.user(bearer_name), extensions=[(attributes, False)])


FALSE_ATTRIBUTES = {
    "unlisted server": lambda pki, user: pki.voms_proxy(user, "/alpha", server=pki.user("User Two")),
    "forged server": lambda pki, user: pki.voms_proxy(user, "/alpha",
                                                      server=pki.issue(pki.voms.name, pki.foreign_ca, "forger")),
    "unlisted VO": lambda pki, user: pki.voms_proxy(user, "/delta", "/alpha/Role=production"),
    "expired": lambda pki, user: pki.voms_proxy(user, "/alpha", flags=["-pastac", "5:00", "-vomslife", "1"]),
    "another's": lambda pki, user: with_attributes_of(pki, "User One", "Member"),
}


@pytest.mark.parametrize("kind", CERTIFICATES)
def test_a_certificate_or_proxy_is_known_by_the_end_entitys_name(site, kind):
    activity = site.caller(CERTIFICATES[kind](site.pki)).submit(job("true"))
    assert site.one.finish(activity)["OwnerName"] == ONE


@pytest.mark.parametrize("attributes, account", [
    (["/alpha/Role=production/Capability=NULL", "/alpha/Role=NULL/Capability=NULL"], TWO),
    (["/alpha/analysis/Role=NULL/Capability=NULL", "/alpha/Role=production/Capability=NULL"], THREE),
    (["/alpha/Role=NULL/Capability=NULL"], THREE),
])
def test_the_first_voms_attribute_with_a_line_chooses_the_account(site, attributes, account):
    assert site.caller(site.pki.voms_proxy(site.pki.user("Member"), *attributes)).account() == account


def test_voms_attributes_pass_to_their_holders_further_proxies(site):
    proxy = site.pki.voms_proxy(site.pki.user("Member"), "/alpha")
    assert site.caller(site.pki.proxy(proxy)).account() == THREE
    assert site.caller(with_attributes_of(site.pki, "Member", "Member")).account() == THREE


@pytest.mark.parametrize("kind", FALSE_ATTRIBUTES)
def test_voms_attributes_that_fail_count_for_nothing(site, kind):
    reply = site.caller(FALSE_ATTRIBUTES[kind](site.pki, site.pki.user("Member"))).get("/v1/jobs")
    assert reply.status == 403 and "VOMS" in reply.json["Error"]


def test_a_mapped_name_is_admitted_though_its_attributes_fail(site):
    assert site.caller(FALSE_ATTRIBUTES["forged server"](site.pki, site.pki.user("User One"))).account() == ONE


@pytest.mark.parametrize("claims, account", [
    ({}, ONE),
    ({"key_id": "ec"}, ONE),
    ({"subject": "two", **SCITOKENS}, TWO),
    ({"subject": "two", "key_id": "ec", **SCITOKENS}, TWO),
    ({"aud": ["urn:example:other", AUDIENCE], "nbf": None}, ONE),
    ({"wlcg.groups": ["/beta"]}, ONE),
    ({"subject": "member", "wlcg.groups": ["/unmapped", "/gamma", "/beta"]}, TWO),
    ({"subject": "member", "wlcg.groups": ["/beta", "/gamma"]}, THREE),
], ids=str)
def test_a_token_is_mapped_by_its_subject_or_else_its_groups(site, claims, account):
    assert site.bearer(**claims).account() == account


def test_a_password_is_one_identity_in_either_form(site):
    activity = site.caller(security=username_token("portal")).submit(job("true"))
    assert site.caller(headers=basic("portal")).finish(activity)["OwnerName"] == TWO


def test_a_token_or_password_outranks_a_certificate(site):
    certificate = site.pki.user("User One")
    assert site.caller(certificate, token=site.issuer.token("two")).account() == TWO
    assert site.caller(certificate, headers=basic("portal")).account() == TWO
    activity = site.caller(certificate, security=username_token("portal")).submit(job("true"))
    assert site.admin.finish(activity)["OwnerName"] == TWO
    site.caller(certificate, security=username_token("nobody")).call(create_activity(job("true"))).fault(REFUSAL)


def test_credentials_do_not_outlive_their_request(site):
    with closing(connect(site.caller())) as connection:
        for headers in (bearer(site.issuer.token()), basic("portal")):
            for sent, status in [(headers, 200), ({}, 401)]:
                connection.request("GET", "/v1/queues", headers=sent)
                assert Reply(connection.getresponse()).status == status


def test_keys_are_kept_and_outlast_an_outage_and_are_fetched_again_after_a_rotation(new_site, pki):
    with Issuer(pki.host) as issuer:
        site = new_site(issuer=issuer).start()
        assert [site.bearer().knock() for _ in range(20)] == [200] * 20
        assert issuer.requests.count("/keys") == 1

        old, issuer.keys, issuer.is_down = site.bearer(), {"new": ec_key()}, True
        new = site.bearer(key_id="new")
        assert {new.knock() for _ in range(20)} <= {401, 503}  # the second if it was time to ask the issuer again
        assert len(issuer.requests) < 20
        assert old.knock() == 200

        issuer.is_down = False
        eventually(lambda: new.knock() == 200)
        assert old.knock() == 401


@pytest.mark.parametrize("make", [lambda pki: pki.server(pki.foreign_ca), lambda pki: pki.server(pki.ca, "127.0.0.2")],
                         ids=["foreign", "another name"])
def test_keys_are_not_taken_from_a_server_that_cannot_prove_itself(new_site, pki, make):
    with Issuer(make(pki)) as impostor:
        assert new_site(issuer=impostor).start().bearer().knock() == 503  # as for an issuer that is down
        assert impostor.requests == []


def test_one_issuer_cannot_speak_for_another(new_site, pki, issuer):
    with Issuer(pki.host) as second:
        site = new_site({"auth.issuers": [issuer.url, second.url]},
                        gridmap=f'{GRIDMAP}"token:{second.url},*" {THREE}').start()
        assert site.caller(token=second.token("one", "ec")).account() == THREE
        assert site.caller(token=second.token("one", "ec", iss=issuer.url)).knock() == 401


def test_the_password_command_keeps_salted_hashes_that_only_root_reads(new_site):
    site = new_site(users=["portal", "stranger"]).start()
    file = site.folder / "passwords"
    hashes = dict(line.split(":") for line in file.read_text().splitlines())
    assert hashes.keys() == {"portal", "stranger"} and hashes["portal"] != hashes["stranger"]
    assert all(each.startswith("$y$") and PASSWORD not in each for each in hashes.values())
    assert (file.stat().st_uid, file.stat().st_mode & 0o777) == (0, 0o600)

    old, new = site.caller(headers=basic("portal")), site.caller(headers=basic("portal", "żółw 2"))
    assert old.knock() == 200
    site.set_password("portal", "żółw 2")
    assert "reloaded" in site.reload()
    assert (old.knock(), new.knock()) == (401, 200)
    assert site.gridgated("--remove-password", "portal").returncode == 0
    assert "reloaded" in site.reload()
    assert new.knock() == 401

    for name, password in [("a:b", "x"), ("a\nb", "x"), ("empty", "")]:
        assert site.gridgated("--set-password", name, input=password + "\n").returncode != 0
    assert file.read_text() == f"stranger:{hashes['stranger']}\n"


def test_an_unknown_name_is_answered_as_a_wrong_password(site):
    known, unknown = (site.caller(headers=basic(name, "no"), source="127.0.0.2").get("/v1/jobs")
                      for name in ("portal", "absent"))
    assert known.status == unknown.status == 401
    assert known.content == unknown.content.replace(b"absent", b"portal")


@pytest.mark.parametrize("guesses, spared", [
    ([("portal", 2)] * 5, [("portal", 3), ("stranger", 2)]),
    ([(f"name{number}", 2) for number in range(50)], [("portal", 3)]),
    ([("portal", 10 + number) for number in range(50)], [("stranger", 2)]),
], ids=["one name from one address", "one address", "one name"])
def test_guessing_is_throttled_for_a_while(new_site, guesses, spared):
    """A guess is a name and the last byte of the address that it comes from."""
    def knock(name, host, password=PASSWORD):
        return site.caller(headers=basic(name, password), source=f"127.0.0.{host}").knock()

    def shuts_out_the_owner():
        assert {knock(*guess, "no") for guess in guesses} == {401}
        return knock("portal", 2) == 401

    site = new_site(gridmap=f"{GRIDMAP}user:stranger {ONE}", users=["portal", "stranger"]).start()
    eventually(shuts_out_the_owner)
    assert {knock(*other) for other in spared} == {200}
    eventually(lambda: knock("portal", 2) == 200)
