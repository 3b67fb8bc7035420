"""Who each process is, and what a job can reach."""
import grp
import os
import pwd
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness.documents import job, script
from harness.records import ending, printed_by
from harness.soap import create_activity, id_of
from harness.waiting import eventually
from site_mode.deployment import ONE, SERVICE, TWO, Site
from site_mode.pki import write

SECRET = "only-root-reads-this"


def ids_in(status):
    """From the text of /proc/PID/status: the uids, the gids, all groups, and the permitted capabilities."""
    fields = {name: values.split() for name, _, values in (line.partition(":") for line in status.splitlines())}
    return (*({int(each) for each in ids} for ids in (fields["Uid"], fields["Gid"], fields["Gid"] + fields["Groups"])),
            int(fields["CapPrm"][0], 16))


def ids_of(name):
    account = pwd.getpwnam(name)
    return {account.pw_uid}, {account.pw_gid}, set(os.getgrouplist(name, account.pw_gid)), 0


def open_files(pid):
    return subprocess.run(["find", f"/proc/{pid}/fd", "-printf", "%l\n"], capture_output=True, text=True).stdout.split()


def test_a_job_runs_as_its_account_with_its_groups_and_no_others(start_site, request):
    site = start_site()
    assert len(ids_of(ONE)[2]) == 2
    for caller, name in [(site.one, ONE), (site.two, TWO)]:
        activities = [caller.submit(each) for each in (
            job("cat", "/proc/self/status"), script('echo "$USER $LOGNAME $HOME"; stat -c %U . ../control stdout'))]
        assert [caller.finish(each)["OwnerName"] for each in activities] == [name] * 2
        status, surroundings = map(caller.output, activities)
        ids = ids_in(status)
        if "gridengine" in request.node.name:  # which marks a job's processes with a group that nobody has
            mark, = ids[2] - {each.gr_gid for each in grp.getgrall()}
            ids[2].remove(mark)
        assert ids == ids_of(name)
        assert surroundings.split() == [name, name, pwd.getpwnam(name).pw_dir, name, name, name]


def test_only_an_unprivileged_process_has_the_port(site):
    site.one.account()
    for thread in Path(f"/proc/{site.process.pid}/task").iterdir():
        if status := subprocess.run(["cat", thread / "status"], capture_output=True, text=True).stdout:
            assert ids_in(status) == ids_of(SERVICE)
    sockets = subprocess.check_output(["ss", "-Htlnp", f"src {urlsplit(site.url).netloc}"], text=True)
    assert re.findall(r"pid=(\d+)", sockets) == [str(site.process.pid)]


def test_the_runner_links_no_parser_of_network_input(programs):
    libraries = subprocess.check_output(["ldd", programs / "gridgate-runner"], text=True)
    assert "libc.so" in libraries and not re.search("gsoap|xerces", libraries)


@pytest.mark.parametrize("program", ["gridgate-runner", "gridgate-transfer"])
def test_a_program_that_forks_does_not_load_the_logging_librarys_threads(programs, program):
    libraries = subprocess.check_output(["ldd", programs / program], text=True)
    assert "libc.so" in libraries and "log4cplus" not in libraries


def test_the_state_is_the_services_alone(site):
    status = site.state.stat()
    assert (status.st_uid, status.st_mode & 0o777) == (pwd.getpwnam(SERVICE).pw_uid, 0o700)
    assert not (site.state / "token").exists()


def test_a_job_cannot_read_the_state_the_keys_or_anothers_folder(start_site):
    site = start_site()
    theirs = site.two.submit(job("echo", "private"))
    site.two.finish(theirs)
    paths = [site.state, site.state / "state.db", site.state / "audit.log", site.folder / "hostkey.pem",
             site.folder / "passwords", site.jobs / TWO, site.jobs / TWO / theirs / "work/stdout",
             site.jobs / TWO / theirs / "control/script", Path(f"/proc/{site.process.pid}/environ")]
    assert all(path.exists() for path in paths)
    probe = 'for path; do if [ -r "$path" ] || [ -w "$path" ]; then echo "$path"; fi; done'
    assert printed_by(site.one, job("sh", "-c", probe, "sh", *paths)) == ""


def test_a_local_job_inherits_no_file_or_variable_of_the_services(new_site, gate):
    site = new_site(environment={"PRIVATE": SECRET}).start()
    activity = gate.enter(site.one, before="env")
    for path in open_files(gate.pids[0]):
        assert path.startswith(("/dev/null", str(site.jobs / ONE / activity)))
    assert SECRET not in site.one.output(activity)


@pytest.fixture
def secrets(site, folder):
    """Files that User One cannot read: root's, the service's and another user's."""
    for name in ("root", SERVICE, TWO):
        shutil.chown(write(folder / name, f"{SECRET}\nstatus=42\n", 0o600), name)
    yield [folder / name for name in ("root", SERVICE, TWO)]
    for name in ("root", SERVICE, TWO):
        assert ((folder / name).owner(), (folder / name).read_text()) == (name, f"{SECRET}\nstatus=42\n")


