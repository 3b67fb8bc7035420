"""GPUs on a Slurm whose node n1 has two a100 and a v100."""
import re

from harness import rest
from harness.health import diagnosed
from slurm.probe import own_slurm


@own_slurm(SLURM_GPUS="yes")
def test_jobs_get_the_gpus_that_they_ask_for_or_are_told_why_not(slurm, service_with, gate):
    service = service_with('default_options = ["--gres=gpu:v100:1,widget:1"]')
    holder = gate.enter(service, before="echo $CUDA_VISIBLE_DEVICES",
                        extensions="<x:Gpus>2</x:Gpus><x:GpuModel>a100</x:GpuModel>")
    assert re.sub("gres[:/]", "", slurm.understood(service, holder)["TresPerNode"]) == "gpu:a100:2,widget:1"

    waiting, unknown, greedy = rest.submit_all(service, [
        rest.shell("echo $SLURM_GPUS", Tasks=2, Gpus=1, GpuModel="a100"),
        rest.shell("true", Gpus=1, GpuModel="h100"), rest.shell("true", GpusPerHost=4)])
    assert slurm.understood(service, waiting)["TresPerJob"].endswith("gpu:a100:1")
    assert "have 0 free, of 2" in diagnosed(service, waiting, "WaitingForGpus")
    for activity, diagnosis in ((unknown, "NoSuchGpuModel"), (greedy, "TooManyGpus")):
        assert service.finish(activity)["Outcome"] == "Refused"
        assert "2 a100, 1 v100\nthe scheduler refused it: " in diagnosed(service, activity, diagnosis)

    gate.open()
    assert service.finish(waiting)["Outcome"] == "Succeeded"
    assert (service.output(holder), service.output(waiting)) == ("0,1\n", "a100:1\n")
