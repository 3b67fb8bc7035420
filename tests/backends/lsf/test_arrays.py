import pytest

from harness import arrays


@pytest.fixture
def queued(lsf):
    return lambda: [str(job.id).partition("[")[0] for job in lsf.jobs() if job.state not in ("DONE", "EXIT")]


@pytest.fixture
def remove(lsf):
    return lambda job_id: lsf.run("bkill", job_id)


class TestArrays(arrays.ArrayTests):
    name_variable = "LSB_JOBNAME"

    def test_a_time_out_is_that_members_alone(self, lsf, service):
        lsf.configure(minute=3)
        super().test_a_time_out_is_that_members_alone(service)


def test_arrays_shrink_to_lsfs_limit(lsf, service, gate, folder, queued):
    lsf.configure(max_job_array_size=4)
    arrays.check_arrays_within_a_limit(service, gate, folder, queued, 4)


def test_single_jobs_that_may_span_hosts_go_alone(service, queued):
    arrays.backlog(service, ["sleep 600"] * 4, Cpus=2, Hosts=2)
    assert len(set(queued())) == 4
