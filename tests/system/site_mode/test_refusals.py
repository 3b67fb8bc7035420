"""Who is refused on every route."""
import time
from contextlib import closing

import pytest
from lxml import etree

from harness import soap
from harness.documents import job, reservation
from harness.places import ROOT
from harness.records import tomorrow
from harness.soap import find
from site_mode.caller import REFUSAL, basic, username_token
from site_mode.issuer import SCOPES, Issuer, ec_key
from site_mode.pki import FUTURE, LIMITED, PAST, rsa_key
from site_mode.routes import UNKNOWN, cancel_reservation, not_refusing, routes

NAME = "/O=Grid/CN=User One"

BAD_CERTIFICATES = {
    "expired": lambda pki: pki.issue(NAME, pki.ca, days=PAST),
    "not yet valid": lambda pki: pki.issue(NAME, pki.ca, days=FUTURE),
    "revoked": lambda pki: pki.revoked,
    "revoked by an intermediate": lambda pki: pki.revoked_by_intermediate,
    "from a revoked intermediate": lambda pki: pki.issue(NAME, pki.revoked_ca),
    "self-signed": lambda pki: pki.issue(NAME, None),
    "from a foreign CA": lambda pki: pki.issue(NAME, pki.issue("/O=Abroad/CN=CA", None, "forger", is_ca=True)),
    "from a foreign CA with our CA's name": lambda pki: pki.issue(NAME, pki.foreign_ca),
    "signed by a user": lambda pki: pki.issue(NAME, pki.user("User Two"), "proxy"),
    "proxy with another's name": lambda pki: pki.crafted_proxy(pki.user("User Two"), NAME),
    "proxy under another's name": lambda pki: pki.crafted_proxy(pki.user("User Two"), NAME + "/CN=1"),
    "expired proxy": lambda pki: pki.crafted_proxy(pki.user("User One"), days=PAST),
    "proxy of an expired certificate": lambda pki: pki.crafted_proxy(pki.issue(NAME, pki.ca, days=PAST)),
    "proxy of a revoked certificate": lambda pki: pki.proxy(pki.revoked),
    "independent proxy": lambda pki: pki.proxy(pki.user("User One"), "-independent"),
    "proxy of an independent proxy": lambda pki: pki.proxy(pki.proxy(pki.user("User One"), "-independent")),
    "restricted proxy": lambda pki: pki.proxy(pki.user("User One"), "-policy", pki.ca_dir / "root.pem", "-pl", "2.999"),
    "legacy proxy": lambda pki: pki.proxy(pki.user("User One"), "-old"),
    "draft proxy": lambda pki: pki.proxy(pki.user("User One"), "-draft"),
}
BAD_TOKENS = {
    "expired": lambda issuer: issuer.token(exp=int(time.time()) - 3600),
    "not yet valid": lambda issuer: issuer.token(nbf=int(time.time()) + 1800),
    "no expiry": lambda issuer: issuer.token(exp=None),
    "no subject": lambda issuer: issuer.token(None, **{"wlcg.groups": ["/beta"]}),
    "no audience": lambda issuer: issuer.token(aud=None),
    "another audience": lambda issuer: issuer.token(aud="https://gate.example.org.invalid"),
    "any audience": lambda issuer: issuer.token(aud="https://wlcg.cern.ch/jwt/v1/any"),
    "nearly the issuer": lambda issuer: issuer.token(iss=issuer.url + "other"),
    "unsigned": lambda issuer: issuer.forged("none"),
    "signature cut off": lambda issuer: issuer.forged("RS256"),
    "HS256 with the public key": lambda issuer: issuer.forged("HS256"),
    "wrong RSA key": lambda issuer: issuer.token(key=rsa_key("forger")),
    "wrong EC key": lambda issuer: issuer.token(key_id="ec", key=ec_key()),
    "unknown key": lambda issuer: issuer.token(key_id="unknown", key=ec_key()),
    "altered": lambda issuer: issuer.altered(),
    "not a token": lambda issuer: "a.b.c",
}
UNWELCOME = {
    "unmapped certificate": lambda site: site.user("Stranger"),
    "a mapped name inside one value": lambda site: site.caller(site.pki.issue(r"/O=Grid\/CN=User One", site.pki.ca)),
    "a mapped name and more": lambda site: site.user("User One/CN=1"),
    "unmapped token": lambda site: site.bearer("stranger"),
    "unmapped password": lambda site: site.caller(headers=basic("stranger")),
    "banned certificate": lambda site: site.user("Banned"),
    "banned proxy": lambda site: site.caller(site.pki.proxy(site.pki.user("Banned"))),
    "banned admin": lambda site: site.user("Banned Admin"),
    "banned attribute": lambda site: site.caller(
        site.pki.voms_proxy(site.pki.user("User One"), "/alpha", "/alpha/outcasts")),
    "banned token": lambda site: site.bearer("banned"),
    "banned group": lambda site: site.bearer("one", **{"wlcg.groups": ["/beta", "/outcasts"]}),
    "banned password": lambda site: site.caller(security=username_token("banned")),
    "no scopes": lambda site: site.bearer(scope=None),
    "other scopes": lambda site: site.bearer(scope="openid storage.read:/ compute compute.reader"),
}


