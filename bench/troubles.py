"""How much one account's trouble slows another, and what a crowd of large requests costs."""
import statistics
import time
import urllib.error
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.figure import Figure
from bench.gateway import CREATE_ACTIVITY, Caller, gateway
from bench.peers import slurm
from bench.places import seconds_taken
from bench.request import Request
from bench.site import ONE, site
from bench.submitting import create_sweep

ROUNDS = 9
CREATE_SLEEPER = CREATE_ACTIVITY.replace("/bin/true", "/bin/sleep").replace("NUMBER", "600")


def seconds_for_a_job(caller: Caller) -> float:
    """To submit it, see it running, cancel it and see it cancelled."""
    def live() -> None:
        activity = caller.submit(CREATE_SLEEPER)
        caller.await_status(activity, 'state="Running"')
        caller.about("TerminateActivities", activity).send()
        caller.await_status(activity, 'state="Cancelled"')

    return seconds_taken(live)


def rest(number: int) -> None:
    """Slurm starts jobs once a second, so the rounds begin at moments that are spread evenly over a second."""
    time.sleep(2 + (number / ROUNDS - time.time()) % 1)


def usual_seconds(caller: Caller) -> float:
    times = []
    for number in range(ROUNDS):
        rest(number)
        times.append(seconds_for_a_job(caller))
    return statistics.median(times)


def hang() -> Iterator[Figure]:
    with slurm(runs_jobs=True) as cluster, site(cluster) as (share, one, two):
        usual = usual_seconds(two)
        running = [one.submit(CREATE_SLEEPER) for _ in range(4)]
        for activity in running:
            one.await_status(activity, 'state="Running"')
        share.fail(hangs=True, under=ONE, service_only=True)
        one.about("TerminateActivities", *running).send()
        for _ in range(100):
            one.create.send()
        troubled = usual_seconds(two)
    yield Figure("A job submitted, followed and cancelled while another account's folder hangs, median seconds",
                 troubled, usual, "no hang", at_most=1.5)


def cancels() -> Iterator[Figure]:
    members = 5000
    body = create_sweep(members).replace("</JobDescription>",
                                         '<Queue xmlns="urn:gridgate:jsdl:1">short</Queue></JobDescription>')
    with slurm(runs_jobs=True) as cluster, site(cluster, f"limits.max_submitted = {2 * members}") as (share, one, two):
        cluster.run("scontrol", "update", "PartitionName=short", "State=DOWN")
        share.fail(delay=0.01)
        usual = usual_seconds(two)
        times = []
        for number in range(ROUNDS):
            sweep = one.submit(body)
            one.await_status(sweep, f"{members} Queued")
            share.fail(delay=0.01)
            rest(number)
            one.about("TerminateActivities", sweep).send()
            times.append(seconds_for_a_job(two))
            share.fail()  # or the next round would wait for minutes
            one.await_status(sweep, 'state="Cancelled"')
    yield Figure(f"The same while another account cancels {members} members, at 10 ms a call to the share",
                 statistics.median(times), usual, "that share without the cancels", at_most=1.5)


def status_of(request: Request) -> int:
    try:
        request.send()
    except urllib.error.HTTPError as reply:
        return reply.code
    return 200


def crowd() -> Iterator[Figure]:
    clients, size = 100, 8_000_000
    with slurm() as cluster, gateway(cluster) as service:
        activity = service.submit(CREATE_ACTIVITY)
        each = len(service.about("Any", activity, activity).body) - len(service.about("Any", activity).body)
        request = service.about("GetActivityStatuses", *[activity] * (size // each))
        with ThreadPoolExecutor(clients) as pool:
            statuses = list(pool.map(status_of, [request] * clients))
        peak = service.peak_megabytes()
    yield Figure(f"Peak memory for {clients} requests of 8 MB at once, in MB", peak, 1000, "the limit", at_most=1)
    yield Figure(f"Those that were answered, {statuses.count(503)} of them with a 503",
                 statuses.count(200) + statuses.count(503), clients, "all", at_least=1)
