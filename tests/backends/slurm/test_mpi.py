"""A real MPI program across both nodes."""
import pytest

from harness.mpi import compile_world, nodes_of_one_world, spmd
from harness.records import printed_by

SRUN = 'launchers.MPI = ["srun --mpi=pmi2 --ntasks={processes} --cpus-per-task={threads}"]'


@pytest.mark.parametrize("settings, variation", [("", "MPI"), ("", "MPICH"), (SRUN, "MPI")],
                         ids=["mpiexec", "mpich", "srun"])
def test_one_world_spans_the_nodes(service_with, folder, settings, variation):
    service, world = service_with(settings), compile_world(folder)
    for shape, nodes in [({"processes": 4}, ["n1", "n1", "n2", "n2"]),
                         ({"processes": 2, "per_host": 1}, ["n1", "n2"]),
                         ({"processes": 2, "per_host": 1, "threads": 2}, ["n1", "n2"]),
                         ({"processes": 2, "threads": 2}, ["n1", "n2"])]:
        printed = printed_by(service, spmd(world, variation=variation, **shape))
        assert sorted(nodes_of_one_world(printed, len(nodes))) == nodes, shape
