"""What a site can set to fit gridgate to its rules, and what jobs then get."""
import json
import subprocess

import pytest

from harness.documents import exact, job, script
from harness.health import diagnosed
from harness.places import as_account
from harness.records import members, printed_by
from harness.sweeps import member_ids, numbered

SUBMIT_FOLDERS = ("$SLURM_SUBMIT_DIR $PBS_O_WORKDIR $SGE_O_WORKDIR $SGE_CWD_PATH $LS_SUBCWD $LOADL_STEP_INITDIR "
                  "$_CONDOR_JOB_IWD")


def test_a_script_can_be_given_as_a_file(service_with):
    service = service_with("script_as_file = true")
    assert printed_by(service, script("echo ran", resources=exact("TotalPhysicalMemory", 100 << 20))) == "ran\n"


def test_a_variable_for_the_schedulers_commands_does_not_reach_a_job_or_the_log(service_with):
    service = service_with('command_variables = ["TICKET", "FIXED=a-secret"]\nlog.commands = "commands"',
                           {"TICKET": "a-secret"})
    assert "a-secret" not in printed_by(service, job("env"))
    log = service.folder / "commands"
    assert not log.exists() or "a-secret" not in log.read_text()


def test_a_job_may_name_several_queues(cluster, service):
    queues = [cluster.other_queue, cluster.default_queue]
    ended = service.finish(service.submit(job("true"), "--queue", ", ".join(queues)))
    assert ended["Outcome"] == "Succeeded" and ended["QueueName"] in queues
    assert "nowhere is unknown" in service.refusal_of_name("--queue", "nowhere," + queues[0], "--", "true")


def test_the_submit_folder_is_where_the_program_starts(service):
    here, *named = printed_by(service, script(f"pwd; echo {SUBMIT_FOLDERS}",
                                              posix="<p:WorkingDirectory>a/b</p:WorkingDirectory>")).split()
    assert here.endswith("/work/a/b") and set(named) <= {here}


def test_a_member_finds_its_own_number_and_no_other_in_the_schedulers_variables(service_with):
    service = service_with("limits.array_size = 2")
    activity = service.submit(numbered(script("echo $GRIDGATE_MEMBER $SLURM_ARRAY_TASK_ID $SGE_TASK_ID"), 5))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert [set(service.output(each).split()) for each in member_ids(activity, 5)] == [{str(n)} for n in range(1, 6)]


def test_the_prologue_runs_in_bash_and_a_failing_command_does_not_end_it(service_with, folder):
    (folder / "tool.sh").write_text('set-up() { local parts=(a b); export TOOL="${parts[1]}"; }; set-up')
    service = service_with(f"job_prologue = 'false; source {folder}/tool.sh; [[ $TOOL == c ]]'")
    activity = service.submit(script("echo $TOOL; exit 3"))
    assert members(service.finish(activity), "Outcome", "ExitCode") == ("Failed", 3)
    assert service.output(activity) == "b\n"


def test_a_limit_on_cpu_time_is_named(service):
    ended = service.finish(activity := service.submit(
        script("trap '' XCPU; while :; do :; done", posix="<p:CPUTimeLimit>1</p:CPUTimeLimit>")))
    assert "CPU time limit" in ended["Reason"]
    assert "Ask for more CPU time" in diagnosed(service, activity, "OutOfTime")


@pytest.mark.slow
def test_the_schedulers_own_limit_on_cpu_time_is_named(service):
    document = script("while :; do :; done", resources=exact("TotalCPUTime", 2))
    result = service.run("submit", "-", input=document, check=False)
    if "TotalCPUTime is not supported" in result.stderr:
        pytest.skip("this scheduler has none")
    activity = result.stdout.strip()
    assert "CPU" in service.finish(activity, 180)["Reason"]
    assert "CPU time" in json.loads(service.run("why", "--json", activity).stdout)["Advice"]


def test_check_passes_where_jobs_run(service):
    result = subprocess.run(as_account(service.programs / "gridgated", "--check", "--config", "gridgate.toml",
                                       "--listen", "127.0.0.1:0"),
                            env=service.environment, cwd=service.folder, capture_output=True, text=True)
    assert result.returncode == 0 and "would be refused" not in result.stdout, result.stdout
