"""GPUs that condor_gpu_discovery simulates."""
from harness import rest
from harness.health import diagnosed
from htcondor.asking import ONE_PARTITIONABLE_SLOT, pool_with

DISCOVERY = "MACHINE_RESOURCE_INVENTORY_GPUs = $(LIBEXEC)/condor_gpu_discovery -simulate:{} -properties\n"


@pool_with(mixed=DISCOVERY.format("2,2,3,1") + ONE_PARTITIONABLE_SLOT)
def test_a_model_is_a_devices_name_or_a_word_of_it(pool, service, gate):
    """The machine has two Tesla V100s and a TITAN RTX."""
    for count, model in ((2, "v100"), (1, "titan rtx")):
        gate.enter(service, extensions=f"<x:Gpus>{count}</x:Gpus><x:GpuModel>{model}</x:GpuModel>")
    waiting, unknown, greedy = rest.submit_all(service, [
        rest.shell("true", GpusPerHost=1, GpuModel="V100"), rest.shell("true", Gpus=1, GpuModel="v10"),
        rest.shell("true", Gpus=4)])
    assert "have 0 free, of 2" in diagnosed(service, waiting, "WaitingForGpus")
    assert "1 TITAN RTX, 2 Tesla V100" in diagnosed(service, unknown, "NoSuchGpuModel")
    assert "give a job at most 3" in diagnosed(service, greedy, "TooManyGpus")
