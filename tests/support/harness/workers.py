"""Sharing the tests among workers, so that few clusters are started and all workers finish together."""
import pytest

# Their tests share something that is slow to start, and take minutes in all.
KEPT_TOGETHER = ("site_mode", "slurm", "gridengine", "htcondor")


def group_of(test):
    """The name of the tests that one worker runs with this one."""
    folder = test.path.parent.name
    if folder == "contract" and "started_cluster" in test.fixturenames:
        return test.callspec.params["started_cluster"].name + "-contract"
    return folder if folder in KEPT_TOGETHER else f"{folder}/{test.path.stem}"


@pytest.hookimpl(hookwrapper=True)
def pytest_collection_modifyitems(items):
    for test in items:
        if not test.get_closest_marker("slow"):
            test.add_marker(pytest.mark.xdist_group(group_of(test)))
    yield
    # The large groups go first, and the quickest files fill the gaps at the end.
    items.sort(key=lambda test: ("/" in group_of(test), test.path.parent.name in ("api", "client", "staging")))
