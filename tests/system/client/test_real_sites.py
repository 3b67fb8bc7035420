"""One client, with a real Slurm, a real Grid Engine and the local backend at once."""
import pytest

from clusters.gridengine import GridEngineCluster
from clusters.lifetimes import own_cluster
from clusters.slurm import SlurmCluster
from harness.records import HOUR, stamp, tomorrow, window
from harness.rest import ok
from harness.sites import Sites


@pytest.fixture
def clusters(request):
    return [own_cluster(request, kind()) for kind in (SlurmCluster, GridEngineCluster)]


@pytest.fixture
def sites(clusters, start_service, folder):
    east, west = (start_service(each.config, each.environment) for each in clusters)
    return Sites(folder, east=east, west=west, here=start_service("local.cpus = 3"))


def test_three_schedulers_are_booked_together_and_a_job_goes_to_the_one_with_room(sites, gate):
    start = tomorrow()
    for hours, (name, slots) in enumerate({"east": SlurmCluster.slots, "west": GridEngineCluster.slots}.items()):
        terms = {"Slots": slots, "StartTime": stamp(start + hours * HOUR), "Duration": "1h"}
        ok(sites.services[name], "POST", "reservations", terms, 201)
    booking = ("reserve", "--site", "all", "--duration", "1h", "--name", "all")
    for flags in (("--slots", "2", "--start", stamp(start)), ("--slots", "4")):
        assert "nothing is booked" in sites.refusal(*booking, *flags)
        assert len(sites.records("reservations")) == 2
    ids = sites.lines(*booking, "--slots", "2", "--start", stamp(start), "--end", stamp(start + 9 * HOUR))
    assert [each.partition(":")[0] for each in ids] == ["east", "here", "west"]
    booked = sites.records("reservations", "--name", "all")
    assert [window(each) for each in booked if "LapseTime" not in each] == [(start + 2 * HOUR, start + 3 * HOUR)] * 3

    gate.enter(sites.services["here"], "--cpus", "3", "--time", "1h")
    chosen = {cpus: sites.lines("submit", "--site", "here,east,west", "--cpus", cpus, "--time", "2m", "--", "true")[0]
              for cpus in ("6", "1")}
    assert [each.partition(":")[0] for each in chosen.values()] == ["west", "east"]
    sites.run("wait", *chosen.values())
    gate.open()
