"""What it costs to examine 100,000 jobs, beside a service that does not."""
import json
import time
from collections.abc import Iterator

from bench import places
from bench.figure import Figure
from bench.gateway import gateway
from bench.load import load
from bench.peers import slurm
from bench.scale import MAX_SUBMITTED

JOBS = 100_000
OFF = "health.mode off"


def health() -> Iterator[Figure]:
    """Every job asks for more time than its queue allows, so all become stuck together."""
    settings = 'bin_dir = "bin"\ndefault_queue = "short"\ndefault_wall_time = "1h"\n'
    with slurm() as cluster:
        tally = cluster.count_commands()
        with gateway(cluster, settings + 'health.mode = "off"') as service:
            activity = service.run("submit", "--", "/bin/true").strip()
            load(service.create, 32, seconds=600, most=JOBS - 1)
            places.wait_until(lambda: cluster.queue_length() >= MAX_SUBMITTED)

        results = []
        for more in ('health.mode = "off"', 'health.ages.TooMuchTime = "10s"'):
            with gateway(cluster, settings + more) as service:
                time.sleep(5)  # to be midway between two polls
                before = len(tally.read_text().split())
                results.append((load(service.status(activity), 1, seconds=60), len(tally.read_text().split()) - before))
                stuck = json.loads(service.run("health", "--json"))["Stuck"]
                assert stuck == 0 if "off" in more else stuck >= JOBS, stuck
        (idle, idle_commands), (busy, busy_commands) = results
    yield Figure(f"Scheduler commands a minute while {JOBS} jobs are examined", busy_commands, idle_commands, OFF,
                 at_most=1)
    yield Figure("Status requests a second, in the minute in which they all become stuck", busy.rate, idle.rate, OFF,
                 at_least=0.9)
    yield Figure("The slowest of those, ms", busy.slowest_ms, idle.slowest_ms, OFF)
