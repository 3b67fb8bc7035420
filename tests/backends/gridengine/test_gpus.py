"""GPUs as a consumable of the host."""
import pytest

from harness import rest
from harness.health import diagnosed
from harness.waiting import eventually


@pytest.mark.parametrize("consumable, settings", [("JOB", ""), ("YES", 'gpus_per = "slot"')], ids=["job", "slot"])
def test_a_job_takes_just_the_gpus_that_it_asks_for(cell, service_with, gate, consumable, settings):
    before = cell.folder / "complexes"
    before.write_text(cell.run("qconf", "-sc"))
    (cell.folder / "object").write_text(
        f"{before.read_text()}gpu gpu INT <= YES {consumable} 0 0\ngpu_type gpu_type RESTRING == YES NO NONE 0\n")
    cell.change(["qconf", "-Mc", cell.folder / "object"], ["qconf", "-Mc", before])
    values = ["exechost", "complex_values", "gpu=3,gpu_type=a100", "localhost"]
    cell.change(["qconf", "-aattr", *values], ["qconf", "-dattr", *values])
    service = service_with(own=settings)

    gate.enter(service, extensions="<x:Tasks>2</x:Tasks><x:Gpus>2</x:Gpus><x:GpuModel>a100</x:GpuModel>")
    waiting, unknown, greedy = rest.submit_all(service, [
        rest.shell("true", Gpus=2), rest.shell("true", Gpus=1, GpuModel="h100"), rest.shell("true", Gpus=4)])
    assert "have 1 free, of 3" in diagnosed(service, waiting, "WaitingForGpus")
    assert "have only 3 a100" in diagnosed(service, unknown, "NoSuchGpuModel")
    assert "give a job at most 3" in diagnosed(service, greedy, "TooManyGpus")
    gate.open()
    assert service.finish(waiting)["Outcome"] == "Succeeded"
    assert service.status(unknown)["SubState"] == "Queued"
    service.run("cancel", unknown, greedy)
    eventually(lambda: not cell.run("qstat"))  # a complex cannot be removed while a job asks for it
