import re

import pytest

from harness import arrays
from harness.documents import script
from harness.sweeps import member_ids, numbered, of_members


@pytest.fixture
def queued(cell):
    return lambda: re.findall(r"^ *(\d+) ", cell.run("qstat", "-u", "*", "-g", "d"), re.MULTILINE)


@pytest.fixture
def remove(cell):
    return lambda job_id: cell.run("qdel", job_id)


class TestArrays(arrays.ArrayTests):
    name_variable = "JOB_NAME"


def test_arrays_shrink_to_grid_engines_own_limit(cell, service, gate, folder, queued):
    usual = cell.run("qconf", "-sconf")
    for name, settings in {"usual": usual, "lower": re.sub(r"max_aj_tasks .*", "max_aj_tasks 2", usual)}.items():
        (cell.folder / name).mkdir(exist_ok=True)
        (cell.folder / name / "global").write_text(settings)
    cell.change(["qconf", "-Mconf", cell.folder / "lower/global"], ["qconf", "-Mconf", cell.folder / "usual/global"])
    arrays.check_arrays_within_a_limit(service, gate, folder, queued, 2)


def test_a_member_that_may_span_hosts_keeps_its_true_index_or_has_none(service_with):
    service = service_with("limits.array_size = 2")
    activity = service.submit(numbered(script("echo $GRIDGATE_MEMBER:$SGE_TASK_ID"), 4), "--cpus", "2")
    service.finish(activity)
    assert [service.output(each) for each in member_ids(activity, 4)] == ["1:1\n", "2:2\n", "3:\n", "4:\n"]
    assert ["." in each for each in of_members(service, activity, "JobID")] == [True, True, False, False]
