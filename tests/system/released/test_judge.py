"""The judge lets through only the failures that are excused, and only the excuses that are needed."""
import tomllib
from pathlib import Path

import pytest

from released.judge import Case, cases_in, complaints, faults_of

CASES = cases_in("""<testsuite>
    <testcase classname="tests.e2e.test_a" name="test_good[a@b]@e2e/test_a"/>
    <testcase classname="tests.e2e.test_a" name="test_limit[1]@e2e/test_a"><failure message="200 != 414"/></testcase>
    <testcase classname="tests.e2e.test_a" name="test_limit[2]"><error message="200 != 414"/></testcase>
    <testcase classname="tests.e2e.test_a" name="test_absent@e2e/test_a"><skipped/></testcase>
</testsuite>""")


def excuse(test="test_limit", **changes):
    return {"test": f"tests/e2e/test_a.py::{test}", "reason": "lifted", "change": "More is taken.",
            "fails_with": "!= 414", **changes}


@pytest.mark.parametrize("excuses", [
    [excuse()], [excuse("test_limit[1]"), excuse("test_limit[2]")], [excuse(), excuse("test_absent")],
], ids=["all cases at once", "each case", "a test that was skipped"])
def test_excused_failures_are_let_through(excuses):
    assert complaints(CASES, excuses) == []


@pytest.mark.parametrize("excuses, words", [
    ([excuse("test_limit[1]")], "test_limit[2] fails, and has no excuse"),
    ([excuse(), excuse("test_gone")], "test_gone is excused, but the release has no such test"),
    ([excuse(), excuse("test_good")], "test_good[a@b] is excused, but passes"),
    ([excuse("test_limit[1]"), excuse("test_limit[2]", fails_with="!= 400")], "but not with '!= 400'"),
    ([excuse(reason="inconvenient")], "the reason must be one of"),
    ([excuse(change="")], "none of them empty"),
])
def test_anything_else_is_complained_of(excuses, words):
    complaint, = complaints(CASES, excuses)
    assert words in complaint


def test_an_excuse_does_not_cover_a_further_failure_in_the_clean_up():
    case = Case(excuse()["test"], ["200 != 414", "the service crashed"], False)
    assert len(complaints([case], [excuse()])) == 1


def test_a_report_without_tests_is_no_success():
    assert complaints(cases_in("<testsuite/>"), []) == ["no test was run"]


def test_the_real_excuses_are_well_formed():
    excuses = tomllib.loads(Path(__file__).with_name("excuses.toml").read_text())["excuse"]
    assert [fault for each in excuses
            for fault in faults_of(each, [Case(each["test"], [each["fails_with"]], False)])] == []
