"""From installing the packages to a site's bad day. Each test goes on from where the one before it stopped."""
from pathlib import Path

from machine import CONFIG, GRIDGATED, LEFT_WAITING, ONE, TWO, Runner, eventually, healthz, run, unit


def test_installing_starts_the_service():
    run("dpkg --install gridgate_*.deb gridgated_*.deb")
    assert unit("ActiveState") == "active"
    assert run(f"ps -o user= {unit('MainPID')}") == "gridgate"
    ONE.admit()
    TWO.admit()
    run("systemctl reload gridgated")
    assert "(one)" in ONE.run("submit --wait -- id")
    assert "reloaded" in run("journalctl --unit gridgated")


def test_a_local_job_outlives_a_restart_a_crash_and_an_upgrade():
    job = Runner(ONE, "local").started()
    for command in ("systemctl restart gridgated", "systemctl kill --kill-whom=main --signal=KILL gridgated",
                    "dpkg --install gridgated_*.deb"):
        before = unit("MainPID")
        run(command)
        eventually(lambda: unit("MainPID") not in (before, "0") and unit("ActiveState") == "active")
    job.succeeds_once()


def test_a_local_job_inherits_the_units_limits_and_protection():
    seen = ONE.run("submit --wait -- sh -c 'findmnt -no OPTIONS /sys/fs/cgroup; findmnt -no OPTIONS /usr; ulimit -l'")
    cgroups, programs, lockable = seen.splitlines()[-3:]
    assert "ro" in cgroups.split(",") and "ro" in programs.split(",") and lockable == "unlimited"


def test_a_local_job_that_the_kernel_kills_for_memory_leaves_the_service_running():
    before = unit("MainPID")
    run("systemctl set-property --runtime gridgated MemoryMax=300M")
    assert ONE.outcome(ONE.run("submit -- tail /dev/zero")) != "Succeeded"
    run("systemctl set-property --runtime gridgated MemoryMax=infinity")
    assert "oom-kill" in run("dmesg") and unit("MainPID") == before


def test_on_a_root_squashed_share_an_account_without_a_folder_is_named_and_waits_alone():
    run("mkdir -p /export/jobs /share && install -d -o one -g one -m 700 /export/jobs/one")
    Path("/etc/exports").write_text("/export 127.0.0.1(rw,root_squash,no_subtree_check,fsid=1)\n")
    Path("/etc/fstab").write_text("127.0.0.1:/export /share nfs hard,timeo=30,x-systemd.after=nfs-server.service\n")
    run("systemctl daemon-reload && systemctl restart nfs-server && mount /share")
    run(f"sed -i -E '/^(backend|jobs_dir|operator_user)/d' {CONFIG}")
    CONFIG.write_text('backend = "slurm"\noperator_user = "slurm"\njobs_dir = "/share/jobs"\n' + CONFIG.read_text())
    assert "/share/jobs/two" in run(f"{GRIDGATED} --check", status=1)

    run("systemctl restart gridgated")
    waiting = Runner(TWO, "homeless")
    TWO.until(waiting.id, "Reason", "/share/jobs/two")
    Runner(ONE, "housed").succeeds_once()
    run(f"install -d -o two -g two -m 700 /export/jobs/two && {GRIDGATED} --check")
    waiting.succeeds_once()


def test_a_job_that_breaks_its_cgroups_limit_is_out_of_memory():
    assert ONE.outcome(ONE.run("submit --memory 50M -- tail /dev/zero")) == "OutOfMemory"


def test_while_nfs_is_stopped_slurm_is_followed_cancels_arrive_and_no_job_is_lost():
    ending, lasting = Runner(ONE, "ending").started(), Runner(TWO, "lasting").started()
    unwanted = ONE.run("submit --cpus 4 -- true")
    ONE.until(unwanted, "SubState", "Queued")

    run("systemctl stop nfs-server")
    ending.go.touch()
    late = Runner(TWO, "late")
    ONE.run(f"cancel {unwanted}")
    eventually(lambda: run("squeue --noheader --states PENDING") == "")
    assert "scheduler" not in eventually(lambda: "jobs_dir" in (said := healthz()) and said)
    assert "Nothing needs doing" not in TWO.run(f"why {late.id}")
    run("systemctl stop gridgated")
    assert unit("Result") == "success"  # and not "timeout"
    run("systemctl start gridgated")

    run("systemctl start nfs-server")
    for job in (ending, lasting, late):
        job.succeeds_once()
    assert ONE.outcome(unwanted) == "Cancelled"
    eventually(lambda: healthz().startswith("ok"))


def test_a_job_that_ends_while_the_service_sees_an_empty_mount_point_is_not_lost():
    job = Runner(ONE, "unmounted").started()
    in_the_service = f"nsenter --mount --target {unit('MainPID')}"
    run(f"{in_the_service} sh -c 'umount --lazy /share && install -d -m 777 /share/jobs'")
    job.go.touch()
    eventually(lambda: run("squeue --noheader") == "" and "jobs_dir" in healthz())
    assert ONE.status(job.id)["SubState"] != "Ended"
    run(f"{in_the_service} mount /share")
    job.succeeds_once()


def test_a_job_is_left_waiting_for_the_next_boot():
    blocker = Runner(ONE, "blocker").started()
    job = ONE.run("submit --cpus 4 -- echo after the boot")
    ONE.run(f"hold {job}")
    blocker.succeeds_once()
    ONE.until(job, "SubState", "Held")
    LEFT_WAITING.write_text(job)
