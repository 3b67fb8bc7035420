import pytest

from harness import arrays
from htcondor.asking import pool_with


@pytest.fixture
def queued(pool):
    return lambda: pool.run("condor_q", "-af", "ClusterId").split()


@pytest.fixture
def remove(pool):
    return lambda job_id: pool.run("condor_rm", job_id)


class TestClusters(arrays.ArrayTests):
    pass


@pool_with(small="MAX_JOBS_PER_SUBMISSION = 2")
def test_clusters_shrink_to_htcondors_own_limit(pool, service, gate, folder, queued):
    arrays.check_arrays_within_a_limit(service, gate, folder, queued, 2)
