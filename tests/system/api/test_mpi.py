"""SPMD applications on the local backend, and what they ask of the others."""
import pytest

from harness.documents import exact
from harness.mpi import VARIATIONS, compile_world, nodes_of_one_world, spmd
from harness.places import ROOT
from harness.records import ending, printed_by
from harness.soap import line_of

CONFIG = """
    launchers.Echo = ["echo -n= {processes}", "--each {processes_per_host}", "--threads={threads}"]
    launchers.Once = ["env PROCESSES={processes}"]
    launchers.Absent = ["no-such-launcher"]
"""
FROM_RESOURCES = '<m:NumberOfProcesses actualtotalcpucount="true"/>'
THREADS_FROM_RESOURCES = '<m:ThreadsPerProcess actualindividualcpucount="true"/>'


def test_the_example_runs_an_uploaded_program_as_one_world(service, folder):
    solver = compile_world(folder).rename(folder / "solver")
    printed = printed_by(service, (ROOT / "etc/examples/mpi.jsdl").read_text(), "--input", solver)
    assert nodes_of_one_world(printed, 2) == ["here"] * 2


@pytest.mark.parametrize("variation", [f"{VARIATIONS}MPICH2", " mpich "])
def test_a_variation_is_a_uri_or_its_last_part_in_any_case(service, folder, variation):
    document = spmd(compile_world(folder), variation=variation, processes=3, per_host=3)
    assert nodes_of_one_world(printed_by(service, document), 3) == ["here"] * 3


def test_every_process_gets_the_arguments_and_the_environment(service):
    document = spmd("sh", "-c", 'echo "$0|$1|$WORD"', "a  b", "", processes=2, environment={"WORD": "$x y"})
    assert printed_by(service, document) == "a  b||$x y\n" * 2


def test_a_failing_process_fails_the_job(service):
    activity = service.submit(spmd("sh", "-c", "exit $((3 * PMI_RANK))", processes=2))
    assert ending(service.finish(activity)) == ("Failed", "Failed", 3)


@pytest.mark.parametrize("program, variation, absent", [
    ("true", "Absent", "no-such-launcher"), ("no-such-program", "MPI", "no-such-program")])
def test_a_launcher_or_program_that_is_missing_is_named(service, program, variation, absent):
    ended = service.finish(service.submit(spmd(program, variation=variation)))
    assert ended["ExitCode"] == 127 and absent in ended["Reason"]


def test_a_launchers_item_is_left_out_if_the_job_has_no_value_for_it(service):
    def launched(**shape):
        return printed_by(service, spmd("/bin/true", "a", variation="echo", processes=2, **shape))
    assert launched(per_host=2, threads=3) == "-n= 2 --each 2 --threads=3 /bin/true a\n"
    assert launched(threads=3) == "-n= 2 --threads=3 /bin/true a\n"


@pytest.mark.parametrize("shape, processes, cpus, threads", [
    ({}, 1, 1, None),
    ({"processes": 3}, 3, 3, None),
    ({"processes": 3, "threads": 2}, 3, 6, 2),
    ({"processes": 2, "resources": exact("TotalCPUCount", 5)}, 2, 5, None),
    ({"resources": exact("TotalCPUCount", 5)}, 5, 5, None),
    ({"per_host": 3}, 3, 3, None),
    ({"more": FROM_RESOURCES, "threads": 2, "resources": exact("TotalCPUCount", 7)}, 3, 7, 2),
    ({"more": THREADS_FROM_RESOURCES, "processes": 1, "resources": exact("IndividualCPUCount", 4)}, 1, 4, 4),
], ids=["bare", "processes", "threads", "spare_cpus", "fills_the_cpus", "per_host", "actual_total",
        "actual_individual"])
def test_the_job_gets_the_cpus_that_its_processes_need(service, shape, processes, cpus, threads):
    document = spmd("sh", "-c", "echo $PROCESSES $GRIDGATE_CPUS ${OMP_NUM_THREADS-None}", variation="Once", **shape)
    assert printed_by(service, document) == f"{processes} {cpus} {threads}\n"


@pytest.mark.parametrize("backend, lines", [
    ("slurm", ["#SBATCH --nodes=2", "#SBATCH --ntasks-per-node=4"]),
    ("loadleveler", ["# @ node = 2", "# @ tasks_per_node = 4"]),
    ("lsf", ["#BSUB -n 8", '#BSUB -R "span[ptile=4]"']),
])
def test_processes_per_host_fixes_the_hosts(run, backend, lines):
    result = run("gridgate", "translate", "--backend", backend, "-", input=spmd("solver", processes=8, per_host=4))
    assert set(lines) <= set(result.stdout.splitlines()), result.stderr


@pytest.mark.parametrize("shape, element", [
    ({"variation": f"{VARIATIONS}PVM"}, "SPMDVariation"),
    ({"processes": 0}, "NumberOfProcesses"),
    ({"processes": 2.5}, "NumberOfProcesses"),
    ({"per_host": -1}, "ProcessesPerHost"),
    ({"threads": "many"}, "ThreadsPerProcess"),
    ({"more": "<m:Colour>red</m:Colour>"}, "Colour"),
], ids=["no_launcher", "none", "fraction", "negative", "word", "unknown"])
def test_a_bad_element_is_refused_with_its_line(service, nothing_is_made, shape, element):
    document = spmd("true", **shape)
    assert f":{line_of(f'<m:{element}', document)}: {element}" in service.refusal("submit", "-", input=document)


@pytest.mark.parametrize("shape, words", [
    ({"variation": None}, ["SPMDVariation"]),
    ({"variation": "PVM"}, ["PVM", "MPICH", "Echo"]),
    ({"processes": 3, "threads": 2, "resources": exact("TotalCPUCount", 5)}, ["TotalCPUCount", "6"]),
    ({"processes": 4, "per_host": 4, "resources": exact("IndividualCPUCount", 2)}, ["IndividualCPUCount", "4"]),
    ({"processes": 4, "per_host": 2, "resources": exact("TotalResourceCount", 1)}, ["TotalResourceCount", "2"]),
    ({"processes": 4, "per_host": 2}, ["host"]),
    ({"processes": 2**32, "threads": 2**32}, ["NumberOfProcesses"]),
], ids=["no_variation", "lists_the_launchers", "too_few_cpus", "too_few_on_a_host", "too_few_hosts", "two_hosts",
        "product_wraps_to_zero"])
def test_a_job_that_cannot_be_launched_as_it_asks_is_refused(service, nothing_is_made, shape, words):
    said = service.refusal("submit", "-", input=spmd("true", **shape))
    assert [word for word in words if word not in said] == [], said


@pytest.mark.parametrize("launcher, cause", [('["mpiexec -n {proceses}"]', "{proceses}"), ("[]", "launchers.MPI")])
def test_a_bad_launcher_is_a_configuration_error(run, folder, launcher, cause):
    (folder / "site.toml").write_text(f"[launchers]\nMPI = {launcher}\n")
    result = run("gridgated", "--config", "site.toml", "--check")
    assert result.returncode == 1 and "site.toml:2: " in result.stderr and cause in result.stderr
