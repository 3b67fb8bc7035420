"""In site mode, one account's trouble stays its own."""
import errno
import pwd
import shutil
import subprocess

import pytest

from bad_days.asking import on, outcomes, unwell, waits_for, well
from harness.documents import job
from harness.gate import Gate
from harness.waiting import eventually
from site_mode.deployment import ONE, TWO

PASSING = "gridgate-passing"  # an account that these tests alone make and remove


def test_an_account_whose_folder_hangs_holds_up_no_other(shared_site, share, folder):
    site = shared_site().start()
    assert site.one.account() == ONE
    share.fail(hangs=True, under=f"/{ONE}/")
    stuck = [site.one.submit(job("true")) for _ in range(40)]

    gate = Gate(folder)
    cancelled = gate.enter(site.two)
    site.two.act("bes:TerminateActivities", cancelled)
    assert outcomes(site.two, cancelled) == ["Cancelled"] and site.two.account() == TWO
    unwell(site.admin, ONE)
    assert waits_for(site.one, stuck[-1], ONE)["SubState"] == "Accepted"
    for activity in stuck[2:]:
        site.one.act("bes:TerminateActivities", activity)
    share.mend()
    assert outcomes(site.one, *stuck[:3]) == ["Succeeded", "Succeeded", "Cancelled"]
    well(site.admin)


@on("local")
def test_an_account_over_its_disk_quota_waits_alone(shared_site, share):
    site = shared_site().start()
    share.fail(errno=errno.EDQUOT, writes_only=True, under=f"/{ONE}")
    activity = site.one.submit(job("true"))
    waits_for(site.one, activity, "quota")
    assert site.two.account() == TWO
    share.mend()
    assert outcomes(site.one, activity) == ["Succeeded"]


@pytest.fixture
def passing_account():
    """Makes the account. Called again after userdel, it gives it the same number."""
    number = []

    def make():
        subprocess.run(["useradd", "--no-create-home", "--no-user-group", "--home-dir=/", *number, PASSING], check=True)
        number[:] = ["--uid", str(pwd.getpwnam(PASSING).pw_uid)]

    subprocess.run(["userdel", "--force", PASSING], capture_output=True)
    make()
    yield make
    subprocess.run(["userdel", "--force", PASSING], capture_output=True)


@on("local")
def test_jobs_outlast_an_outage_of_the_user_directory(passing_account, shared_site, gate):
    site = shared_site({"limits.max_submitted": 1},
                       gridmap=f'"/O=Grid/CN=User One" {PASSING}\n"/O=Grid/CN=User Two" {TWO}').start()
    blocker = gate.enter(site.two)
    waiting = [site.one.submit(job("true")) for _ in range(3)]
    site.stop()
    subprocess.run(["userdel", "--force", PASSING], check=True, capture_output=True)
    site.start()
    gate.open()

    for activity in waiting:
        waits_for(site.admin, activity, PASSING)
    unwell(site.admin, PASSING)
    assert outcomes(site.two, blocker) == ["Succeeded"] and site.two.account() == TWO
    passing_account()
    assert outcomes(site.admin, *waiting) == ["Succeeded"] * 3


@on("local")
def test_where_root_is_squashed_the_check_names_each_account_without_a_folder(shared_site, share):
    site = shared_site(gridmap=f'"/O=Grid/CN=User One" {ONE}\n"/O=Grid/CN=User Two" {TWO}')
    (share.backing / ONE).mkdir(0o700)
    shutil.chown(share.backing / ONE, ONE)
    share.bare.chmod(0o755)
    share.fail(squashes_root=True)
    checked = site.gridgated("--check")
    assert checked.returncode == 1 and f"{TWO} cannot use jobs_dir" in checked.stdout and ONE not in checked.stdout

    site.start()
    waiting = site.two.submit(job("true"))
    assert site.one.account() == ONE
    unwell(site.admin, f"{TWO} cannot use jobs_dir")
    share.fail(is_empty=True)
    eventually(lambda: b"mounted" in site.admin.get("/healthz").content)
    assert "FAILED  share" in site.gridgated("--check").stdout

    share.fail(squashes_root=True)
    share.backing.chmod(0o1777)
    assert site.gridgated("--check").returncode == 0
    assert outcomes(site.two, waiting) == ["Succeeded"]


@on("local")
def test_an_accounts_first_job_meets_no_fault(shared_site):
    site = shared_site().start()
    assert site.one.account() == ONE
    assert "WARN" not in site.log and "missing" not in site.log


@on("local")
def test_root_marks_no_mount_point_when_a_squashed_share_goes_between_a_look_and_a_write(shared_site, share):
    (share.backing / ONE).mkdir(0o700)
    shutil.chown(share.backing / ONE, ONE)
    share.fail(squashes_root=True)
    site = shared_site().start()
    assert site.one.account() == ONE

    share.fail(is_empty=True, writes_only=True)
    waiting = site.two.submit(job("true"))
    unwell(site.admin, f"{TWO} cannot use jobs_dir")
    assert list(share.bare.iterdir()) == []

    share.mend()  # and root is no longer squashed
    (share.backing / ".gridgate").touch()
    assert outcomes(site.two, waiting) == ["Succeeded"]


@on("local")
def test_root_still_makes_accounts_folders_after_it_once_failed_to_make_the_marker(shared_site, share):
    (share.backing / ONE).mkdir(0o700)
    shutil.chown(share.backing / ONE, ONE)
    share.fail(errno=errno.EIO, under="^/[.]gridgate", writes_only=True)
    site = shared_site().start()
    assert site.one.account() == ONE and not (share.backing / ".gridgate").exists()
    share.mend()
    assert site.two.account() == TWO


@on("local")
def test_root_makes_an_accounts_folder_in_a_jobs_dir_that_the_service_may_not_read(shared_site, share):
    shutil.chown(share.backing, group="gridgate-extra")
    share.backing.chmod(0o750)
    assert shared_site().start().one.account() == ONE


@on("local")
def test_where_root_is_squashed_one_accounts_missing_folder_stops_no_other(shared_site, share):
    for account in (ONE, TWO):
        (share.backing / account).mkdir(0o700)
        shutil.chown(share.backing / account, account)
    share.fail(squashes_root=True)
    site = shared_site().start()
    assert site.one.account() == ONE
    shutil.rmtree(share.backing / ONE)
    assert site.two.account() == TWO
