"""The programs that a site offers by name."""
import pytest

from harness.documents import JSDL, job, script
from harness.mpi import spmd
from harness.records import printed_by
from harness.soap import call, find, line_of, one

CONFIG = """
job_prologue = '''
module() {
    [ "$1" = load ] && shift || return 2
    for name; do
        [ "$name" != broken ] || return 1
        export LOADED="${LOADED-}[$name]"
    done
}'''

[[applications]]
name = "Say"
version = "2.0"
executable = "echo"
arguments = ["new", "a  $b"]

[[applications]]
name = "Say"
version = "1.0"
executable = "/bin/echo"
arguments = ["old"]

[[applications]]
name = "Show"
executable = "sh"
arguments = ["-c", 'echo "$LOADED|$COLOUR|$SHAPE"']
modules = ["compiler/1.2", "it's odd"]
environment = { COLOUR = "red $HOME", SHAPE = "round" }

[[applications]]
name = "Broken"
executable = "echo"
arguments = ["ran"]
modules = ["broken", "sound"]
"""


def named(name, version=None, document=None):
    """Without a document, the job has nothing but the name."""
    document = document or f"""<JobDefinition xmlns="{JSDL}"><JobDescription>
        <Application></Application></JobDescription></JobDefinition>"""
    version = "" if version is None else f"\n<ApplicationVersion>{version}</ApplicationVersion>"
    return document.replace("<Application>", f"<Application><ApplicationName>{name}</ApplicationName>{version}")


@pytest.mark.parametrize("version, printed", [(None, "new a  $b\n"), ("2.0", "new a  $b\n"), (" 1.0 ", "old\n")])
def test_the_version_chooses_the_entry_and_is_the_first_by_default(service, version, printed):
    assert printed_by(service, named("Say", version)) == printed


def test_the_sites_arguments_come_before_the_jobs(service):
    assert printed_by(service, named("Say", "1.0", job("", "mine"))) == "old mine\n"


def test_modules_are_loaded_in_order_and_the_jobs_environment_wins(service):
    document = named("Show", document=job("", environment={"SHAPE": "square"}))
    assert printed_by(service, document) == "[compiler/1.2][it's odd]|red $HOME|square\n"


def test_a_jobs_own_executable_runs_with_the_modules_and_environment(service):
    document = named("Show", document=script('echo "own $# $LOADED $SHAPE"'))
    assert printed_by(service, document) == "own 0 [compiler/1.2][it's odd] round\n"


def test_an_application_can_be_launched_as_many_processes(service):
    assert printed_by(service, named("Say", "1.0", spmd("", "mine", processes=2))) == "old mine\n" * 2


def test_a_module_that_cannot_be_loaded_fails_the_job_before_its_program(service):
    activity = service.submit(named("Broken"))
    ended = service.finish(activity)
    assert ended["Outcome"] == "Failed" and "broken" in ended["Reason"]
    assert service.output(activity) == ""


def test_without_a_prologue_module_comes_from_modules_init_and_may_supply_the_program(start_service, folder):
    (folder / "tool").write_text("#!/bin/sh\necho found\n")
    (folder / "tool").chmod(0o755)
    service = start_service(f"""modules_init = "{folder}/init.sh"
        applications = [{{ name = "Tool", executable = "tool", modules = ["tool"] }}]""")
    ended = service.finish(service.submit(named("Tool")))
    assert ended["Outcome"] == "Failed" and "module" in ended["Reason"]
    (folder / "init.sh").write_text(f"module() {{ export PATH={folder}:$PATH; }}\n")
    assert printed_by(service, named("Tool")) == "found\n"


def test_a_name_that_the_site_lacks_only_describes_a_job_with_an_executable(service):
    assert printed_by(service, named("Mine", "7", job("echo", "own"))) == "own\n"


@pytest.mark.parametrize("document, element, words", [
    (named("Absent"), "ApplicationName", ["Absent"]),
    (named("Shwo"), "ApplicationName", ["Show"]),
    (named("Say", "3.0"), "ApplicationVersion", ["3.0", "2.0", "1.0"]),
    (named("Say", "3.0", job("true")), "ApplicationVersion", ["3.0", "2.0", "1.0"]),
], ids=["name", "near_miss", "version", "version_with_an_executable"])
def test_an_application_that_the_site_lacks_is_refused(service, nothing_is_made, document, element, words):
    said = service.refusal("submit", "-", input=document)
    assert f":{line_of(f'<{element}', document)}: {element}" in said
    assert [word for word in words if word not in said] == [], said


def test_the_factorys_attributes_list_the_applications(service):
    listed = find(call(service, "<bes:GetFactoryAttributesDocument/>").result, "*/ctl:Application")
    assert [(one(each, "ctl:Name").text, *find(each, "ctl:Version/text()")) for each in listed] == [
        ("Say", "2.0"), ("Say", "1.0"), ("Show",), ("Broken",)]


@pytest.mark.parametrize("entry, cause", [
    ('name = "A"', "executable"),
    ('executable = "a"', "name"),
    ('name = "A"\nexecutable = "a"\nmodule = ["m"]', "modules"),
    ('name = "A"\nexecutable = "a"\nenvironment = { "A=B" = "c" }', "A=B"),
], ids=["no_executable", "no_name", "unknown_key", "bad_variable"])
def test_a_bad_entry_is_a_configuration_error(run, folder, entry, cause):
    (folder / "site.toml").write_text(f"[[applications]]\n{entry}\n")
    result = run("gridgated", "--config", "site.toml", "--check")
    assert result.returncode == 1 and "site.toml:" in result.stderr and cause in result.stderr
