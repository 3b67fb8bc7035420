"""Which members a sweep has, and which sweeps are refused."""
import re

import pytest

from harness.documents import POSIX, exact, job
from harness.soap import about, call, create, create_activity, find, id_of, line_of
from harness.sweeps import argument, assignment, loop, member_ids, of_members, sweep, swept, values

CONFIG = "limits.sweep_size = 12\n"
TWO = job("true", "first", "second", environment={"NAME": "value"}, resources=exact("TotalCPUCount", 1))
A, B = argument(1), argument(2)


def over(function, *matches):
    return sweep(assignment(function, *matches))


def doubles(*bounds, **more):
    return loop(*bounds, kind="Double", **more)


def documents_of(service, document):
    address = create(service, document)
    count = len(of_members(service, id_of(address), "ActivityID"))
    return call(service, about("bes:GetActivityDocuments", *member_ids(address, count))).result


def arguments_of(service, document):
    return [[each.text or "" for each in find(member, ".//posix:Argument")]
            for member in documents_of(service, document)]


@pytest.mark.parametrize("function, expected", [
    (values("a", " b\t", "", "a", "é<&>\r\n"), ["a", " b\t", "", "a", "é<&>\r\n"]),
    (loop(1, 3), "1 2 3"),
    (loop(7, 7), "7"),
    (loop(" +1 ", "010", 4), "1 5 9"),
    (loop(2, -3, -2), "2 0 -2"),
    (loop(1, 9, 2, exceptions=[9, 3, 3, 4, 11]), "1 5 7"),
    (loop(1, 13, exceptions=[13]), "1 2 3 4 5 6 7 8 9 10 11 12"),
    (loop(10**18 - 2, 10**18 - 1), f"{10**18 - 2} {10**18 - 1}"),
    (doubles(0.1, 0.3, 0.1), "0.1 0.2 0.3"),
    (doubles(0, 1, 0.25, exceptions=["0.5", "7.5e-1"]), "0.00 0.25 1.00"),
    (doubles(0.5, -0.7, -0.5), "0.5 0.0 -0.5"),
    (doubles("1e-3", "3E-3", "1e-3"), "0.001 0.002 0.003"),
    (doubles("1.50", 3), "1.50 2.50"),
], ids=lambda each: each if isinstance(each, str) and "<" not in each else "")
def test_the_values_of_a_function(service, function, expected):
    expected = expected.split() if isinstance(expected, str) else expected
    assert arguments_of(service, swept(TWO, over(function, A))) == [[each, "second"] for each in expected]


@pytest.mark.parametrize("sweeps, expected", [
    pytest.param([over(values("a", "b"), A, B)], "a a, b b", id="two_places"),
    pytest.param([sweep(assignment(values("a", "b"), A), assignment(loop(1, 2), B))], "a 1, b 2", id="parallel"),
    pytest.param([sweep(assignment(values("a", "b"), A), over(loop(1, 2), B))], "a 1, a 2, b 1, b 2", id="nested"),
    pytest.param([over(values("a", "b"), A), over(loop(1, 2), B), over(values("c"), A)],
                 "a second, b second, first 1, first 2, c second", id="side_by_side"),
    pytest.param([sweep(assignment(values("a", "b"), A), over(loop(1, 2), B), over(values("z"), B))],
                 "a 1, a 2, a z, b 1, b 2, b z", id="side_by_side_inside"),
    pytest.param([over(values("", "-long-"), f"substring({A}, 2, 3)")], "ft second, f-long-t second", id="substring"),
    pytest.param([sweep(assignment(values("<<<"), f"substring({B},1,1)"),
                        over(loop(9, 10), f"\n substring( {B} , 6 , 1 ) "))],
                 "first <<<econ9, first <<<econ10", id="substrings_of_the_original"),
    pytest.param([over(values("a"), "substring(//p:Argument[contains('x,first', .)], 1, 1)")], "airst second",
                 id="comma_in_a_predicate"),
])
def test_how_assignments_combine(service, sweeps, expected):
    assert ", ".join(map(" ".join, arguments_of(service, swept(TWO, *sweeps)))) == expected


def test_a_substring_counts_characters_not_bytes(service):
    document = swept(job("true", "żó𝄞X!"), over(values("y"), f"substring({A}, 4, 1)"))
    assert arguments_of(service, document) == [["żó𝄞y!"]]


def test_an_attribute_can_be_swept(service):
    documents = documents_of(service, swept(TWO, over(values("ONE", "TWO"), "//p:Environment/@name")))
    assert find(documents, ".//posix:Environment/@name") == ["ONE", "TWO"]


def test_a_binding_outranks_the_documents_prefix(service):
    rebound = over(values("a"), "//x:Argument[1]").replace("<s:Match>", f'<s:NamespaceBinding prefix="x" ns="{POSIX}"/>'
                                                           "<s:Match>")
    assert arguments_of(service, swept(TWO, rebound)) == [["a", "second"]]


FILE_SWEEP = '<s:Assignment><FileSweep xmlns="http://schemas.ogf.org/jsdl/2009/03/file-sweep"/>' + values(1) + \
    "</s:Assignment>"


