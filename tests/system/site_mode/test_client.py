"""The client at a site."""
import os
import pwd
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.waiting import PATIENCE
from site_mode.caller import PASSWORD
from site_mode.deployment import ONE, THREE, TWO
from site_mode.pki import pem, write


@pytest.fixture
def client(programs, site, folder):
    """Runs it in a folder of credentials, as an account that has no others. Asks the site who it is."""
    def run(*flags, to=site, runner=TWO, **environment):
        for name, text in files.items():
            shutil.chown(write(folder / name, text, 0o600), runner)
        account = pwd.getpwnam(runner)
        return subprocess.run(
            [programs / "gridgate", "submit", *flags, "--wait", "--", "id", "-un"], cwd=folder, capture_output=True,
            env={"GRIDGATE_URL": to.url, "X509_CERT_DIR": str(site.pki.ca_dir), "XDG_STATE_HOME": str(folder),
                 **environment}, stdin=subprocess.DEVNULL, start_new_session=True, text=True, timeout=2 * PATIENCE,
            user=account.pw_uid, group=account.pw_gid, extra_groups=[])

    user = site.pki.user("User One")
    files = {"proxy": site.pki.proxy(user).path.read_text(), "cert": user.chain, "key": pem(user.key),
             "token": site.issuer.token("admin") + "\n", "password": PASSWORD + "\n",
             "revoked": site.pki.revoked.path.read_text()}
    return run


@pytest.mark.parametrize("flags, environment, account", [
    ([], {"X509_USER_PROXY": "proxy"}, ONE),
    ([], {"X509_USER_CERT": "cert", "X509_USER_KEY": "key"}, ONE),
    (["--token-file", "token"], {}, THREE),
    ([], {"GRIDGATE_TOKEN": "TOKEN"}, THREE),
    ([], {"BEARER_TOKEN": "TOKEN"}, THREE),
    ([], {"BEARER_TOKEN_FILE": "token", "X509_USER_PROXY": "revoked"}, THREE),
    (["--user", "portal", "--password-file", "password"], {}, TWO),
    ([], {"GRIDGATE_USER": "portal", "GRIDGATE_PASSWORD": PASSWORD, "BEARER_TOKEN": "TOKEN"}, TWO),
], ids=lambda value: value if isinstance(value, str) else " ".join(value))
def test_the_client_uses_the_first_credential_that_it_has(site, client, flags, environment, account):
    token = site.issuer.token("admin")
    result = client(*flags, **{name: value.replace("TOKEN", token) for name, value in environment.items()})
    assert (result.returncode, result.stdout) == (0, account + "\n"), result.stderr


def test_the_client_finds_the_token_where_htgettoken_leaves_it(site, client, folder):
    shutil.chown(write(folder / f"bt_u{pwd.getpwnam(TWO).pw_uid}", site.issuer.token("admin") + "\n", 0o600), TWO)
    assert client(XDG_RUNTIME_DIR=str(folder), BEARER_TOKEN=" ").stdout == THREE + "\n"
    assert client(XDG_RUNTIME_DIR=str(folder), X509_USER_PROXY="proxy").stdout == ONE + "\n"


def test_the_client_finds_the_proxy_where_grid_proxy_init_leaves_it(site, client):
    usual = Path(f"/tmp/x509up_u{pwd.getpwnam(THREE).pw_uid}")
    usual.unlink(missing_ok=True)
    with open(os.open(usual, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(site.pki.proxy(site.pki.user("User One")).path.read_text())
    try:
        shutil.chown(usual, THREE)
        assert client(runner=THREE).stdout == ONE + "\n"
    finally:
        usual.unlink()


@pytest.mark.parametrize("environment, word", [({}, "credentials"), ({"X509_USER_PROXY": "revoked"}, "revoked"),
                                               ({"X509_USER_PROXY": "absent"}, "absent")])
def test_the_client_says_why_it_is_refused(client, environment, word):
    result = client(**environment)
    assert result.returncode == 1 and word in result.stderr


@pytest.mark.parametrize("make", [
    lambda pki: pki.server(pki.ca, "127.0.0.2"),
    lambda pki: pki.server(pki.foreign_ca),
    lambda pki: pki.server(None),
    lambda pki: pki.server(pki.user("User Two")),
    lambda pki: pki.user("User Two"),
], ids=["another name", "foreign", "self-signed", "signed by a user", "a user's"])
def test_the_client_sends_nothing_to_a_server_that_cannot_prove_itself(new_site, pki, client, make):
    impostor = new_site()
    impostor.present(make(pki))
    result = client("--token-file", "token", to=impostor.start())
    assert result.returncode == 1 and "certificate" in result.stderr
    assert impostor.audit == []


def test_a_personal_token_is_not_sent_to_a_site(site, client, folder):
    (folder / "gridgate").mkdir()
    write(folder / "gridgate/token", site.issuer.token("admin"))
    write(folder / "gridgate/url", "https://127.0.0.1:0/\n")
    assert client(X509_USER_PROXY="proxy").stdout == ONE + "\n"


def test_a_grid_token_is_not_sent_without_tls(new_site, client):
    plain = new_site({"tls.certificate": None, "tls.key": None}).start()
    assert client(to=plain, BEARER_TOKEN_FILE="token").returncode == 1
    assert client("--token-file", "token", to=plain).stdout == THREE + "\n"