@pytest.fixture(scope="module")
def targets(site):
    """A running job and a reservation of User One's."""
    activity = site.one.submit(job("sleep", "3600", posix="<p:WallTimeLimit>3600</p:WallTimeLimit>"))
    reserved = site.one.reserve(reservation(1, tomorrow(), duration=60))
    site.one.reaches(activity, "Running")
    yield activity, reserved
    site.one.act("bes:TerminateActivities", activity)
    site.one.call(cancel_reservation(reserved))
    site.one.finish(activity)


@pytest.fixture
def everywhere(site, targets):
    """The routes, aimed at the targets. Checks that the test changes nothing."""
    def state():
        attributes = site.admin.call("<bes:GetFactoryAttributesDocument/>").result
        return ({job["ActivityID"]: job["SubState"] for job in site.admin.list("jobs")},
                site.admin.list("reservations"), find(attributes, "*/bes:IsAcceptingNewActivities/text()"))
    before = state()
    yield routes(*targets)
    assert state() == before


def test_the_table_has_every_operation():
    operations = {name for wsdl in ROOT.glob("wsdl/*.wsdl")
                  for name in etree.parse(str(wsdl)).xpath("//*[local-name() = 'operation']/@name")}
    assert {route.name for route in routes() if route.body} == operations


def test_no_credentials_open_only_healthz_and_the_wsdl(site, everywhere):
    nobody = site.caller()
    assert not_refusing(nobody, 401, everywhere) == []
    assert [nobody.get(path).status for path in ("/healthz", "/?wsdl")] == [200, 200]


@pytest.mark.parametrize("kind", BAD_CERTIFICATES)
def test_a_bad_certificate(site, everywhere, kind):
    certificate = BAD_CERTIFICATES[kind](site.pki)
    assert not_refusing(site.caller(certificate), 401, everywhere) == []
    assert site.caller(certificate, token=site.issuer.token()).knock() == 401
    assert site.caller(certificate, headers=basic("portal")).knock() == 401
    assert site.caller(certificate, security=username_token("portal")).call("<info:GetQueueInfo/>").status != 200


def test_a_bad_certificate_is_not_asked_for_the_body(site):
    def first_line(caller):
        with closing(soap.connect(caller)) as connection:
            connection.request("POST", "/", headers={"Content-Length": "9", "Expect": "100-continue"})
            return connection.sock.recv(100).splitlines()[0]
    assert first_line(site.caller(site.pki.revoked)) == b"HTTP/1.1 401 Unauthorized"
    assert first_line(site.one) == b"HTTP/1.1 100 Continue"


@pytest.mark.parametrize("kind", BAD_TOKENS)
def test_a_bad_token(site, everywhere, kind):
    token = BAD_TOKENS[kind](site.issuer)
    assert not_refusing(site.caller(token=token), 401, everywhere) == []
    assert site.caller(site.pki.user("User One"), token=token).knock() == 401


