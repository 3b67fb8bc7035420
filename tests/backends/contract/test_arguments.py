"""What a client writes reaches the program, or comes back, byte for byte, and means nothing to the scheduler."""
import json
import shutil

import pytest

from harness.documents import job, script, text
from harness.records import members, printed_by

AWKWARD = [
    "  leading", "trailing  ", "", " ", "\t", "it's", '"double"', "'\\''", "$(x)", "`x`", "$HOME", "${x", "$$(x)",
    "\\", "a\\nb", "ends with\\", "\\\n", "two\nlines", "\n", "ends\n\n", "a\rb", "a\r\nb", "*", "~", "-n", "--", "a=b",
    "a,b;c|d&e<f>g", "%j %s {0}", "$(jobid)", "!", "zażółć 日本語 🙂", "\u0085\u2028",
    "# @ class = x", "\n# @ class = x\n# @ queue\n", "\n#@ queue\n", "\n#SBATCH --partition=x\n", "\n#$ -q x\n",
    "\nqueue 2\n", "\n#PBS -q x\n#BSUB -q x\n", "\nEOF\n",
]
LONG = "0123456 '\"\\$é\n" * 6000


def environment_of(service, variables):
    entries = printed_by(service, job("/usr/bin/env", "-0", environment=variables)).split("\0")[:-1]
    seen = dict(entry.split("=", 1) for entry in entries)
    return {name: seen.get(name) for name in variables}


@pytest.mark.parametrize("arguments", [AWKWARD, [LONG], [str(n) for n in range(2000)]], ids=["awkward", "long", "many"])
def test_arguments_reach_the_program_unchanged(service, arguments):
    assert printed_by(service, job("/usr/bin/printf", "%s\\0", *arguments)).split("\0") == [*arguments, ""]


@pytest.mark.parametrize("values", [AWKWARD, [LONG]], ids=["awkward", "long"])
def test_environment_values_reach_the_program_unchanged(service, values):
    variables = {f"V{number}": value for number, value in enumerate(values)}
    assert environment_of(service, variables) == variables


def test_variables_may_have_names_that_a_shell_would_refuse_or_obey(service):
    names = ["org.example.key", "with-dash", "-i", "1st", "żółw", "IFS", "PWD", "OPTIND", "PATH", "HOME", "gg_program"]
    variables = {name: f"value of {name}" for name in names}
    assert environment_of(service, variables) == variables


def test_the_programs_path_may_hold_an_equals_sign_and_a_space(service, folder):
    program = folder / "a=b c's" / "printf"
    program.parent.mkdir()
    shutil.copy("/usr/bin/printf", program)
    assert printed_by(service, job(program, "[%s]", "x=y", "")) == "[x=y][]"


@pytest.mark.parametrize("name", [
    "1st: a/b@c, 'd' \"e\" $(f) \\ <&> |%j zażółć",
    "x\n# @ class = none\n# @ queue\n#SBATCH --partition=none\n#$ -q none\nqueue 2\nexit 7",
    "-" + "long" * 300,
], ids=["punctuation", "directives", "long"])
def test_an_odd_name_and_description_come_back_unchanged_and_change_nothing(cluster, service, name):
    identification = f"<JobName>{text(name)}</JobName><Description>{text(name)}!</Description>"
    activity = service.submit(script("echo ran", identification=identification))
    ended = service.finish(activity)
    assert members(ended, "JobName", "Description") == (name, name + "!")
    assert members(ended, "Outcome", "QueueName") == ("Succeeded", cluster.default_queue)
    assert service.output(activity) == "ran\n"
    found = json.loads(service.run("jobs", "--json", "--name", name).stdout)["JobInfo"]
    assert [each.get("ActivityID") for each in found] == [activity]
