"""judge.py REPORT EXCUSES: weighs the JUnit report of the released tests against the list of excused cases.

It fails if a test failed without an excuse, and also if an excuse is not needed, so that the list stays true.
"""
import re
import sys
import tomllib
from collections import namedtuple
from pathlib import Path
from xml.etree import ElementTree

REASONS = ("corrected", "lifted", "outgrown")
MEMBERS = {"test", "reason", "change", "fails_with"}

# `failures` has the text of each failure: one in the test or its set-up, and one in its clean-up.
Case = namedtuple("Case", "name failures is_skipped")


def cases_in(report):
    """Each is named as pytest would name it, without the group that xdist appends."""
    cases = {}
    for element in ElementTree.fromstring(report).iter("testcase"):
        test = re.sub(r"@[\w/-]+$", "", element.get("name"))
        name = f"{element.get('classname').replace('.', '/')}.py::{test}"
        case = cases.setdefault(name, Case(name, [], element.find("skipped") is not None))
        case.failures.extend(each.get("message", "") for each in element if each.tag in ("failure", "error"))
    return list(cases.values())


def is_about(excuse, case):
    return excuse["test"] in (case.name, case.name.partition("[")[0])


def faults_of(excuse, cases):
    if excuse.keys() != MEMBERS or not all(excuse.values()):
        yield f"an excuse must have exactly {', '.join(sorted(MEMBERS))}, none of them empty: {excuse}"
        return
    if excuse["reason"] not in REASONS:
        yield f"{excuse['test']}: the reason must be one of {', '.join(REASONS)}"
    named = [case for case in cases if is_about(excuse, case)]
    if not named:
        yield f"{excuse['test']} is excused, but the release has no such test"
    for case in named:
        if not case.failures and not case.is_skipped:
            yield f"{case.name} is excused, but passes; remove its excuse"
        elif not all(excuse["fails_with"] in failure for failure in case.failures):
            yield f"{case.name} fails, but not with {excuse['fails_with']!r} as its excuse says"


def complaints(cases, excuses):
    found = [fault for excuse in excuses for fault in faults_of(excuse, cases)]
    if all(case.is_skipped for case in cases):
        found.append("no test was run")
    return found + [f"{case.name} fails, and has no excuse" for case in cases
                    if case.failures and not any("test" in each and is_about(each, case) for each in excuses)]


def main(report, excuses):
    cases = cases_in(Path(report).read_bytes())
    if found := complaints(cases, tomllib.loads(Path(excuses).read_text()).get("excuse", [])):
        sys.exit("\n".join(["This build does not keep to the release's tests:", *found]))
    excused, skipped = sum(bool(case.failures) for case in cases), sum(case.is_skipped for case in cases)
    print(f"Of the release's tests, {len(cases) - excused - skipped} pass, {excused} are excused, "
          f"and {skipped} are skipped.")


if __name__ == "__main__":
    main(*sys.argv[1:])