def test_an_issuer_that_is_not_listed_is_not_even_asked(site, everywhere):
    with Issuer(site.pki.host) as other:
        assert not_refusing(site.caller(token=other.token()), 401, everywhere) == []
        assert other.requests == []


@pytest.mark.parametrize("form", [{"headers": basic("portal", "no")}, {"security": username_token("portal", "no")}],
                         ids=["Basic", "UsernameToken"])
def test_a_wrong_password(new_site, form):
    assert not_refusing(new_site(users=["portal"]).start().caller(**form), 401, routes()) == []


@pytest.mark.parametrize("kind", UNWELCOME)
def test_a_proven_caller_who_is_not_welcome(site, everywhere, kind):
    assert not_refusing(UNWELCOME[kind](site), 403, everywhere) == []


@pytest.mark.parametrize("subject", ["one", "admin"])
@pytest.mark.parametrize("scope", SCOPES)
def test_a_token_that_is_short_of_a_scope(site, everywhere, scope, subject):
    caller = site.bearer(subject, scope=" ".join(each for each in SCOPES if each != scope))
    assert not_refusing(caller, 403, [route for route in everywhere if route.scope == scope]) == []


def test_each_scope_is_enough_for_its_routes(new_site):
    site = new_site().start()
    activity = site.bearer("admin").submit(job("true"))  # only its owner may rerun a job
    site.admin.finish(activity)
    for route in routes(activity, site.one.reserve(reservation(1, tomorrow(), duration=60))):
        reply = route.ask(site.bearer("admin", scope=route.scope))
        assert reply.status == 200 and b"NotAuthorized" not in reply.content, route


@pytest.mark.parametrize("other", [lambda site: site.two, lambda site: site.sharer, lambda site: site.bearer("one")],
                         ids=["another account", "the same account", "the same account by token"])
def test_anothers_job_or_reservation_is_answered_as_an_unknown_one(site, targets, everywhere, other):
    def answer(route):
        reply = route.ask(caller)
        return reply.status, reply.content.decode().replace(targets[0], UNKNOWN).replace(targets[1], UNKNOWN)

    caller = other(site)
    for theirs, unknown in zip(everywhere, routes()):
        if UNKNOWN in unknown.path + unknown.body:
            status, text = answer(theirs)
            assert (status, text) == answer(unknown)
            assert status == 404 or "Fault" in text


def test_a_monitor_reads_everything_and_changes_nothing(site, everywhere):
    for route in everywhere:
        if route.scope == "compute.read":
            reply = route.ask(site.monitor)
            assert reply.status == 200 and b"Fault" not in reply.content, route
    assert not_refusing(site.monitor, 403, [route for route in everywhere
                                            if route.scope != "compute.read" and route.name != "Translate"]) == []


def test_management_is_for_admins(site, everywhere):
    assert not_refusing(site.one, 403, [route for route in everywhere if "Accepting" in route.name]) == []


@pytest.mark.parametrize("make", [
    lambda pki: pki.proxy(pki.user("User One"), "-limited"),
    lambda pki: pki.proxy(pki.proxy(pki.user("User One"), "-limited"), "-limited"),
    lambda pki: pki.proxy(pki.crafted_proxy(pki.user("User One")), "-limited"),
    lambda pki: pki.crafted_proxy(pki.crafted_proxy(pki.user("User One"), policy=LIMITED)),
], ids=["limited", "limited twice", "limited last", "limited first"])
def test_a_limited_proxy_reads_but_may_not_submit_or_reserve(site, targets, everywhere, make):
    caller = site.caller(make(site.pki))
    assert caller.status(targets[0])["SubState"] == "Running"
    for route in everywhere:
        if route.name.startswith("Create"):
            assert "limited" in route.ask(caller).fault(REFUSAL)


def test_an_admin_without_an_account_cannot_submit_or_reserve(site, everywhere):
    assert not_refusing(site.admin, 403, [route for route in everywhere if route.name.startswith("Create")]) == []
