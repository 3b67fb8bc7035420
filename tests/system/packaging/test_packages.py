"""From a clone of the last commit to a job, and back to a machine without gridgate.

It is one test, since the packages take minutes to build and a machine has room for one installation.
"""
import gzip
import os
import pwd
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.places import ROOT
from harness.service import Service
from harness.waiting import eventually
from notify_socket import NotifySocket
from systemd_unit import FILE, PATH, Unit

pytestmark = pytest.mark.slow

ACCOUNT, PASSWORD = "gridgate-one", "a password"
CLIENT = f"gridgate --url http://127.0.0.1:19000/ --user {ACCOUNT}"
DOCS = Path("/usr/share/doc/gridgate")
LIBRARY_DOCS = Path("/usr/share/doc/libgridgate-bes-dev")
NAMES = ("gridgate", "gridgated", "libgridgate-bes-dev")
JOBS = Path("/var/spool/gridgate")
PURGED = [Path(each) for each in ("/etc/gridgate", "/var/lib/gridgate", "/var/log/gridgate", "/usr/libexec/gridgate")]


def run(command, status=0, **options):
    options.setdefault("env", {"PATH": PATH, "LANG": "C.UTF-8", "GRIDGATE_PASSWORD": PASSWORD})
    options.setdefault("cwd", "/")
    result = subprocess.run(command, shell=True, input=PASSWORD, text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, **options)
    assert result.returncode == status, f"{command}\n{result.stdout[-8000:]}"
    return result.stdout


