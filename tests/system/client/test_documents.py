"""validate and translate, which need no service; the examples; and the demo."""
import os
import shlex
import shutil
import subprocess

import pytest
from lxml import etree

from harness.documents import exact, job, reservation
from harness.places import ROOT
from harness.soap import line_of, schema
from harness.waiting import PATIENCE

EXAMPLES = sorted((ROOT / "etc/examples").glob("*dl"))
WINDOW = reservation(64, "2131-03-04T10:00:00Z", duration=5400)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_is_valid(run, folder, path):
    schema(ROOT / "wsdl/documents.xsd").assertValid(etree.parse(str(path)))
    shutil.copy(path, folder)
    result = run("gridgate", "validate", "--strict", path.name)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{path.name}: valid\n", "")


def test_validate_reports_every_fault_of_every_file(run, folder):
    bad_job = job("true", posix="<p:Shell>sh</p:Shell>", resources=exact("TotalCPUCount", 2.5))
    bad_window = reservation(1, "2131-03-04T10:00:00", duration=60)
    for name, document in {"a.jsdl": bad_job, "b.jsdl": job("true"), "c.ardl": bad_window}.items():
        (folder / name).write_text(document)
    result = run("gridgate", "validate", "a.jsdl", "b.jsdl", "absent.jsdl", "c.ardl")
    assert (result.returncode, result.stdout) == (1, "b.jsdl: valid\n")
    shell, cpus, absent, zone = result.stderr.splitlines()
    assert shell.startswith(f"a.jsdl:{line_of('<p:Shell', bad_job)}: Shell ")
    assert cpus.startswith(f"a.jsdl:{line_of('<TotalCPU', bad_job)}: TotalCPUCount is 2.5")
    assert "absent.jsdl" in absent
    assert zone.startswith(f"c.ardl:{line_of('<StartTime', bad_window)}: StartTime ")


def test_only_strict_validation_minds_the_order_of_elements(run):
    document = job("true", posix="<p:Output>o</p:Output><p:Input>i</p:Input>")
    assert run("gridgate", "validate", "-", input=document).returncode == 0
    result = run("gridgate", "validate", "--strict", "-", input=document)
    assert result.returncode == 1 and "does not allow Input" in result.stderr


def test_strict_validation_names_the_line_of_the_misplaced_element(run):
    document = job("true", posix="<p:Output>o</p:Output>\n<p:Input>i</p:Input>\n<p:Error>e</p:Error>")
    said = run("gridgate", "validate", "--strict", "-", input=document).stderr
    assert said.startswith(f"standard input:{line_of('<p:Input', document)}: ")


def test_validate_follows_the_sites_configuration(run, folder):
    (folder / "site.toml").write_text('ignored_namespaces = ["urn:example"]\n')
    document = job("true", extensions='<Gpu xmlns="urn:example">1</Gpu>')
    assert "Gpu" in run("gridgate", "validate", "-", input=document).stderr
    assert run("gridgate", "validate", "--config", "site.toml", "-", input=document).returncode == 0


def test_a_job_translates_to_the_same_text_every_time(run, folder):
    document = job("/bin/true", identification="<JobName>mine</JobName>")
    first, second = (run("gridgate", "translate", "--backend", "loadleveler", "-", input=document) for _ in range(2))
    assert (first.returncode, first.stderr, first.stdout) == (0, "", second.stdout)
    assert {"# @ job_name = mine", "# @ queue"} <= set(first.stdout.splitlines())
    assert list(folder.iterdir()) == []


def test_translate_takes_the_sites_settings_and_a_flag_overrides_them(run, folder):
    (folder / "site.toml").write_text('backend = "loadleveler"\n[loadleveler]\ncpus_per_node = 16\n')
    for flags, nodes in [([], "4"), (["--cpus-per-node", "32"], "2")]:
        [line] = run("gridgate", "translate", "--config", "site.toml", *flags, "-", input=WINDOW).stdout.splitlines()
        words = shlex.split(line)
        assert (words[0], words[words.index("-n") + 1]) == ("llmkres", nodes)


@pytest.mark.parametrize("backend, message", [
    ("loadleveler", f"standard input:{line_of('<ReservedSlotsCount', WINDOW)}: ReservedSlotsCount"),
    ("abacus", 'no backend "abacus"'),
])
def test_translate_says_what_it_lacks(run, backend, message):
    result = run("gridgate", "translate", "--backend", backend, "-", input=WINDOW)
    assert (result.returncode, result.stdout) == (1, "") and message in result.stderr


def test_the_demo_shows_a_job_the_info_documents_and_both_translations(programs, folder):
    result = subprocess.run([ROOT / "scripts/demo"], cwd=folder, capture_output=True, text=True, timeout=3 * PATIENCE,
                            env={"PATH": os.defpath, "GRIDGATE_BUILD": str(programs), "TMPDIR": str(folder)})
    assert result.returncode == 0, result.stderr
    for start in (f"Hello from {os.uname().nodename}", "HOST ", "ACTIVITY ", "QUEUE ", "RESERVATION ", "# @ queue",
                  "llmkres "):
        assert f"\n{start}" in result.stdout
    assert "Succeeded" in result.stdout
    assert list(folder.iterdir()) == []
