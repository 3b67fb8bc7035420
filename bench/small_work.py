"""What one short job, and one short command, cost."""
import statistics
import subprocess
from collections.abc import Iterator

from bench import places
from bench.figure import Figure
from bench.peers import slurm
from bench.places import seconds_taken
from bench.site import MODES, in_mode
from bench.submitting import batch_of


def rate_of_local(mode: str, jobs: int) -> float:
    with slurm() as cluster, in_mode(mode, cluster, backend="local") as service:
        def run() -> None:
            service.rest("jobs", batch_of(jobs)).send()
            service.await_none("Accepted", "Submitting", "Queued", "Running")

        seconds = seconds_taken(run)
        assert len(service.jobs("state=Succeeded")["JobInfo"]) == jobs
        return jobs / seconds


def local() -> Iterator[Figure]:
    few, many = 500, 5000
    folder = places.scratch_folder()
    command = ["parallel", "--joblog", f"{folder}/log", "/bin/true", ":::", *map(str, range(many))]
    theirs = many / seconds_taken(lambda: places.run(command, {"HOME": str(folder)}))
    ours = {mode: rate_of_local(mode, many) for mode in MODES}
    for mode, rate in ours.items():
        yield Figure(f"{many} runs of /bin/true on the local backend in {mode} mode, a second", rate, theirs,
                     "GNU parallel with a job log", at_least=1)
    yield Figure("The same in personal mode", ours["personal"], rate_of_local("personal", few), f"{few} runs",
                 at_least=0.9)


def status() -> Iterator[Figure]:
    for mode in MODES:
        with slurm() as cluster, in_mode(mode, cluster) as service:
            activity = service.rest("jobs", batch_of(1)).send().decode().split('"ActivityID":"')[1].split('"')[0]
            call = service.status(activity)
            environment = {"PATH": "/usr/bin", "GRIDGATE_URL": service.url, "XDG_STATE_HOME": str(cluster.folder)}
            curl = ["curl", "-sf", call.url, "--data-raw", call.body]
            curl += [word for name, value in call.headers.items() for word in ("-H", f"{name}: {value}")]
            if own := service.credentials:
                environment |= {"X509_USER_PROXY": str(own.proxy), "X509_CERT_DIR": str(own.ca_dir)}
                curl += ["--cert", str(own.proxy), "--cacert", str(own.ca_dir / "ca.pem")]
            else:
                environment["GRIDGATE_TOKEN"] = call.headers["Authorization"].split()[1]

            def milliseconds(command: list[str]) -> float:
                return 1000 * seconds_taken(lambda: subprocess.check_output(command, env=environment))

            client = [str(places.ROOT / "build/gridgate"), "status", activity]
            ours, theirs = zip(*((milliseconds(client), milliseconds(curl)) for _ in range(101)))
        yield Figure(f"gridgate status in {mode} mode, median ms", statistics.median(ours), statistics.median(theirs),
                     "curl", at_most=1)
