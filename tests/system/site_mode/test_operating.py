"""Starting, checking and reloading a site, and its TLS."""
import shutil
import ssl
from contextlib import closing

import pytest

from harness.soap import Reply, connect, get
from site_mode.caller import basic, trusting
from site_mode.deployment import BANS, GRIDMAP, ONE, THREE, TWO
from site_mode.pki import PAST, pem, rehash, rsa_key

NEWCOMER = f'"/O=Grid/CN=Newcomer" {THREE}\n'

# How to spoil a site, and a word of the complaint.
BAD_FILES = {
    "gridmap's syntax": (lambda site: site.write("grid-mapfile", NEWCOMER + '"/O=Grid/CN=Open one\n'), "grid-mapfile"),
    "gridmap's mode": (lambda site: (site.folder / "grid-mapfile").chmod(0o666), "grid-mapfile"),
    "gridmap's owner": (lambda site: shutil.chown(site.folder / "grid-mapfile", ONE), "grid-mapfile"),
    "bans' syntax": (lambda site: site.write("bans", "/O=Grid/CN=No Quotes\n"), "bans"),
    "bans missing": (lambda site: (site.folder / "bans").unlink(), "bans"),
    "passwords' syntax": (lambda site: site.write("passwords", "no hash\n", 0o600), "passwords"),
    "passwords' mode": (lambda site: (site.folder / "passwords").chmod(0o644), "passwords"),
    "certificate": (lambda site: site.write("hostcert.pem", "garbage\n"), "hostcert.pem"),
    "another key": (lambda site: site.write("hostkey.pem", pem(rsa_key("forger")), 0o600), "key"),
    "key's mode": (lambda site: (site.folder / "hostkey.pem").chmod(0o644), "hostkey.pem"),
    "CRL": (lambda site: site.write("certificates/root.crl", site.pki.ca.crl()[:200]), "certificates"),
}
# An address for documentation, which no machine has, so not even a faulty service could listen on it.
OFF_LOOPBACK = "203.0.113.1:0"
NO_TLS = {"tls.certificate": None, "tls.key": None}


def refusal_to_start(site):
    result = site.gridgated()
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


def served_certificate(caller):
    with closing(connect(caller)) as connection:
        connection.connect()
        return ssl.DER_cert_to_PEM_cert(connection.sock.getpeercert(binary_form=True))


def test_check_passes_beside_the_service_and_changes_nothing(start_site):
    site = start_site()
    for _ in ("beside it", "before its first start"):
        result = site.gridgated("--check")
        assert result.returncode == 0, result.stdout + result.stderr
        if site.process:
            site.stop()
            shutil.rmtree(site.state)
            shutil.rmtree(site.jobs)
    assert not site.state.exists() and not site.jobs.exists()


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_is_named_and_leaves_all_the_old_ones_in_force(new_site, kind):
    spoil, word = BAD_FILES[kind]
    site = new_site().start()
    site.write("grid-mapfile", NEWCOMER)
    spoil(site)
    report = site.reload()
    assert "cannot reload" in report and word in report
    assert site.one.account() == ONE
    assert [each.knock() for each in (site.user("Newcomer"), site.user("Banned"), site.caller(site.pki.revoked))] == [
        403, 403, 401]

    site.stop()
    checked = site.gridgated("--check")
    assert checked.returncode == 1 and word in checked.stdout + checked.stderr
    assert word in refusal_to_start(site)