def apt(arguments):
    with_docs = "-o 'DPkg::Options::=--path-include=/usr/share/*'"  # which small container images leave out
    run(f"apt-get -y -o DPkg::Lock::Timeout=600 {with_docs} --no-install-recommends {arguments}",
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


@pytest.fixture
def vacant_machine():
    if os.geteuid() != 0:
        pytest.skip("installing packages needs root")
    if Path("/run/systemd/system").exists():
        pytest.skip("systemd is running, and would start the service that the test starts")
    if any(path.exists() for path in [*PURGED, JOBS, DOCS, LIBRARY_DOCS]) or any(
            user.pw_name == "gridgate" for user in pwd.getpwall()):
        pytest.skip("gridgate is installed here, and the test would purge it")
    run(f"{ROOT}/scripts/install-packages package-test && {ROOT}/scripts/make-test-accounts", env=os.environ)


@pytest.fixture
def packages(vacant_machine, tmp_path_factory, folder):
    """The three packages, built in a clone that is gone by the time they are used."""
    clone = tmp_path_factory.mktemp("clone", numbered=False)
    beside = set(clone.parent.iterdir())
    run(f"git clone {ROOT.as_uri()} {clone} && {clone}/scripts/package", env=os.environ)
    assert run("git status --porcelain --ignored", cwd=clone) == "!! build/\n"
    assert set(clone.parent.iterdir()) == beside
    built = [shutil.copy(*clone.glob(f"build/{name}_*.deb"), folder) for name in NAMES]
    shutil.rmtree(clone)
    return built


@pytest.fixture
def unit(packages, folder):
    with NotifySocket(folder) as systemd:
        installed = Unit(systemd)
        try:
            apt("install " + " ".join(packages))
            yield installed
        finally:
            installed.close()
            run(f"dpkg-query --show gridgated && apt-get -y -o DPkg::Lock::Timeout=600 purge {' '.join(NAMES)}; true")
            shutil.rmtree(JOBS, ignore_errors=True)
            run("userdel gridgate; true")


def follow(heading, unit):
    """Runs the commands under a heading of the installed installing.md, and gives the last one's output."""
    section = (DOCS / "docs/installing.md").read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    for line in re.findall(r"^    (.*)", re.sub(r"\bann\b", ACCOUNT, section), re.M):
        verb = re.fullmatch(r"systemctl (\w+) gridgated", line)
        output = getattr(unit, verb[1])() if verb else run(line)
    return output


def check_contents(client, service, library):
    run(f"lintian --fail-on error {client} {service}")
    run(f"lintian --fail-on error,warning {library}")
    version = run(f"dpkg-deb --field {service} Version")
    assert run("gridgated --version") == f"gridgated {version}"
    for library in ("libsqlite3", "libvoms"):
        assert library in run(f"dpkg-deb --field {service} Depends")
        assert library not in run(f"dpkg-deb --field {client} Depends")
    assert run(f"systemd-analyze verify {FILE}") == ""
    assert run("man --warnings gridgate gridgated >/dev/null") == ""
    for name in ("gridgate", "gridgated"):
        run(f"bash -c '. /usr/share/bash-completion/completions/{name} && complete -p {name}'")
    run(f"gridgate validate {DOCS}/etc/examples/hello.jsdl")
    assert (DOCS / "wsdl/gridgate.wsdl").read_bytes() == (ROOT / "wsdl/gridgate.wsdl").read_bytes()


def check_a_job_outlives_a_restart(unit, signal):
    job = run(f"{CLIENT} submit -- timeout 120 sh -c 'until [ -e {signal} ]; do sleep 0.1; done; env'").strip()
    eventually(lambda: job in run(f"{CLIENT} jobs --state Running"))
    unit.restart()
    signal.touch()
    run(f"{CLIENT} wait --timeout 60 {job}")
    seen = run(f"{CLIENT} output {job}")
    assert "GRIDGATE_JOB_ID=" in seen and "NOTIFY_SOCKET" not in seen


def check_the_example_broker(folder):
    """The site takes no token, so the broker runs its job on a personal service of the installed programs."""
    run(f"cmake -S {LIBRARY_DOCS}/examples/broker -B {folder}/broker -G Ninja && cmake --build {folder}/broker")
    programs = folder / "programs"
    programs.mkdir()
    for name in ("gridgate", "gridgated"):
        (programs / name).symlink_to(shutil.which(name, path=PATH))
    personal = Service(programs, folder).start()
    try:
        assert "Hello from " in run(f"{folder}/broker/broker {DOCS}/etc/examples/hello.jsdl {personal.url}",
                                    env={"GRIDGATE_TOKEN": personal.token})
    finally:
        personal.close()


def check_rotation(state):
    run(f"logrotate --force --state {state} /etc/logrotate.d/gridgated")
    assert b"CreateActivity" in gzip.decompress(Path("/var/log/gridgate/audit.log.1.gz").read_bytes())
    run(f"{CLIENT} hosts")
    eventually(lambda: Path("/var/log/gridgate/audit.log").read_text().startswith('{"Time"'))


def test_the_packages_install_run_a_job_and_are_purged(packages, unit, folder):
    check_contents(*packages)
    run("gridgated --config /etc/gridgate/gridgate.toml --check")
    unit.start()
    assert run(f"ps -o user= {unit.process.pid}") == "gridgate\n"
    assert "password" in run(f"{CLIENT} hosts", status=1)

    assert f"({ACCOUNT})" in follow("A first job", unit)
    assert ACCOUNT in follow("A monitor", unit)
    run(f"{CLIENT} submit --wait --input {DOCS}/README.md -- test -s README.md")
    check_a_job_outlives_a_restart(unit, folder / "go")
    check_rotation(folder / "rotated")
    check_the_example_broker(folder)

    apt("install --reinstall " + " ".join(packages))
    unit.restart()
    run("echo '\"unclosed' >>/etc/gridgate/grid-mapfile")
    assert "reload failed: /etc/gridgate/grid-mapfile" in unit.reload()
    run(f"{CLIENT} submit --wait -- true")

    unit.stop()
    apt("purge " + " ".join(NAMES))
    assert [path for path in [*PURGED, DOCS, LIBRARY_DOCS, Path("/usr/include/gridgate"), FILE] if path.exists()] == []
    assert any((JOBS / ACCOUNT).iterdir())
