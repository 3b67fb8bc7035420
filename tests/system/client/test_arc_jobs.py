"""Jobs in ARC's languages, xRSL and ADL."""
import pytest

XRSL = """&(executable="job.sh")(arguments="two words")(stdin="in")(environment=(A 1))(priority=90)
(inputfiles=("bin/helper" "local/tool"))(executables="bin/helper")"""
ADL = """<ActivityDescription xmlns="http://www.eu-emi.eu/es/2010/12/adl">
<Application><Executable><Path>job.sh</Path><Argument>two words</Argument></Executable><Input>in</Input>
<Environment><Name>A</Name><Value>1</Value></Environment><Priority>90</Priority></Application>
<DataStaging><InputFile><Name>bin/helper</Name><Source><URI>local/tool</URI></Source><IsExecutable>true</IsExecutable>
</InputFile></DataStaging></ActivityDescription>"""


@pytest.mark.parametrize("text", [XRSL, ADL], ids=["xrsl", "adl"])
def test_a_job_runs_with_the_files_that_it_names(start_service, text):
    service = start_service()
    folder = service.folder
    (folder / "local").mkdir()
    (folder / "local/tool").write_text('#!/bin/sh\necho "$A $1"; cat\n')
    (folder / "job.sh").write_text('#!/bin/sh\nbin/helper "$1"\n')
    assert "cannot read in" in service.refusal("submit", "-", input=text)
    (folder / "in").write_text("data\n")
    result = service.run("submit", "--wait", "-", input=text)
    assert result.stdout == "1 two words\ndata\n" and "riority has no effect" in result.stderr


def test_a_flag_for_the_output_takes_the_joined_error_along(service):
    text = "&(executable=/bin/sh)(arguments=-c 'echo 1; echo 2 >&2')(stdout=o)(join=yes)"
    activity = service.run("submit", "--output", "p", "-", input=text).stdout.strip()
    service.finish(activity)
    assert service.run("output", activity, "p").stdout == "1\n2\n"


def test_it_is_translated_with_its_flags_and_refused_by_its_lines(service):
    text = "&(executable=/bin/true)(count=4)(memory=100)(walltime=90)\n(opsys=x)"
    assert ":2: opsys is not offered" in service.refusal("validate", "-", input=text)
    script = service.run("translate", "--backend", "slurm", "--ignore-directive", "opsys", "-t", "5", "-", input=text)
    assert all(each in script.stdout for each in ("--ntasks=4", "--mem-per-cpu=100M", "--time=5\n"))
