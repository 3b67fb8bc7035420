"""Outages in which each command takes long to fail, or to be answered."""
import pytest

from endurance.test_slurm_outages import down, hung, ride_out, staleness, substates
from harness.waiting import eventually
from slurm.probe import own_slurm


@own_slurm(SLURM_EXTRA_CONF="MessageTimeout=3600")
def test_no_reply_waits_for_a_controller_that_hangs(slurm, start_on_slurm, gate):
    """Neither Slurm nor the service gives up on a command here, so a reply that waited for one would never come."""
    service = start_on_slurm('command_timeout = "1h"')
    running = gate.enter(service)
    eventually(lambda: staleness(service) == {False})
    with hung(slurm):
        late = service.submit(gate.job())
        eventually(lambda: staleness(service) == {True})
        assert [host["HostName"] for host in service.list("hosts")] == ["n1", "n2"]
        service.run("cancel", running)
        assert substates(service, running, late) == ["Cancelling", "Submitting"]
    assert service.finish(running)["Outcome"] == "Cancelled"
    gate.open()
    assert service.finish(late)["Outcome"] == "Succeeded" and gate.arrivals == 2
    eventually(lambda: staleness(service) == {False})


@pytest.mark.slow
@own_slurm(NODE_CPUS="2")
@pytest.mark.parametrize("outage", [down, hung])
def test_all_catches_up_after_an_outage_of_minutes(slurm, shims, start_on_slurm, new_gate, outage):
    ride_out(outage, slurm, shims, start_on_slurm(defaults=True), new_gate, minutes=4)
