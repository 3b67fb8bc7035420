"""What monitors get, and what they cost the scheduler."""
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.figure import Figure
from bench.gateway import gateway
from bench.load import load
from bench.peers import nginx, slurm, slurmrestd
from bench.request import Request


def hosts() -> Iterator[Figure]:
    nodes, clients = 2000, 4
    with slurm(nodes) as cluster:
        with slurmrestd(cluster) as rest:
            assert rest.nodes.send().count(b'"hostname"') == nodes
            theirs = load(rest.nodes, clients, seconds=20).rate
        with gateway(cluster) as service:
            reply = service.info("Host").send()
            assert reply.count(b"<HostInfo>") == nodes
            ours = load(service.info("Host"), clients, seconds=20).rate
    ceiling = 0.0
    for sendfile in ("on", "off"):  # which is faster on loopback depends on the kernel
        with nginx(reply, sendfile) as file:
            ceiling = max(ceiling, load(file, clients).rate)
    work = f"GetHostInfo for {nodes} nodes, {clients} clients, replies a second"
    yield Figure(work, ours, theirs, "slurmrestd", at_least=100)
    yield Figure(work, ours, ceiling, f"nginx with the same {len(reply) // 1000} kB in a file")


def commands_in_a_minute(clients: int) -> int:
    """Each client asks for the four lists and a job's status, once a second."""
    with slurm() as cluster:
        tally = cluster.count_commands()
        with gateway(cluster, 'bin_dir = "bin"') as service:
            requests = [service.info(kind) for kind in ("Host", "Job", "Queue", "Reservation")]
            requests.append(service.status(service.run("submit", "--", "/bin/true").strip()))
            time.sleep(25)  # until the polls that follow a submission are over, and midway between two others
            before, end = len(tally.read_text().split()), time.monotonic() + 60

            def poll(wanted: list[Request]) -> None:
                while (began := time.monotonic()) < end:
                    for request in wanted:
                        request.send()
                    time.sleep(max(0, min(began + 1, end) - time.monotonic()))

            with ThreadPoolExecutor(clients) as pool:
                list(pool.map(poll, [requests] * clients))
            return len(tally.read_text().split()) - before


def polling() -> Iterator[Figure]:
    yield Figure("Scheduler commands a minute with 200 polling clients", commands_in_a_minute(200),
                 commands_in_a_minute(1), "one client", at_most=1)
