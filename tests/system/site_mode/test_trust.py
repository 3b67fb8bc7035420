"""Signing policies, certificates that change by themselves, and the tokens of WLCG and SciTokens."""
import pytest

from harness.feeds import metrics
from harness.rest import ok
from harness.waiting import eventually
from site_mode.issuer import SCITOKENS, Issuer
from site_mode.pki import PAST, pem, write

ALL = ["Read", "ReadFiles", "Submit", "Cancel", "Modify"]


def file_of(site, authority, suffix):
    text = pem(authority.certificate)
    hashed, = (each for each in (site.folder / "certificates").glob("*.0") if each.read_text() == text)
    return hashed.with_suffix(suffix)


def restrict(site, authority, *subjects):
    names = " ".join(f'"{each}"' for each in subjects)
    write(file_of(site, authority, ".signing_policy"),
          f"# A comment\naccess_id_CA X509 '{authority.name}'\npos_rights globus CA:sign\n"
          f"cond_subjects globus '{names}'\n")


def test_a_ca_vouches_only_for_the_names_in_its_policy(new_site, pki):
    site = new_site()
    restrict(site, pki.ca, "/O=Grid/CN=User ?ne", "/O=Grid/CN=Intermediate CA", "/O=Grid/CN=Own CA")
    restrict(site, pki.intermediate, "/o=grid/cn=User*")
    site.start()
    own_ca = pki.issue("/O=Grid/CN=Own CA", pki.ca, "intermediate", is_ca=True)
    assert site.caller(pki.proxy(pki.user("User One"))).knock() == 200
    assert site.caller(pki.issue("/O=Grid/CN=User Two", pki.intermediate)).knock() == 200
    for refused in (pki.user("Admin"), pki.issue("/O=Grid/CN=Admin", pki.intermediate),
                    pki.issue("/O=Grid/CN=Admin", own_ca)):
        assert "signing policy does not let" in site.caller(refused).get("/v1/me").json["Error"]


def test_a_site_can_require_a_policy(new_site, pki):
    site = new_site({"tls.require_signing_policies": True})
    restrict(site, pki.ca, "/O=Grid/*")
    assert f"lack of a signing policy: {pki.intermediate.name}" in site.gridgated("--check").stdout
    site.start()
    assert site.one.knock() == 200 and site.caller(pki.issue("/O=Grid/CN=User Two", pki.intermediate)).knock() == 401


def test_new_crls_and_host_certificates_need_no_signal(new_site, pki):
    site = new_site().start()
    expiry = f'crl_expiry_timestamp_seconds{{ca="{pki.ca.name}"}}'
    before = metrics(site.admin)
    write(file_of(site, pki.intermediate, ".r0"), "half a file")
    write(file_of(site, pki.ca, ".r0"), pki.ca.crl(pki.user("User One"), days=(-1, 3)))
    site.present(pki.issue(pki.host.name, pki.ca, "host", days=(-1, 40), extensions=[
        (pki.host.certificate.extensions[-1].value, False)]))
    eventually(lambda: site.one.knock() == 401 and metrics(site.admin)["certificate_expiry_timestamp_seconds"] > before[
        "certificate_expiry_timestamp_seconds"] + 86400)
    after = metrics(site.admin)
    assert after[expiry] < before[expiry] and after["failed_logins_total"] > 0
    assert site.caller(pki.revoked_by_intermediate).knock() == 401


def test_the_check_names_a_crl_that_has_expired(new_site, pki):
    site = new_site()
    assert "tls.ca_dir: 2 CAs, 2 with a CRL and 0 with a signing policy" in site.gridgated("--check").stdout
    write(file_of(site, pki.ca, ".r0"), pki.ca.crl(days=PAST))
    assert f"FAILED  tls.ca_dir: the CRL of {pki.ca.name} expired" in site.gridgated("--check").stdout


def rights(site, **claims):
    reply = site.bearer("someone", **{"wlcg.groups": ["/beta"], **claims}).get("/v1/me")
    return reply.json["Rights"] if reply.status == 200 else reply.status


@pytest.mark.parametrize("claims, expected", [
    ({"kind": "at+jwt"}, ALL), ({"kind": "at+jwt", "key_id": "ec"}, ALL), ({"kind": "logout+jwt"}, 401),
    ({**SCITOKENS, "scope": "condor:/READ condor:/WRITE"}, ALL), ({**SCITOKENS, "scope": "condor:/READ"}, ALL[:2]),
    ({"wlcg.ver": "1.2"}, ALL), ({"wlcg.ver": "2.0"}, 401), ({"wlcg.ver": "10"}, 401),
    ({"aud": "https://wlcg.cern.ch/jwt/v1/any"}, 401), ({"scope": "openid"}, 403)], ids=str)
def test_tokens_are_judged_as_the_profiles_say(site, claims, expected):
    assert rights(site, **claims) == expected


def test_a_site_can_opt_in_to_any_audience_and_to_groups_alone(new_site):
    site = new_site({"auth.any_audience": True, "auth.group_issuers": ["ISSUER"]}).start()
    assert rights(site, aud="https://wlcg.cern.ch/jwt/v1/any") == rights(site, aud="ANY") == ALL
    assert rights(site, scope="openid") == rights(site, scope=None) == ALL
    assert rights(site, scope="compute.read") == ALL[:2] and rights(site, scope="storage.read:/") == 403
    assert site.bearer(scope=None).knock() == 403


@pytest.mark.parametrize("place", ["/vo/.well-known/openid-configuration", "/.well-known/openid-configuration/vo",
                                   "/.well-known/oauth-authorization-server/vo"])
def test_keys_are_found_at_each_place_and_kept_through_a_restart(new_site, pki, place):
    with Issuer(pki.host, "vo", place) as issuer:
        site = new_site(issuer=issuer).start()
        assert ok(site.bearer(), "GET", "me")["Rights"] == ALL
        issuer.is_down = True
        site.stop()
        assert site.start().bearer().knock() == 200
