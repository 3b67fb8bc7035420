"""The examples and a configuration, as other editors and other people would have written them."""
import codecs
import re

import pytest
from lxml import etree

from harness.documents import job, reservation
from harness.places import ROOT
from harness.soap import create_activity, envelope, id_of, line_of, name_of, post

SITE = '# Zürich\nbackend = "loadleveler"\njob_prologue = """\necho é\necho 2"""\n[loadleveler]\ncpus_per_node = 16\n'


def example(name):
    """With a letter outside ASCII wherever the translation would show it."""
    return (ROOT / "etc/examples" / name).read_text().replace(">Hello<", ">Grüß<").replace(">red<", ">rosé<")


def encoded(name, codec, mark=b""):
    return lambda text: mark + text.replace('"UTF-8"', f'"{name}"').encode(codec)


def replaced(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text).encode()


def with_other_prefixes(text):
    """What had the default namespace gets a prefix, and the others get new ones."""
    text = re.sub(r"<(/?)(\w+[ >/\n])", r"<\1main:\2", text).replace("xmlns=", "xmlns:main=")
    return re.sub(r"(</?|xmlns:)(posix|hpcpa|gg|spmd|sweep|function)\b", r"\1ns-\2", text).encode()


def in_another_order(text):
    """Siblings of one name keep their order, which has a meaning."""
    root = etree.fromstring(text.encode(), etree.XMLParser(remove_comments=True))
    for parent in list(root.iter()):
        names = [child.tag for child in parent]
        parent[:] = sorted(parent, key=lambda child: -names.index(child.tag))
    return etree.tostring(root)


def padded(text):
    root = etree.fromstring(text.encode())
    for each in root.iter(etree.Element):
        if len(each) == 0 and each.text and name_of(each) not in ("Argument", "Environment", "Value"):
            each.text = f"\n\t {each.text} \n"
    return etree.tostring(root)


VARIANTS = {
    "utf8_with_a_mark": encoded("UTF-8", "utf-8", codecs.BOM_UTF8),
    "utf16_little": encoded("UTF-16", "utf-16-le", codecs.BOM_UTF16_LE),
    "utf16_big": encoded("UTF-16", "utf-16-be", codecs.BOM_UTF16_BE),
    "utf16_still_declared_as_utf8": encoded("UTF-8", "utf-16-le", codecs.BOM_UTF16_LE),
    "latin1": encoded("ISO-8859-1", "latin-1"),
    "windows1252": encoded("windows-1252", "cp1252"),
    "no_declaration": replaced(r"<\?xml.*\n", ""),
    "crlf": replaced("\n", "\r\n"),
    "comments": replaced(r">([^<\s]?)([^<]*)</", r"><!-- a -->\1<!-- <b> -->\2<?editor fold?></"),
    "cdata": replaced(r">([^<\s])([^<]*)</", r">\1<![CDATA[\2]]></"),
    "prefixes": with_other_prefixes,
    "order": in_another_order,
    "padding": padded,
    "letter_case": replaced(r"(?<=[>/])(LINUX|x86_64|true|overwrite|dontOverwrite|MPI)(?=<)",
                            lambda word: word[0].swapcase()),
    "bare_numbers": replaced(r"</?Exact>", ""),
}


@pytest.fixture
def translate(run, folder):
    def translated(document, config=SITE.encode()):
        (folder / "site.toml").write_bytes(config)
        (folder / "document").write_bytes(document)
        result = run("gridgate", "translate", "--config", "site.toml", "document")
        return result.returncode, result.stdout, result.stderr
    return translated


@pytest.mark.parametrize("name", ["hello.jsdl", "parallel.jsdl", "mpi.jsdl", "staging.jsdl", "sweep.jsdl",
                                  "window.ardl"])
def test_every_variant_translates_as_the_clean_document_does(translate, name):
    clean = translate(example(name).encode())
    assert clean[0] == 0, clean
    results = {kind: translate(vary(example(name))) for kind, vary in VARIANTS.items()}
    assert {kind: result for kind, result in results.items() if result != clean} == {}


@pytest.mark.parametrize("name, printed", [("hello.jsdl", "Grüß from "), ("sweep.jsdl", "rosé size=10\n")])
def test_the_service_takes_every_variant_for_a_repeat_of_the_clean_document(service, folder, name, printed):
    activity = service.submit(example(name), "--key", name)
    for kind, vary in VARIANTS.items():
        (folder / kind).write_bytes(vary(example(name)))
        assert service.run("submit", "--key", name, folder / kind).stdout.strip() == activity
    assert service.run("submit", "--key", name, "--wait", folder / "latin1").stdout.startswith(printed)