def test_links_and_fifos_in_work_are_not_served(site, secrets, folder):
    def check(activity, paths):
        site.one.finish(activity)
        for caller in (site.one, site.admin):
            for path in paths:
                reply = caller.get(f"/v1/jobs/{activity}/{path}")
                assert SECRET.encode() not in reply.content and (reply.status >= 400 or not reply.content), path

    names = [each.name for each in secrets]
    check(site.one.submit(script(f"ln -s {folder}/* .; ln -s {folder} up; ln -sf {secrets[0]} stdout; "
                                 "rm stderr; mkfifo stderr pipe")),
          ["stdout", "stderr", "files/pipe", *(f"files/{up}{name}" for name in names for up in ("", "up/"))])
    check(site.one.submit(script(f"cd ..; mv work moved; ln -s {folder} work")), [f"files/{name}" for name in names])
    for secret in secrets:
        check(site.one.submit(job("echo", posix=f"<p:Output>{secret}</p:Output>")), ["stdout"])


@pytest.mark.parametrize("plant", ["ln -s {}", "mkfifo"], ids=["links", "FIFOs"])
def test_what_is_planted_in_control_gains_nothing_and_blocks_nothing(site, secrets, plant):
    """Each job kills its wrapper, which would replace some of the files."""
    activities = [site.one.submit(script(f"""cd ../control
        for name in ended problem log alive started restarted; do rm -f $name; {plant.format(secret)} $name; done
        kill -KILL 0""")) for secret in secrets]
    for activity in activities:
        ended = site.one.finish(activity)
        assert SECRET not in str(ended) and ended.get("ExitCode") != 42 and ended["Outcome"] != "Succeeded"
    assert (site.one.account(), site.two.account()) == (ONE, TWO)
    assert SECRET not in site.log


def test_removing_a_folder_follows_no_link(new_site, secrets, folder):
    site = new_site({"retention": "1s"}).start()
    activity = site.one.submit(script(f"ln -s {folder} ../control/link; cd ..; mv work moved; ln -s {folder} work"))
    eventually(lambda: not site.admin.list("jobs") and not (site.jobs / ONE / activity).exists())


@pytest.mark.parametrize("as_link", [False, True], ids=["folder", "link"])
def test_an_account_folder_that_another_user_planted_is_not_used(new_site, folder, as_link):
    site = new_site()
    site.jobs.mkdir()
    site.jobs.chmod(0o1777)
    trap = folder if as_link else site.jobs / ONE
    trap.mkdir(exist_ok=True)
    trap.chmod(0o777)
    shutil.chown(trap, TWO)
    if as_link:
        (site.jobs / ONE).symlink_to(trap)
        os.lchown(site.jobs / ONE, pwd.getpwnam(TWO).pw_uid, -1)

    reply = site.start().one.call(create_activity(job("true")))
    if reply.status == 200:
        eventually(lambda: site.one.status(id_of(reply.address)).keys() & {"Reason", "Outcome"})
    assert (trap.owner(), list(trap.iterdir())) == (TWO, [])
    assert site.two.account() == TWO


@pytest.mark.parametrize("interrupt", [Site.stop, Site.crash], ids=["stopped", "killed"])
def test_local_jobs_of_other_accounts_outlive_the_service_and_stay_under_control(new_site, new_gate, interrupt):
    site = new_site().start()
    cancelled, suspended, ending_meanwhile = gates = [new_gate() for _ in range(3)]
    first, second, third = (gate.enter(caller, before="trap '' TERM", then="exit 3")
                            for gate, caller in zip(gates, (site.one, site.two, site.two)))
    site.two.act("ctl:SuspendActivities", second)
    eventually(suspended.is_frozen)

    interrupt(site)
    ending_meanwhile.open()
    eventually(ending_meanwhile.is_deserted)
    site.start()
    assert ending(site.two.finish(third)) == ("Failed", "Failed", 3)
    assert site.sharer.list("jobs") == []

    assert site.one.status(first)["SubState"] == "Running"
    site.one.act("bes:TerminateActivities", first)
    assert site.one.finish(first)["Outcome"] == "Cancelled"
    eventually(cancelled.is_deserted)

    assert site.two.status(second)["SubState"] == "Suspended" and suspended.is_frozen()
    site.two.act("ctl:ResumeActivities", second)
    suspended.open()
    assert ending(site.two.finish(second)) == ("Failed", "Failed", 3)


def test_the_runner_ends_with_the_service(new_site):
    def processes():
        return subprocess.run(["pgrep", "-f", f"gridgate.* {site.folder}/"], capture_output=True).stdout.split()

    site = new_site().start()
    site.one.account()
    assert len(processes()) > 1
    site.crash()
    eventually(lambda: not processes())
