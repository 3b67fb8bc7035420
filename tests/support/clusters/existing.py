"""A cluster that the tests did not start. scripts/test-cluster says how it is described."""
import os
import tomllib
from pathlib import Path

import pytest

from clusters.cluster import Cluster

COUNTS_IN_MINUTES = ("slurm", "lsf", "loadleveler")


def pytest_addoption(parser):
    group = parser.getgroup("cluster", "the contract suite on an existing cluster")
    group.addoption("--cluster", type=Path, metavar="FILE", help="gridgated's settings for it")
    group.addoption("--shared-folder", type=Path, metavar="DIR", help="a folder that its hosts see too")
    group.addoption("--whole-cluster", type=int, metavar="SLOTS", help="nobody else uses it, and it has so many slots")
    group.addoption("--no-reservations", action="store_true", help="this account may not make any")


def existing_cluster(options):
    """Gives a class, as the tests' own clusters are."""
    text = options.cluster.read_text(encoding="utf-8-sig")
    settings = tomllib.loads(text)
    queues = settings.get("queues", [])
    if "backend" not in settings or len(queues) != 2:
        raise pytest.UsageError(f'{options.cluster} must set backend, and two queues: queues = ["usual", "other"]')
    for key in sorted(settings.keys() & {"default_queue", "state_dir", "jobs_dir", "service_user", "tls", "job_path",
                                         "job_prologue", "file_systems"}):
        raise pytest.UsageError(f"{options.cluster} may not set {key}, since the tests do that")

    class ExistingCluster(Cluster):
        """Nothing is reset, so a test leaves only what its service's `close` does not remove."""

        name = settings["backend"]
        config = text
        environment = {name: value for name, value in os.environ.items() if name != "XDG_STATE_HOME"}
        slots = options.whole_cluster
        default_queue, other_queue = queues
        has_reservations = name != "htcondor" and not options.no_reservations
        clock_step = 60 if name in COUNTS_IN_MINUTES else 1
        shared_folder = options.shared_folder

    return ExistingCluster
