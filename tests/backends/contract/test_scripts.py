"""A batch script in any dialect runs on every backend, and so does a pipeline."""
from harness.sweeps import of_members

# Each asks for one task of two CPUs, or for two slots, and prints its id, name, CPUs and folder.
SCRIPTS = {
    "slurm": """#SBATCH -J 1fit -c 2 -t 10 -o %x-%j.log
                echo $SLURM_JOB_ID $SLURM_JOB_NAME $((SLURM_NTASKS * SLURM_CPUS_PER_TASK)) $SLURM_SUBMIT_DIR""",
    "pbs": """#PBS -N 1fit -l nodes=1:ppn=2,walltime=10:00 -o $PBS_JOBNAME-$PBS_JOBID.log
              echo $PBS_JOBID $PBS_JOBNAME $PBS_NP $PBS_O_WORKDIR""",
    "lsf": """#BSUB -J 1fit -n 2 -R span[hosts=1] -W 10 -o 1fit-%J.log
              echo $LSB_JOBID $LSB_JOBNAME $LSB_DJOB_NUMPROC $LS_SUBCWD""",
    "gridengine": """#$ -N 1fit -pe smp 2 -l h_rt=600 -o $JOB_NAME-$JOB_ID.log
                     echo $JOB_ID $JOB_NAME $NSLOTS $SGE_O_WORKDIR""",
    "loadleveler": """# @ node = 1\n# @ tasks_per_node = 2\n# @ wall_clock_limit = 600\n# @ job_name = 1fit
                      # @ output = $(job_name)-$(jobid).log\n# @ queue
                      echo $LOADL_STEP_ID 1fit $LOADL_TOTAL_TASKS $LOADL_STEP_INITDIR""",
}


def submit(service, script, *flags):
    return service.run("submit", *flags, "-", input=f"#!/bin/sh\n{script}\n".replace("\n", "\r\n")).stdout.strip()


def test_a_script_sees_its_own_dialects_variables(service):
    activities = {dialect: submit(service, f"{script}\npwd") for dialect, script in SCRIPTS.items()}
    for dialect, activity in activities.items():
        job = service.finish(activity)
        assert (job["Outcome"], job["RequestedCpus"], job["RequestedWallTime"]) == ("Succeeded", 2, 600), dialect
        own_id, name, cpus, folder, start = service.output(activity).split()
        assert (name, cpus, folder) == ("1fit", "2", start), dialect
        # LoadLeveler calls a step by its host's full name inside the job, and may list it by the short one.
        assert own_id == job["JobID"] or own_id.split(".")[-2:] == job["JobID"].split(".")[-2:], dialect
        assert service.output(activity, f"1fit-{own_id}.log") == service.output(activity)


def test_an_array_feeds_a_later_job_and_its_failed_members_are_rerun(service, folder):
    array = submit(service, f"""#SBATCH --array=0-4:2,7
        echo $SLURM_ARRAY_TASK_ID/$GRIDGATE_MEMBER/$SLURM_ARRAY_TASK_MAX/$SLURM_ARRAY_TASK_COUNT >part
        [ $SLURM_ARRAY_TASK_ID -lt 3 ] || [ -e {folder}/mended ]""")
    gather = submit(service, "cat */part", "--input-from", f"{array}:part")
    never = service.finish(gather)
    assert never["Outcome"] == "NotRun" and array in never["Reason"]
    assert of_members(service, array, "Outcome") == ["Succeeded", "Succeeded", "Failed", "Failed"]

    (folder / "mended").touch()
    again = service.run("rerun", "--failed", array).stdout.strip()
    gather = service.run("rerun", gather).stdout.strip()
    assert service.finish(gather)["Outcome"] == "Succeeded"
    assert of_members(service, again, "ActivityID") == [f"{again}_4", f"{again}_7"]
    assert service.output(gather).split() == [f"{index}/{index}/7/4" for index in (0, 2, 4, 7)]