@pytest.mark.parametrize("settings, word", [
    ({**NO_TLS, "listen": OFF_LOOPBACK}, "loopback"),
    ({"service_user": "root"}, "root"),
    ({"service_user": "gridgate-absent"}, "gridgate-absent"),
    ({"operator_user": "root"}, "root"),
    ({"jobs_dir": "state/jobs"}, "jobs_dir"),
    ({"auth.gridmap": None}, "gridmap"),
    ({"auth.admins": ["*"]}, "role"),
    ({"auth.issuers": ["http://127.0.0.1:0/"]}, "https"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_unsafe_settings_are_refused_at_start(new_site, settings, word):
    assert word in refusal_to_start(new_site(settings))


def test_a_configuration_that_is_not_roots_alone_is_refused(new_site):
    site = new_site()
    (site.folder / "gridgate.toml").chmod(0o666)
    assert "gridgate.toml" in refusal_to_start(site)
    (site.folder / "gridgate.toml").chmod(0o644)
    shutil.chown(site.folder / "gridgate.toml", ONE)
    assert "gridgate.toml" in refusal_to_start(site)


def test_a_site_on_loopback_needs_no_tls(new_site):
    site = new_site(NO_TLS, users=["portal"]).start()
    assert site.url.startswith("http://")
    assert site.caller().knock() == 401
    assert site.caller(headers=basic("portal")).account() == TWO


def test_a_reload_brings_in_new_maps_and_a_new_certificate_and_drops_no_work(new_site, pki, new_gate):
    site = new_site().start()
    kept, unmapped = new_gate(), new_gate()
    first, second = kept.enter(site.one), unmapped.enter(site.two)
    assert site.user("Newcomer").knock() == 403

    renewed = pki.server(pki.ca)
    site.present(renewed)
    site.write("grid-mapfile", NEWCOMER + GRIDMAP.replace(TWO, THREE))
    assert "reloaded" in site.reload()
    assert served_certificate(site.one) == pem(renewed.certificate)
    assert (site.user("Newcomer").account(), site.two.account()) == (THREE, THREE)

    kept.open()
    assert site.one.finish(first)["Outcome"] == "Succeeded"
    site.crash()
    site.start()
    site.admin.act("bes:TerminateActivities", second)
    assert site.admin.finish(second)["Outcome"] == "Cancelled"


@pytest.mark.parametrize("change, status", [
    (lambda site: site.write("bans", BANS + '"/O=Grid/CN=User One"\n'), 403),
    (lambda site: site.write("grid-mapfile", GRIDMAP.replace("User One", "Somebody Else")), 403),
    (lambda site: site.write("certificates/root.crl", site.pki.ca.crl(site.pki.user("User One"))), 401),
], ids=["banned", "unmapped", "revoked"])
def test_a_reload_applies_to_an_open_connection_but_jobs_run_on(new_site, pki, gate, change, status):
    def knock():
        connection.request("GET", "/v1/queues")
        return Reply(connection.getresponse()).status

    site = new_site().start()
    activity = gate.enter(site.one)
    with closing(connect(site.caller(pki.proxy(pki.user("User One"))))) as connection:
        connection.connect()
        connection.auto_open = False
        assert knock() == 200
        change(site)
        assert "reloaded" in site.reload()
        assert knock() == status
    assert (site.one.knock(), site.two.knock()) == (status, 200)
    assert site.admin.status(activity)["SubState"] == "Running"
    site.admin.act("bes:TerminateActivities", activity)
    assert site.admin.finish(activity)["Outcome"] == "Cancelled"


@pytest.mark.parametrize("required, without_crl", [(False, 200), (True, 401)])
def test_an_expired_crl_shuts_out_its_cas_users_and_a_missing_one_may(new_site, pki, required, without_crl):
    site = new_site({"tls.require_crls": required}).start()
    user = site.caller(pki.issue("/O=Grid/CN=User One", pki.intermediate))
    proxy = site.caller(pki.proxy(pki.user("User One")))
    assert (user.knock(), proxy.knock()) == (200, 200)

    crl = site.write("certificates/intermediate.crl", pki.intermediate.crl(days=PAST))
    assert "reloaded" in site.reload()
    assert (user.knock(), proxy.knock()) == (401, 200)

    crl.unlink()
    rehash(crl.parent)
    assert "reloaded" in site.reload()
    assert (user.knock(), proxy.knock()) == (without_crl, 200)


def test_only_ca_dir_is_trusted_for_callers(new_site, pki):
    abroad = pki.issue("/O=Abroad/CN=CA", None, "forger", is_ca=True)
    site = new_site(environment={"SSL_CERT_FILE": str(abroad.path)}).start()
    visitor = site.caller(pki.issue("/O=Grid/CN=User One", abroad))
    assert visitor.knock() == 401
    rehash(site.write("certificates/abroad.pem", abroad.chain).parent)
    assert "reloaded" in site.reload()
    assert visitor.knock() == 200


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
@pytest.mark.parametrize("version", ["TLSv1", "TLSv1_1", "TLSv1_2", "TLSv1_3"])
def test_tls_is_1_2_or_later(site, version):
    caller = site.user("User One")
    context = caller.tls["context"]
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    context.minimum_version = context.maximum_version = ssl.TLSVersion[version]
    if version < "TLSv1_2":
        with pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION"):
            caller.knock()
    else:
        assert caller.knock() == 200


def test_a_personal_service_can_speak_tls_and_still_wants_its_token(pki, folder, start_service):
    shutil.chown(key := shutil.copy(pki.host.path, folder), folder.owner())
    service = start_service(f'tls.certificate = "{key}"\ntls.key = "{key}"', {"X509_CERT_DIR": str(pki.ca_dir)})
    service.tls = {"context": trusting(pki.ca_dir)}
    service.tls["context"].load_cert_chain(pki.user("User One").path)
    assert service.url.startswith("https://")
    assert (get(service, "/v1/jobs").status, get(service, "/v1/jobs", credentials={}).status) == (200, 401)
    assert service.run("submit", "--wait", "--", "echo", "hello").stdout == "hello\n"
