"""Two gateways of a site, behind the HAProxy example."""
import contextlib
import shutil
import signal
import subprocess

import pytest

from failover.gateways import role_of
from harness.places import ACCOUNT, ROOT, steady_port
from harness.rest import ok, send
from harness.waiting import eventually
from site_mode.deployment import GRIDMAP, SERVICE
from site_mode.pki import write


@pytest.fixture
def sites(new_site, postgres, database, slurm):
    made = []
    for _ in range(2):
        site = new_site({"backend": "slurm", "operator_user": ACCOUNT.pw_name, "listen": f"127.0.0.1:{steady_port()}",
                         "database": postgres.url(database), "database_password_file": "database-password",
                         "credential_key_file": "key", "jobs_dir": str(made[0].jobs) if made else "jobs"},
                        gridmap=GRIDMAP + '"/O=Grid/CN=Guest" .gridgate-pool\n', environment=slurm.environment)
        site.write("database-password", postgres.password, 0o600)
        site.write("key", "k" * 64, 0o600)
        made.append(site.start())
    yield made
    for site in made:
        if site.process:
            site.stop()


def test_a_site_neither_reads_its_starters_home_nor_copies_its_state_with_the_wrong_key(new_site, postgres, database,
                                                                                        slurm, folder):
    settings = {"backend": "slurm", "operator_user": ACCOUNT.pw_name}
    site = new_site(settings, environment={**slurm.environment, "HOME": str(folder)})
    write(folder / ".pgpass", f"*:*:*:*:{postgres.password}\n").chmod(0o600)
    shutil.chown(folder / ".pgpass", SERVICE)
    site.start().client(site.pki.proxy(site.pki.user("User One")), "delegate")
    site.stop()

    def copy(**more):
        site.configure({**settings, "database": postgres.url(database), "credential_key_file": "key", **more})
        return site.gridgated("--copy-state", "to-database")

    site.write("key", "k" * 64, 0o600)
    assert "no password supplied" in copy().stderr
    site.write("password", postgres.password, 0o600)
    assert "encrypted with another key" in copy(database_password_file="password").stderr
    site.write("key", (site.state / "credentials.key").read_text(), 0o600)
    assert "copied 0 jobs" in copy(database_password_file="password").stdout


@contextlib.contextmanager
def haproxy(sites, folder):
    """Gives its port, once it has found which gateway leads."""
    port = steady_port()
    write(folder / "ca.pem", sites[0].pki.ca.chain)
    config = (ROOT / "etc/haproxy/haproxy.cfg").read_text().replace("bind :19000", f"bind 127.0.0.1:{port}")
    config = config.replace("/etc/haproxy/gridgate-ca.pem", str(folder / "ca.pem"))
    for number, site in enumerate(sites, 1):
        config = config.replace(f"gate{number}.example.org:19000", site.url.split("/")[2])
    command = ["/usr/sbin/haproxy", "-db", "-f", write(folder / "haproxy.cfg", config)]
    with open(folder / "log", "w") as log, subprocess.Popen(command, stderr=log) as process:
        try:
            for line in ("gridgate/gate2 is DOWN", "standbys/gate1 is DOWN"):
                eventually(lambda: line in (folder / "log").read_text() or process.poll())
            assert process.poll() is None, (folder / "log").read_text()
            yield port
        finally:
            process.terminate()


def test_haproxy_finds_the_leader_which_has_the_leases_bans_and_delegations(sites, folder, postgres, database):
    first, second = sites
    guest = first.pki.proxy(first.pki.user("Guest"))
    assert send(second.one, "GET", "me").status == second.one.get("/arex/rest/1.0/jobs").status == 503

    second.process.send_signal(signal.SIGSTOP)  # so that its TLS handshake never ends
    try:
        first.client(guest, "--url", f"{second.url},{first.url}", "queues")
    finally:
        second.process.send_signal(signal.SIGCONT)

    with haproxy(sites, folder) as port:
        def client(*arguments):
            return first.client(guest, "--url", f"https://127.0.0.1:{port}/", *arguments)

        client("delegate")
        first.administer("ban", "/O=Grid/CN=User Two")
        account = ok(first.caller(guest), "GET", "me")["Account"]
        first.crash()
        printed = client("submit", "--wait", "--", "sh", "-c", "id -un; grid-proxy-info -identity")
    assert printed.split("\n")[:2] == [account, guest.name] and role_of(second) == "leader"
    assert second.two.knock() == 403
    dump = postgres.run("pg_dump", database)
    assert "PRIVATE KEY" not in dump and "k" * 64 not in dump and postgres.password not in first.log + second.log

    postgres.halt()
    eventually(lambda: role_of(second) == "cut-off")
    assert send(second.one, "POST", "jobs", {"Executable": "/bin/true"}).status == 503
    assert ok(second.caller(guest), "GET", "jobs")["Stale"]
    postgres.restart()
    eventually(lambda: role_of(second) == "leader")
    assert second.one.account() == "gridgate-one"
