"""Runs the examples in docs/broker-guide.md, over TLS, and compares what they print with what the guide shows."""
import json
import re
import subprocess

import pytest

from harness.places import ROOT, remove_folder, scratch_folder
from harness.waiting import PATIENCE, eventually
from site_mode.caller import trusting
from site_mode.pki import Pki, pem, write
from staging.servers import Web

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / "docs/broker-guide.md").read_text(), re.MULTILINE | re.DOTALL)
MARK = "\f"
# These differ from run to run, so only their presence is compared.
VARYING = {"Identity", "OwnerName", "ActivityID", "SubmissionTime", "StartTime", "EndTime", "ExpiryTime",
           "ExecutionHosts", "CpuTime"}


@pytest.fixture
def surroundings(start_service, folder):
    pki = Pki(folder)
    write(folder / "cert.pem", pki.host.chain)
    write(folder / "key.pem", pem(pki.host.key))
    service = start_service(f'[tls]\ncertificate = "{folder}/cert.pem"\nkey = "{folder}/key.pem"\n')
    service.tls = {"context": trusting(pki.ca_dir)}
    web = Web(scratch_folder())
    web.put("numbers.txt", b"1\n2\n39\n")
    yield service, web, {"PATH": "/usr/bin:/bin", "GRIDGATE_URL": service.url, "GRIDGATE_TOKEN": service.token,
                         "GRIDGATE_CA": str(pki.ca_dir / "root.pem"), "DATA": web.url().rstrip("/")}
    web.close()
    remove_folder(web.root)


def without_what_varies(text):
    return {name: None if name in VARYING else value for name, value in json.loads(text).items()}


def run_examples(language, command, print_mark, environment, folder):
    """The blocks of one language are one program. The block that follows one shows what it prints."""
    places = [at for at, (kind, _) in enumerate(BLOCKS) if kind == language]
    program = f"{print_mark}\n".join(BLOCKS[at][1] for at in places)
    result = subprocess.run([*command, program], env=environment, cwd=folder, capture_output=True, text=True,
                            timeout=3 * PATIENCE)
    assert (result.returncode, result.stderr) == (0, "")
    for at, printed in zip(places, result.stdout.split(MARK), strict=True):
        kind, shown = BLOCKS[at + 1]
        if kind == "json":
            assert without_what_varies(printed) == without_what_varies(shown)
        else:
            assert printed == (shown if kind == "text" else "")


def test_the_curl_examples(surroundings, folder):
    service, web, environment = surroundings
    run_examples("sh", ["sh", "-ec"], r"printf '\f'", environment, folder)
    assert web.read("sum.txt") == b"42\n"
    eventually(lambda: service.records("jobs") == [])


def test_the_python_examples(surroundings, folder):
    service, _, environment = surroundings
    run_examples("python", ["/usr/bin/python3", "-W", "ignore", "-c"], r"print(end='\f')", environment, folder)
    eventually(lambda: service.records("jobs") == [])
