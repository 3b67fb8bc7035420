"""A real MPI program, and documents that start programs through a launcher."""
import shutil
import subprocess

import pytest

from harness.documents import job

SPMD = "http://schemas.ogf.org/jsdl/2007/02/jsdl-spmd"
VARIATIONS = "http://www.ogf.org/jsdl/2007/02/jsdl-spmd/"

# mpiexec gives every process the first node's variables, but its proxy on each node has that node's own.
SOURCE = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, size, sum;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

  const char *node = getenv("SLURMD_NODENAME");
  char path[64], *entry = NULL;
  size_t room = 0;
  snprintf(path, sizeof path, "/proc/%d/environ", (int)getppid());
  for (FILE *parent = fopen(path, "r"); parent && getdelim(&entry, &room, 0, parent) > 0;)
    if (strncmp(entry, "SLURMD_NODENAME=", 16) == 0) node = strdup(entry + 16);

  printf("%d %d %d %s\n", rank, size, sum, node ? node : "here");
  return MPI_Finalize();
}
"""


def compile_world(folder):
    """The path of a program that prints its rank, the size of its world, the sum of all ranks, and its node."""
    if not shutil.which("mpicc.mpich"):
        pytest.skip("MPICH is not installed")
    subprocess.run(["mpicc.mpich", "-x", "c", "-", "-o", folder / "world"], input=SOURCE, text=True, check=True)
    (folder / "world").chmod(0o755)
    return folder / "world"


def nodes_of_one_world(output, size):
    """Checks that the program's processes made one world of that size, and gives the node of each."""
    rows = sorted(line.split() for line in output.splitlines())
    assert [row[:3] for row in rows] == [[str(rank), str(size), str(sum(range(size)))] for rank in range(size)]
    return [row[3] for row in rows]


def spmd(program, *arguments, variation=f"{VARIATIONS}MPI", processes=None, per_host=None, threads=None, more="",
         **parts):
    """`more` is XML, in which the prefix m is SPMD's."""
    given = {"NumberOfProcesses": processes, "ProcessesPerHost": per_host, "ThreadsPerProcess": threads,
             "SPMDVariation": variation}
    elements = "".join(f"<m:{name}>{value}</m:{name}>\n" for name, value in given.items() if value is not None)
    return (job(program, *arguments, posix=elements + more, **parts)
            .replace("<p:POSIXApplication", f'<m:SPMDApplication xmlns:m="{SPMD}"')
            .replace("</p:POSIXApplication", "</m:SPMDApplication"))
