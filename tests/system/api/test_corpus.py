"""Requests and documents that other projects wrote."""
import re

import pytest
from lxml import etree

from harness.places import REFERENCE, ROOT, needs_reference
from harness.soap import DRAFT, bearer, find, id_of, name_of, one, post, schema
from harness.waiting import eventually

pytestmark = needs_reference

REQUESTS = REFERENCE / "corpus/bes"
DOCUMENTS = sorted((REFERENCE / "corpus/jsdl").glob("*.jsdl"))
NAMES = [path.stem for path in DOCUMENTS]
REFUSED = {
    "jaxws.CreateActivity.xml": ("bes:InvalidRequestMessageFault", "names no program"),
    "node-soap.CreateActivity.xml": ("bes:InvalidRequestMessageFault", "names no program"),
    "axis-signed.CreateActivity.xml": ("bes:NotAuthorizedFault", "signed message"),
}

BACKENDS = ["local", "loadleveler", "slurm", "gridengine", "htcondor", "lsf", "pbs"]
SITE = """
    applications = [
        { name = "Date", version = "1.0", executable = "/site/Date" },
        { name = "Sleep", version = "1.0", executable = "/site/Sleep" },
        { name = "BoltzmannHPCP", executable = "/site/BoltzmannHPCP" },
    ]
    launchers.SPMD_VARIATION = ["mpiexec -n {processes}"]
    file_systems = { SCRATCH = "/scratch", output = "/output" }
    gridengine.fixed_environments = { 4 = "mpi4" }
"""

# The only reasons for which a document may be refused, by the words of their messages.
MALFORMED = "malformed XML|is not JSDL"
MISSING = "names no program|needs a FileName|needs a token|after the end of the text"
UNKNOWN = r"is not an element of|\(namespace .*\) is not supported|unknown attribute|is in the namespace"
UNSUPPORTED = "URI .*(scheme|file://)|(OperatingSystemVersion|IndividualCPUSpeed|FileSystemType .*) is not supported|" \
    "File[Ss]ystem(Name)? .*this site"
ACCOUNT = "(UserName|GroupName) is .*your"
UNMAPPED = "ApplicationName .* is not mapped|SPMDVariation .*launcher"
REASONS = [MALFORMED, MISSING, UNKNOWN, UNSUPPORTED, ACCOUNT, UNMAPPED]


class Verdict:
    """With no reasons, the document translates. `bare` has the further reasons at a site that has no settings.

    `lacking` has the element that some backends cannot express, and `bare_lacking` those that need a setting for it.
    """

    def __init__(self, *reasons, bare=(), lacking=None, bare_lacking=None):
        self.reasons = {True: set(reasons), False: {*reasons, *bare}}
        self.lacking = {True: lacking or {}, False: {**(lacking or {}), **(bare_lacking or {})}}


NO_SUCH_PROJECT = dict.fromkeys(BACKENDS[1:], "JobProject")  # its name has spaces or brackets
VERDICTS = {
    "arc-jsdl-stage": Verdict(UNSUPPORTED),
    "bespp-sleep": Verdict(),
    "bespp-test": Verdict(),
    "geclipse-basictestjsdl": Verdict(UNSUPPORTED),
    "genesis2-cat-scp": Verdict(),
    "genesis2-cat-stdin": Verdict(UNSUPPORTED),
    "genesis2-example-hpc-jsdl": Verdict(),
    "genesis2-example-posix-with-os": Verdict(UNSUPPORTED),
    "genesis2-hostname-parameter-sweep-100": Verdict(),
    "genesis2-large-chunk-try4": Verdict(MISSING, UNKNOWN, UNSUPPORTED),
    "genesis2-mybcast": Verdict(UNSUPPORTED),
    "genesis2-simple-scratcher": Verdict(UNKNOWN, UNSUPPORTED),
    "gridsam-bes-netstat": Verdict(lacking=NO_SUCH_PROJECT),
    "gridsam-cat-staging": Verdict(lacking=NO_SUCH_PROJECT),
    "gridsam-echoenv": Verdict(),
    "gridsam-helloworld": Verdict(),
    "gridsam-mpi-sample": Verdict(UNKNOWN),
    "gridsam-posix": Verdict(lacking=NO_SUCH_PROJECT),
    "gridway-hpcprofileexample": Verdict(MALFORMED),
    "gridway-posixprofileexample": Verdict(UNKNOWN, UNSUPPORTED),
    "jsaga-jobdefinition": Verdict(),
    "jsaga-test-sandbox": Verdict(UNKNOWN, UNSUPPORTED),
    "jsaga-test-simple": Verdict(MALFORMED),
    "unicore-date-with-inlinedata": Verdict(UNKNOWN, UNSUPPORTED),
    "unicore-date-with-resources": Verdict(bare=[UNMAPPED], lacking={"slurm": "IndividualCPUTime"}),
    "unicore-email": Verdict(bare=[UNMAPPED]),
    "unicore-empty": Verdict(MISSING),
    "unicore-ex-posix": Verdict(ACCOUNT),
    "unicore-hpcp-sleep-other-namespace": Verdict(bare=[UNMAPPED]),
    "unicore-posix": Verdict(),
    "unicore-sc06-interop": Verdict(bare=[UNMAPPED]),
    "unicore-spmd": Verdict(lacking={"local": "host", "htcondor": "host"}, bare_lacking={"gridengine": "host"}),
    "unicore-staging-1": Verdict(UNKNOWN),
    "unicore-staging-credentials": Verdict(MISSING),
    "unicore-sweep-example1": Verdict(),
    "xenbee-example": Verdict(UNSUPPORTED),
}

# What the first member of each sweep has in place of the document's own text.
FIRST_MEMBERS = {"genesis2-hostname-parameter-sweep-100": {"hostname.sh": "1ostname.sh"},
                 "unicore-sweep-example1": {"fox": "cat"}}


