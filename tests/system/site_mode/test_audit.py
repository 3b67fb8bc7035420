"""The audit log, and the secrets that must appear nowhere."""
import subprocess

from harness.documents import job, reservation
from harness.records import members, moment, now, tomorrow
from harness.soap import NAMESPACES, about, create_activity, envelope, find, post
from harness.waiting import eventually
from site_mode.caller import PASSWORD, address_of, basic, username_token
from site_mode.deployment import ONE, SERVICE, TWO
from site_mode.pki import rsa_key
from site_mode.routes import UNKNOWN, routes

NAME = "/O=Grid/CN=User One"
CREDENTIALS = "http://schemas.ogf.org/hpcp/2007/11/ac"


def audited(site, request):
    """The one line that the request adds."""
    earlier = len(site.audit)
    request()
    line, = eventually(lambda: site.audit[earlier:])
    return line


def test_the_audit_log_says_who_did_what_from_where_with_what_result(new_site, pki):
    site, began = new_site().start(), now().replace(microsecond=0)
    for path in ("/healthz", "/?wsdl"):
        site.one.get(path)
    proxy = site.caller(pki.proxy(pki.user("User One")), source="127.0.0.2")
    line = audited(site, lambda: proxy.submit(job("sleep", "600")))
    assert members(line, "From", "Identity", "Account", "Action", "Result") == (
        "127.0.0.2", NAME, ONE, "CreateActivity", "ok")
    assert began <= moment(line["Time"]) <= now()

    activity = line["Objects"][0]["ID"]
    terminate = about("bes:TerminateActivities", address_of(activity), address_of(UNKNOWN))
    for caller, results in [(site.two, [False, False]), (site.one, [True, False])]:
        objects = audited(site, lambda: caller.call(terminate))["Objects"]
        assert [(each["ID"], each["Result"] == "ok") for each in objects] == list(zip([activity, UNKNOWN], results))
    line = audited(site, lambda: site.one.reserve(reservation(1, tomorrow(), duration=60)))
    assert line["Objects"] == [{"ID": site.one.list("reservations")[0]["ReservationName"], "Result": "ok"}]


def test_an_identity_is_audited_once_it_is_proven(new_site, pki, issuer):
    site = new_site(users=["portal"]).start()
    for caller, identity, account, is_ok in [
        (site.bearer(), f"token:{issuer.url},one", ONE, True),
        (site.caller(headers=basic("portal")), "user:portal", TWO, True),
        (site.monitor, "/O=Grid/CN=Monitor", None, True),
        (site.user("Banned"), "/O=Grid/CN=Banned", None, False),
        (site.bearer('a"{b'), f'token:{issuer.url},a"{{b', None, False),
        (site.bearer("a\n{b"), None, None, False),
        (site.caller(), None, None, False),
        (site.caller(pki.revoked), None, None, False),
        (site.bearer(key=rsa_key("forger")), None, None, False),
        (site.caller(headers=basic("portal", "no")), None, None, False),
    ]:
        line = audited(site, caller.knock)
        assert members(line, "Action", "Identity", "Account") == ("GET /v1/queues", identity, account)
        assert (line["Result"] == "ok") == is_ok
    assert "\n{b" not in site.log


def test_every_route_is_audited(new_site):
    site = new_site().start()
    for route in routes():
        line = audited(site, lambda: route.ask(site.one))
        action = route.name if route.body else f"GET {route.path.partition('?')[0]}"
        assert members(line, "Identity", "Action") == (NAME, action)
    assert audited(site, lambda: post(site.one, "<not-soap", credentials={}))["Result"] != "ok"


def test_no_secret_is_in_any_reply_log_file_or_process(new_site, issuer, gate):
    site = new_site(users=["portal"]).start()
    wrong, document = "a-wrong-guess", gate.job()
    tokens = [issuer.token("two"), issuer.token(aud="other"), issuer.token(key=rsa_key("forger")),
              issuer.token("stranger"), issuer.token(scope="none")]
    headers = [basic("portal"), basic("portal", wrong), basic("absent", wrong)]
    callers = [*(site.caller(token=each) for each in tokens), *(site.caller(headers=each) for each in headers),
               *(site.caller(security=username_token("portal", each)) for each in (PASSWORD, wrong)),
               site.caller(headers={"Authorization": f"Basic {wrong}"}), site.caller(headers={"Authorization": wrong})]
    replies = [caller.call(create_activity(document)) for caller in callers]
    replies += [caller.get("/v1/jobs") for caller in callers]
    replies.append(site.one.get(f"/v1/jobs?access_token={tokens[0]}"))

    security = f"<wsse:Security>{username_token('portal')}</wsse:Security>"
    for broken in (security.replace("</wsse:Password>", end) for end in ("&;</wsse:Password>", "")):
        replies.append(post(site.caller(), envelope(create_activity(document), broken), credentials={}))
    replies.append(site.one.call(create_activity(job("true", extensions=f"""<DataStaging><FileName>f</FileName>
        <CreationFlag>overwrite</CreationFlag><Source><URI>ftp://name:{wrong}@host.invalid/f</URI></Source>
        </DataStaging>"""))))

    eventually(lambda: gate.arrivals == 3)
    places = {"replies": b"".join(each.content + bytes(each.headers) for each in replies),
              "processes": subprocess.check_output(["ps", "ww", "e", "-u", f"{TWO},{SERVICE}"])
              + subprocess.check_output(["ps", "ww", "e", "--ppid", str(site.process.pid)]),
              **{path: path.read_bytes() for path in site.folder.rglob("*") if path.is_file()}}
    secrets = [PASSWORD, wrong, *(part for each in tokens for part in each.split(".")[1:]),
               *(each["Authorization"].split()[1] for each in headers)]
    assert [(place, secret) for place in places for secret in secrets if secret[:60].encode() in places[place]] == []


def test_a_documents_credentials_are_removed_when_it_is_read_back(new_site):
    site = new_site({"ignored_namespaces": [NAMESPACES["wsse"], CREDENTIALS, "urn:example"]}).start()
    activity = site.one.submit(job("echo", "kept", extensions=f"""
        <wsse:Security>{username_token("name", "secret-1")}</wsse:Security>
        {username_token("name", "secret-2")}
        <Credential xmlns="{CREDENTIALS}"><Anything>secret-3</Anything></Credential>
        <e:Source xmlns:e="urn:example"><URI>ftp://name:secret-4@host.invalid/file</URI></e:Source>"""))
    for caller in (site.one, site.monitor, site.admin):
        for path in ("/", "/bes-2007"):
            reply = caller.call(about("bes:GetActivityDocuments", address_of(activity)), path)
            assert b"secret" not in reply.content and b"host.invalid/file" in reply.content
            assert find(reply.result, "//posix:Argument/text()") == ["kept"]
            assert find(reply.result, "//wsse:* | //*[local-name() = 'Credential']") == []
