"""Sharing the tests among workers, so that few clusters are started and all workers finish together."""
import pytest

from clusters.lifetimes import stop_shared_clusters

# The tests of each of these folders share something that is slow to start, so one worker runs them all. That is also so
# for each backend's contract suite. Elsewhere a worker takes one file at a time.
KEPT_TOGETHER = ("slurm", "gridengine", "htcondor", "failover")

# Workers take groups in this order, and then all others, whose quick files fill the gaps at the end.
LONGEST_FIRST = ("slurm", "gridengine", "failover", "slurm-contract", "loadleveler-contract", "gridengine-contract",
                 "htcondor-contract", "lsf-contract", "htcondor", "bad_days", "endurance", "arc", "site_mode",
                 "pbs-contract", "local-contract", "dashboard", "loadleveler", "json_api", "api")


def group_of(test):
    """The name of the tests that one worker runs with this one."""
    folder = test.path.parent.name
    if "cluster_kind" in test.fixturenames:
        return test.callspec.params["cluster_kind"].name + "-contract"
    return folder if folder in KEPT_TOGETHER else f"{folder}/{test.path.stem}"


def turn_of(test):
    name = group_of(test).partition("/")[0]
    return LONGEST_FIRST.index(name) if name in LONGEST_FIRST else len(LONGEST_FIRST)


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items):
    for test in items:
        if not test.get_closest_marker("slow"):
            test.add_marker(pytest.mark.xdist_group(group_of(test)))
    yield
    items.sort(key=turn_of)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """A real scheduler uses the processors even when it is idle, so it is stopped when its group of tests is over."""
    if nextitem and "/" not in group_of(item) and group_of(nextitem) != group_of(item):
        stop_shared_clusters()