@pytest.mark.parametrize("faulty, element", [
    pytest.param(over(values(1), argument(3)), "Match", id="no_node"),
    pytest.param(over(values(1), "//p:Argument"), "Match", id="two_nodes"),
    pytest.param(over(values(1), "//j:Resources"), "Match", id="not_text"),
    pytest.param(over(values(1), "//p:Argument["), "Match", id="not_xpath"),
    pytest.param(over(values(1), "//unbound:Argument"), "Match", id="unbound_prefix"),
    pytest.param(over(values(1), "count(//p:Argument)"), "Match", id="a_number"),
    pytest.param(over(values(1), f"substring({A}, 0, 1)"), "Match", id="before_the_start"),
    pytest.param(over(values(1), f"substring({A}, 9, 1)"), "Match", id="past_the_end"),
    pytest.param(over(values(1), A, "//p:Argument[. = 'first']"), "Match", id="assigned_twice"),
    pytest.param(sweep(assignment(values(1), f"substring({A}, 1, 3)"), over(values(2), f"substring({A}, 3, 2)")),
                 "Match", id="overlapping"),
    pytest.param(sweep(assignment(loop(1, 2), A), assignment(loop(1, 3), B)), "Assignment", id="unequal"),
    pytest.param(over(loop(1, 2, 0), A), "LoopInteger", id="no_step"),
    pytest.param(over(loop(2, 1), A), "LoopInteger", id="wrong_way"),
    pytest.param(over(loop(1, 2.5), A), "LoopInteger", id="fraction"),
    pytest.param(over(loop(1, 1, exceptions=[1]), A), "LoopInteger", id="all_excepted"),
    pytest.param(over(doubles(0, "INF", 1), A), "LoopDouble", id="infinite"),
    pytest.param(over(doubles("NaN", 1, 1), A), "LoopDouble", id="not_a_number"),
    pytest.param(over(values(), A), "Value", id="no_values"),
    pytest.param(over("", A), "Assignment", id="no_function"),
    pytest.param(over(values(1)), "Assignment", id="no_place"),
    pytest.param(over(values(1) + loop(1, 1), A), "LoopInteger", id="two_functions"),
    pytest.param(over(loop(1, 2**63), A), "18 digits", id="too_many_digits"),
    pytest.param(sweep(FILE_SWEEP), "FileSweep", id="file_sweep"),
])
def test_a_faulty_sweep_is_refused_by_name_and_line(service, nothing_is_made, faulty, element):
    document = swept(TWO, faulty)
    said = service.refusal("submit", "-", input=document)
    assert element in said
    assert int(re.search(r"standard input:(\d+): ", said)[1]) >= line_of("<s:Sweep", document)


def test_a_credential_cannot_be_swept(service, nothing_is_made):
    staging = """<DataStaging><FileName>in</FileName><Source><URI>http://127.0.0.1:1/in</URI></Source>
        <Credential xmlns="http://schemas.ogf.org/hpcp/2007/01/fs">
          <UsernameToken xmlns="http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd">
            <Username>ann</Username><Password>secret</Password>
          </UsernameToken>
        </Credential></DataStaging>"""
    document = swept(job("true", extensions=staging), over(values("other"), "//*[local-name() = 'Password']"))
    assert "Credential" in service.refusal("validate", "-", input=document)


@pytest.mark.parametrize("bad, cause", [(2.5, "TotalCPUCount is 2.5"), (99, "99")], ids=["invalid", "too_large"])
def test_one_bad_member_refuses_them_all_and_is_named(service, nothing_is_made, bad, cause):
    said = service.refusal("submit", "-", input=swept(TWO, over(values(1, 1, bad, 1), "//j:Exact")))
    assert cause in said and re.search(r"member 3\b", said)


def nest(depth, count):
    return "" if depth == 0 else sweep(assignment(loop(1, count), argument(depth)), nest(depth - 1, count))


@pytest.mark.parametrize("sweeps", [
    [over(loop(1, 13), A)], [over(loop(1, 7), A), over(loop(1, 6), A)], [nest(2, 4)], [over(loop(1, 10**18), A)],
    [over(loop(-10**18, 10**18), A)], [over(doubles(0, 1, "1e-15"), A)], [nest(8, 2**8)]],
    ids=["one_more", "side_by_side", "nested", "huge", "all_integers", "tiny_step", "product_wraps_to_zero"])
def test_too_many_members_are_refused_by_counting(service, nothing_is_made, sweeps):
    reply = call(service, create_activity(swept(job("true", *"abcdefgh"), *sweeps)))
    assert "limits.sweep_size" in reply.fault("bes:InvalidRequestMessageFault")


def test_members_that_would_be_too_large_together_are_refused(run):
    result = run("gridgate", "validate", "-", input=swept(job("true", "N", "x" * 100_000), over(loop(1, 6000), A)))
    assert result.returncode == 1 and "512 MiB" in result.stderr


@pytest.mark.parametrize("backend", ["local", "loadleveler", "slurm", "gridengine", "htcondor", "lsf", "pbs"])
def test_translate_shows_the_count_and_the_first_member(run, backend):
    document = swept(TWO, sweep(assignment(values("apple", "banana"), A), over(loop(1, 617), B)))
    result = run("gridgate", "translate", "--backend", backend, "-", input=document)
    assert result.returncode == 0, result.stderr
    assert re.search(r"\b1,?234\b", result.stdout + result.stderr)
    assert "'apple'" in result.stdout and "banana" not in result.stdout
