"""The stand-ins refuse what LoadLeveler refuses, and really schedule and run the rest."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.places import remove_folder, scratch_folder
from harness.waiting import eventually
from standins.loadleveler import JobClass, LoadLeveler, Machine

NO_JOBS = "llq: There is currently no job status to report.\n"
PER_MACHINE = {"LOADL_STATUS_LEVEL": "machine"}
FAR = ("-t", "07/01/2090", "12:00", "-d", "60")


@pytest.fixture(scope="module")
def installed():
    cluster = LoadLeveler(scratch_folder()).start()
    yield cluster
    cluster.stop()
    remove_folder(cluster.folder)


@pytest.fixture
def ll(installed):
    installed.reset()
    return installed


def script(*directives, body="sleep 60"):
    return "".join(f"# @ {each}\n" for each in (*directives, "queue")) + body + "\n"


def says(ll, *arguments, **options):
    done = ll.run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def submit(ll, *directives, body="sleep 60", **options):
    return re.search('"(.*)"', says(ll, "llsubmit", "-", input=script(*directives, body=body), **options))[1]


def reserve(ll, *arguments, **options):
    return re.search(r"\S+\.\d+\.r", says(ll, "llmkres", *arguments, **options))[0]


def states(ll):
    return [step.state for step in ll.steps()]


def ending(ll):
    return eventually(lambda: (step := ll.steps()[-1]).gone and step)


def contents(path):
    return eventually(lambda: path.exists() and path.read_text())


@pytest.mark.parametrize("directives", [
    "colour = red", "queue", "class = none", "restart = maybe", "step_name = 1st", "output = $(nothing)",
    "comment = a\\", "initialdir = /no/such/folder", "wall_clock_limit = 1h", "wall_clock_limit = 10,20",
    "data_limit = 3 parsecs", "resources = ConsumableMemory(0)", "resources = Licence(1)", "ll_res_id = front.99.r",
    "node = 1|tasks_per_node = 1", "job_type = parallel|total_tasks = 2",
    "job_type = parallel|node = 1,2|total_tasks = 2", "job_type = parallel|node = 1|total_tasks = 2|tasks_per_node = 2",
    "requirements = (Arch == AMD64)", "requirements = (Memory >= 1", 'requirements = (Machine == { "a", "b" })',
    "requirements = (Memory > 1) (Disk > 1)", 'requirements = (Colour == "red")'])
def test_a_bad_job_command_file_is_refused(ll, directives):
    done = ll.run("llsubmit", "-", input=script(*directives.split("|")))
    assert (done.returncode, done.stdout, ll.steps()) == (1, "", [])
    assert "has not been submitted" in done.stderr


@pytest.mark.parametrize("line", [
    "llq -z", "llq -r", "llq -r %id %id", "llq -r %zz", "llq -l -r %id", "llstatus -R -l", "llstatus -r %n %n",
    "llcancel", "llcancel nonsense", "llhold -r -s 1.0", "llpreempt 1.0", "llrmres -R front.1.r", "llqres stray",
    "llmkres -t 01/01/2020 12:00 -d 5 -n 1", "llmkres -t 02/30/2090 12:00 -d 5 -n 1", "llmkres -d 5 -n 1",
    *(f"llmkres {' '.join(FAR)} {rest}" for rest in ("", "-n 0", "-n 3", "-h node9", "-n 1 -h node1"))])
def test_a_bad_command_line_is_refused(ll, line):
    assert ll.run(*line.split()).returncode == 1


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_may_not_submit(ll):
    assert subprocess.run([ll.bin / "llsubmit", "-"], input=script().encode(), capture_output=True).returncode == 1


def test_a_directive_counts_anywhere_in_the_file(ll):
    says(ll, "llsubmit", "-", input="cat <<END\n#@ HOLD = user\nEND\n## @ colour = red\n# @ queue\n")
    assert states(ll) == ["H"]


def test_a_step_runs_with_its_keywords_and_then_drops_out(ll, folder):
    job = submit(ll, f"initialdir = {folder}", "job_name = j", "output = $(job_name).out", "error = $(output)",
                 "shell = /bin/bash", "environment = A=1; $B", "data_limit = 1gb", "cpu_limit = 5:00",
                 body='echo $LOADL_STEP_ID $A$B$C $(ulimit -d) $(ulimit -t); pwd >&2; exit 3',
                 environment={"B": "2", "C": "3"})
    assert (ending(ll).wait_status, ending(ll).keywords["error"]) == (3 << 8, "j.out")
    assert (folder / "j.out").read_text() == f"{job}.0 12 1048576 300\n{folder}\n"
    assert says(ll, "llq", job) == NO_JOBS


def test_llq_has_short_ids_and_local_dates(ll):
    job = submit(ll, "job_name = a!b", "job_type = parallel", "blocking = unlimited", "total_tasks = 3")
    step = job.replace(".cluster.example", "") + ".0"
    assert step != f"{job}.0"
    assert says(ll, "llq", "-r", "%id", "%st", "%dc", "%h", "%jn", job) == f"{step}!R!!node1!a!b\n"
    assert len({says(ll, "llq", "-r", "%dq", environment={"TZ": zone}) for zone in ("UTC0", "JST-9")}) == 2
    assert re.search(r"Allocated Hosts : node1::\n +\+ node2::", says(ll, "llq", "-l", step))
    assert "1 job step(s) in queue, 0 waiting, 0 pending, 1 running" in says(ll, "llq")
    assert says(ll, "llq", "-u", "other") == NO_JOBS


def test_steps_go_where_they_fit(ll):
    ll.configure(machines=[Machine("a"), Machine("b", features=["gpu"]), Machine("c", state="Drned")])
    submit(ll, 'requirements = (Feature == "gpu") && (Machine == { "a" "b" })', "node_usage = not_shared")
    for _ in range(2):
        submit(ll, "resources = ConsumableMemory(3 gb)")
    submit(ll, "requirements = (Memory > 4096)")
    assert [step.hosts for step in ll.steps()] == [["b"], ["a"], [], []]
    assert says(ll, "llstatus", "-r", "%n", "%sts", environment=PER_MACHINE) == "a!Run\nb!Run\nc!Drned\n"
    consumables = says(ll, "llstatus", "-R", environment=PER_MACHINE)
    assert "ConsumableCpus(1,2) ConsumableMemory(1.000 gb,4.000 gb)" in consumables
    assert "FreeRealMemory      = 1024 mb" in says(ll, "llstatus", "-l", environment=PER_MACHINE)
    assert "!" not in says(ll, "llstatus", "-r", "%n", "%sts")
    assert "(600 seconds, 600 seconds)" in says(ll, "llclass", "-l")


def test_hold_suspend_vacate_and_cancel(ll, folder):
    job = submit(ll, "hold = user", "restart = no", f"output = {folder}/out", body="echo $$; exec sleep 60")
    for command, state in (("llhold -s", "HS"), ("llhold -r", "H"), ("llhold -r", "R"), ("llpreempt", "E"),
                           ("llpreempt -r", "R")):
        says(ll, *command.split(), job)
        assert states(ll) == [state]
    status = Path("/proc", contents(folder / "out").strip(), "status")
    says(ll, "llpreempt", job)
    eventually(lambda: "(stopped)" in status.read_text())
    ll.vacate(job)
    eventually(lambda: ll.steps()[0].runs == 2)
    says(ll, "llcancel", job)
    assert ending(ll).wait_status == signal.SIGTERM


def test_a_step_that_is_preempted_into_a_hold_then_keeps_off_a_drained_machine(ll):
    job = submit(ll)
    says(ll, "llctl", "-h", "node1", "drain", "startd")
    assert states(ll) == ["R"]
    says(ll, "llpreempt", "-m", "uh", job)
    eventually(lambda: states(ll) == ["H"])
    says(ll, "llhold", "-r", job)
    assert ll.steps()[0].hosts == ["node2"]
    says(ll, "llctl", "-h", "node1", "resume", "startd")
    assert says(ll, "llstatus", "-r", "%sts", "node1", environment=PER_MACHINE) == "Idle\n"


@pytest.mark.parametrize("directive, body", [("wall_clock_limit = 1", "sleep 60"), ("class = brief", "sleep 60"),
                                             ("job_cpu_limit = 1", "while :; do :; done")])
def test_a_step_is_killed_at_its_limit(ll, directive, body):
    ll.configure(classes=[JobClass("No_Class"), JobClass("brief", 1)])
    submit(ll, directive, body=f"trap '' TERM XCPU; {body}")
    assert ending(ll).wait_status == signal.SIGKILL


def test_a_step_that_cannot_start_is_held(ll):
    submit(ll, "output = /no/such/folder/out")
    eventually(lambda: states(ll) == ["H"])


def test_a_reservation_keeps_its_nodes_for_its_steps(ll):
    reservation = reserve(ll, *FAR, "-n", "2", environment={"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"})
    assert "Start Time: Sat Jul  1 10:00:00 2090" in says(ll, "llqres", "-l", environment={"TZ": "UTC0"})
    submit(ll, environment={"LL_RES_ID": reservation})
    assert states(ll) == ["I"]
    ll.move_reservation(reservation, start=time.time())
    submit(ll)
    assert states(ll) == ["R", "I"]
    assert ll.run("llmkres", "-t", "01/01/2090", "12:00", "-d", "5", "-h", "node2").returncode == 1
    says(ll, "llrmres", "-R", reservation)
    assert states(ll) == ["R", "R"]
    assert "no reservation" in says(ll, "llqres", "-l")


def test_a_reservation_admits_only_its_users(ll):
    theirs = ll.reserve_as("other", ["node1"], time.time(), time.time() + 600)
    assert "not allowed" in ll.run("llsubmit", "-", input=script(f"ll_res_id = {theirs}")).stderr


def test_a_reservation_by_file_leaves_a_job_either_way(ll, folder):
    (folder / "job").write_text(script('requirements = (Machine == "node2")'))
    reservation = reserve(ll, *FAR, "-f", folder / "job")
    assert ll.reservations()[0].hosts == ["node2"]
    assert ll.run("llmkres", *FAR, "-f", folder / "job").returncode == 1
    assert says(ll, "llq", "-r", "%st", "%R") == f"I!{reservation}\nNQ!\n"


def test_faults_strike_as_often_as_ordered(ll):
    for mode, steps in (("down", 0), ("filter_rejects", 0), ("effect_then_garbage", 1)):
        ll.fault("llsubmit", mode)
        assert "has been submitted" not in ll.run("llsubmit", "-", input=script()).stdout
        assert len(ll.steps()) == steps
    for mode, state in (("hang", "R"), ("effect_then_hang", "E")):
        ll.fault("llpreempt", mode)
        hanging = subprocess.Popen([ll.bin / "llpreempt", ll.steps()[0].id])
        eventually(lambda: ll.calls()[-1].fault == mode)
        assert (hanging.poll(), states(ll)) == (None, [state])
        hanging.kill()
        hanging.wait()


def test_forced_states_noise_and_vanishing(ll):
    job = ll.submit_as("other", script())
    ll.force_state(job, "CK")
    ll.configure(noise=True)
    done = ll.run("llq", "-r", "%o", "%st")
    assert "\nother!CK\n" in done.stdout and "2539-457" in done.stdout and "2539-457" in done.stderr
    ll.vanish(job)
    assert NO_JOBS in says(ll, "llq")


def test_stopping_leaves_no_process(folder):
    ll = LoadLeveler(folder).start()
    try:
        submit(ll, "output = out", body="setsid sleep 60 & echo $$ $!; wait")
        processes = contents(folder / "out").split()
    finally:
        ll.stop()
    assert not any(Path("/proc", each).exists() for each in processes)