def requests(operation):
    return sorted(path.name for path in REQUESTS.glob(f"*.{operation}.xml") if path.name not in REFUSED)


def replay(service, name, address="", path="/"):
    message = (REQUESTS / name).read_text().replace("example-password", service.token)
    message = re.sub(r"(:Address[^>]*>)https://bes.invalid/", rf"\g<1>{address}", message)
    return post(service, message, path, credentials={} if service.token in message else bearer(service.token))


def is_valid(path, xsd):
    try:
        return schema(xsd).validate(etree.parse(str(path)))
    except etree.XMLSyntaxError:
        return False


def official_verdict(path):
    return is_valid(path, REFERENCE / "standards/all-jsdl.xsd")


@pytest.mark.parametrize("name", requests("CreateActivity"))
def test_a_recorded_request_creates_a_job_that_starts(service, name):
    activity = id_of(replay(service, name).address)
    eventually(lambda: service.status(activity)["ActivityState"] != "Pending")
    assert service.status(activity)["ActivityState"] in ("Running", "Finished")


@pytest.mark.parametrize("name", REFUSED)
def test_a_recorded_request_that_cannot_run_is_told_why(service, nothing_is_made, name):
    kind, cause = REFUSED[name]
    assert cause in replay(service, name).fault(kind)


@pytest.mark.parametrize("name", requests("GetActivityStatuses"))
def test_a_recorded_request_gets_the_status(service, running, name):
    assert one(replay(service, name, running).result, "*/bes:ActivityStatus/@state") == "Running"


@pytest.mark.parametrize("name", requests("GetActivityDocuments"))
def test_a_recorded_request_gets_the_document(service, running, name):
    assert one(replay(service, name, running).result, "*/bes:JobDefinition//posix:Executable").text == "/bin/sleep"


@pytest.mark.parametrize("name", requests("TerminateActivities"))
def test_a_recorded_request_terminates_the_job(service, running, name):
    path, answer = (DRAFT, "Cancelled") if name.startswith("bespp") else ("/", "Terminated")
    assert find(replay(service, name, running, path).result, f"*/bes:{answer}/text()") == ["true"]
    assert service.finish(id_of(running))["Outcome"] == "Cancelled"


@pytest.mark.parametrize("name", requests("GetFactoryAttributesDocument"))
def test_a_recorded_request_gets_the_attributes(service, name):
    assert [name_of(each) for each in replay(service, name).result] == ["FactoryResourceAttributesDocument"]


def test_our_schemas_give_the_official_verdicts():
    official = {path.name: official_verdict(path) for path in DOCUMENTS}
    assert set(official.values()) == {True, False}
    assert {path.name: is_valid(path, ROOT / "wsdl/documents.xsd") for path in DOCUMENTS} == official


@pytest.mark.parametrize("path", DOCUMENTS, ids=NAMES)
def test_strict_validation_adds_complaints_only_where_the_schema_is_broken(run, path):
    document = path.read_text()
    plain, strict = (run("gridgate", "validate", *flags, "-", input=document) for flags in ([], ["--strict"]))
    if official_verdict(path):
        assert (strict.returncode, strict.stderr) == (plain.returncode, plain.stderr)
    else:
        assert strict.returncode == 1 and re.match(r"standard input:\d+: ", strict.stderr)
        assert strict.stderr != plain.stderr or "malformed XML" in strict.stderr


def check_script(script, path):
    """The program, its arguments in order, its variables and its files are all there, and no password is."""
    def texts(name):
        return [FIRST_MEMBERS.get(path.stem, {}).get(each.text, each.text) for each in document.iter(f"{{*}}{name}")]

    document = etree.parse(str(path))
    for program in texts("Executable") or [f"/site/{name}" for name in texts("ApplicationName")]:
        assert re.search(rf"gg_program=.*['/]{re.escape(program.lstrip('/'))}'", script)
    assert " ".join(f"'{each}'" for each in texts("Argument")) in re.sub(r" \\\n +", " ", script)
    for variable in document.iter("{*}Environment"):
        assert f"'{variable.get('name')}={variable.text}'" in script
    for name in ("Input", "Output", "Error", "WorkingDirectory"):
        assert all(f"{file}'" in script for file in texts(name))
    assert not any(password in script for password in texts("Password"))


def test_every_document_has_a_verdict():
    assert set(VERDICTS) == set(NAMES)


@pytest.mark.parametrize("configured", [False, True], ids=["bare", "configured"])
@pytest.mark.parametrize("path", DOCUMENTS, ids=NAMES)
def test_a_document_translates_on_every_backend_or_is_refused_for_a_listed_reason(run, folder, path, configured):
    """They are never submitted, since many name hosts."""
    (folder / "site.toml").write_text("local.cpus = 64\n" + (SITE if configured else ""))
    (folder / "job.jsdl").write_bytes(path.read_bytes())
    reasons, lacking = VERDICTS[path.stem].reasons[configured], VERDICTS[path.stem].lacking[configured]
    for backend in BACKENDS:
        result = run("gridgate", "translate", "--config", "site.toml", "--backend", backend, "job.jsdl")
        if reasons or backend in lacking:
            assert (result.returncode, result.stdout) == (1, ""), backend
            expected = {lacking[backend]} if backend in lacking else reasons
            given = {next((each for each in [*REASONS, *expected] if re.search(each, line)), line)
                     for line in result.stderr.splitlines()}
            assert given == expected, f"{backend}: {result.stderr}"
            assert all(re.search(r"job.jsdl:\d+: ", line) for line in result.stderr.splitlines())
        else:
            assert result.returncode == 0, f"{backend}: {result.stderr}"
            check_script(result.stdout, path)
