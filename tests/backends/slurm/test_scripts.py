"""A script asks Slurm for the same through gridgate as it does through sbatch."""
import pytest

from slurm.probe import own_slurm

COMPARED = ("JobName", "Account", "Partition", "TimeLimit", "NumCPUs", "NumTasks", "CPUs/Task", "MinMemoryNode",
            "MinMemoryCPU", "MinTmpDiskNode", "Features", "OverSubscribe", "Licenses", "TresPerNode", "Requeue")


@pytest.fixture
def stopped(slurm):
    """The cluster, while it starts no job, so that nothing that was asked for is rounded."""
    def set_state(state):
        for partition in ("batch", "short"):
            slurm.run("scontrol", "update", f"PartitionName={partition}", f"State={state}")

    set_state("DOWN")
    yield slurm
    slurm.reset()
    set_state("UP")


def both_ways(slurm, service, directives):
    """What Slurm has understood of the script, in each way."""
    script = f"#!/bin/sh\n#SBATCH -J fit -t 5 --no-requeue\n#SBATCH {directives}\nsleep 600\n"
    direct = slurm.show("job", slurm.run("sbatch", "--parsable", input=script).strip())
    ours = slurm.understood(service, service.run("submit", "-", input=script).stdout.strip())
    return [{name: each.get(name) for name in COMPARED} | {"Nodes": each["NumNodes"].split("-")[0]}
            for each in (ours, direct)]


@pytest.mark.parametrize("directives", [
    "-p short -A p1 --time=9:30 --mem=300 --requeue", "-n 3 --mem-per-cpu=100M --time=1-2",
    "-N 2 --ntasks-per-node=1 -c 2 --mem=1G", "-c 2 -C rack1&real --tmp=10 -L matlab:2", "-N 2 -n 3 --exclusive",
    "-N 1 -n 2 --mem=1G --gres=widget:2"])
def test_a_script_asks_for_the_same_as_through_sbatch(stopped, service, directives):
    ours, direct = both_ways(stopped, service, directives)
    assert ours == direct


@own_slurm(SLURM_GPUS="yes")
def test_and_for_the_same_gpus(slurm, stopped, service):
    ours, direct = both_ways(stopped, service, "--gres=gpu:a100:2 -c 2")
    assert ours == direct and ours["TresPerNode"].endswith("gpu:a100:2")


def test_srun_starts_the_scripts_tasks(service):
    script = "#!/bin/sh\n#SBATCH -N 2 --ntasks-per-node=2\nsrun sh -c 'echo $SLURM_PROCID' | sort\n"
    assert service.run("submit", "--wait", "-", input=script).stdout.split() == ["0", "1", "2", "3"]