@pytest.mark.parametrize("name, codec", [("UTF-16", "utf-16"), ("ISO-8859-1", "latin-1"), ("UTF-8", "utf-8-sig")])
def test_a_request_may_be_in_another_encoding(service, name, codec):
    message = f'<?xml version="1.0" encoding="{name}"?>\r\n' + envelope(create_activity(job("echo", "Grüß")))
    headers = {"Content-Type": f"text/xml; charset={name}"}
    activity = id_of(post(service, message.encode(codec), headers=headers).address)
    service.finish(activity)
    assert service.output(activity) == "Grüß\n"


def test_bytes_that_are_not_in_the_declared_encoding_are_refused_with_their_line(translate):
    document = example("hello.jsdl")
    code, _, said = translate(document.encode("latin-1"))
    assert code == 1 and f"document:{line_of('Grüß', document)}: " in said and "UTF-8" in said


def suggests(said, name):
    return re.search(rf'did you mean "?([\w.]+[.:])?{name}\b', said)


@pytest.mark.parametrize("name, right, wrong", [
    ("hello.jsdl", "JobName", "Jobname"),
    ("hello.jsdl", "Executable", "Executeable"),
    ("hello.jsdl", "TotalCPUCount", "TotalCpuCount"),
    ("hello.jsdl", "LowerBoundedRange", "LowerBoundRange"),
    ("hello.jsdl", "POSIXApplication", "PosixApplication"),
    ("hello.jsdl", "JobDescription", "JobDescriptoin"),
    ("hello.jsdl", "name", "nmae"),
    ("parallel.jsdl", "WallTime", "Walltime"),
    ("mpi.jsdl", "NumberOfProcesses", "NumberOfProcess"),
    ("staging.jsdl", "dontOverwrite", "doNotOverwrite"),
    ("staging.jsdl", "DeleteOnTermination", "DeleteOnTerminaton"),
    ("sweep.jsdl", "LoopInteger", "LoopIntger"),
    ("sweep.jsdl", "step", "stpe"),
    ("window.ardl", "ReservedSlotsCount", "ReservedSlotCount"),
    ("window.ardl", "Duration", "Duraton"),
])
def test_a_near_miss_gets_its_line_and_a_suggestion(translate, name, right, wrong):
    document = re.sub(rf"\b{right}(?=[>=<]| start)", wrong, example(name))
    code, _, said = translate(document.encode())
    assert code == 1
    assert [line for line in said.splitlines() if f"document:{line_of(wrong, document)}: " in line
            and wrong in line and suggests(line, right)], said


@pytest.mark.parametrize("element, right, wrong", [("OperatingSystem", "LINUX", "LINUZ"),
                                                   ("CPUArchitecture", "x86_64", "x86-64")])
def test_a_platform_that_the_backend_does_not_know_gets_a_suggestion(translate, element, right, wrong):
    document = example("parallel.jsdl").replace(right, wrong)
    code, _, said = translate(document.encode())
    assert code == 1 and f"document:{line_of(element, document)}: {element}" in said and suggests(said, right)


@pytest.mark.parametrize("document", [job("true", resources="<Elephant>1</Elephant>"),
                                      reservation(1, duration=60, resources="<Elephant>1</Elephant>")],
                         ids=["jsdl", "ardl"])
def test_a_name_that_is_near_nothing_gets_no_suggestion(translate, document):
    code, _, said = translate(document.encode())
    assert code == 1 and "Elephant" in said and "did you mean" not in said


@pytest.mark.parametrize("config, right", [
    ('retension = "1d"', "retention"),
    ('poll-interval = "1s"', "poll_interval"),
    ("limits.sweepsize = 1", "sweep_size"),
    ("[limit]\nnesting = 9", "limits"),
    ("local.cpu = 1", "cpus"),
    ('staging.alow = ["file:///"]', "allow"),
])
def test_a_near_miss_in_the_configuration_gets_a_suggestion(run, folder, config, right):
    (folder / "site.toml").write_text(f"\n{config}\n")
    result = run("gridgated", "--config", "site.toml", "--check")
    assert result.returncode == 1 and "site.toml:2: " in result.stderr and suggests(result.stderr, right)


@pytest.mark.parametrize("config", [SITE.encode("utf-8-sig"), SITE.replace("\n", "\r\n").encode(),
                                    SITE.encode("utf-16")], ids=["mark", "crlf", "utf16"])
def test_a_configuration_from_windows_reads_the_same(translate, config):
    for name in ("hello.jsdl", "window.ardl"):
        clean = translate(example(name).encode())
        assert clean[0] == 0 and translate(example(name).encode(), config) == clean


@pytest.mark.parametrize("codec", ["latin-1", "utf-16-be"])
def test_a_configuration_that_is_not_utf8_is_told_so(translate, codec):
    code, _, said = translate(example("hello.jsdl").encode(), SITE.encode(codec))
    assert code == 1 and "site.toml" in said and "UTF-8" in said
