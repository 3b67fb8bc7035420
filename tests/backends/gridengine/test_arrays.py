import re

import pytest

from harness import arrays


@pytest.fixture
def queued(cell):
    return lambda: re.findall(r"^ *(\d+) ", cell.run("qstat", "-u", "*", "-g", "d"), re.MULTILINE)


@pytest.fixture
def remove(cell):
    return lambda job_id: cell.run("qdel", job_id)


class TestArrays(arrays.ArrayTests):
    pass


def test_arrays_shrink_to_grid_engines_own_limit(cell, service, gate, folder, queued):
    usual = cell.run("qconf", "-sconf")
    for name, settings in {"usual": usual, "lower": re.sub(r"max_aj_tasks .*", "max_aj_tasks 2", usual)}.items():
        (cell.folder / name).mkdir(exist_ok=True)
        (cell.folder / name / "global").write_text(settings)
    cell.change(["qconf", "-Mconf", cell.folder / "lower/global"], ["qconf", "-Mconf", cell.folder / "usual/global"])
    arrays.check_arrays_within_a_limit(service, gate, folder, queued, 2)
