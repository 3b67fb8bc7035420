"""The OpenAPI description, and a client that an independent tool has generated from it."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import jsonschema
import yaml

from harness import openapi, soap
from harness.places import ROOT
from harness.rest import ok
from harness.waiting import PATIENCE

GENERATOR = ROOT / "build/client-generator"
CONFIG = """queues = ["short", "long"]
applications = [{name = "solver", version = "2", executable = "/bin/true"}]
job_categories = {plain = []}
limits.max_unfinished_per_user = 77
staging.allow = ["https://reader:word@data.invalid/pub/"]
notify.allow = ["https://hooks.invalid/"]
"""


def test_it_needs_no_credentials_and_keeps_to_the_standards_schema(service):
    served = soap.get(service, "/v1/openapi.json", credentials={}).json
    standard = Path("/usr/share/openapi-specification/schemas/v3.0/schema.yaml")
    jsonschema.validate(served, yaml.safe_load(standard.read_text()))
    assert served["servers"] == [{"url": service.url.rstrip("/")}]


def test_the_manuals_examples_fit_the_schemas():
    blocks = (ROOT / "docs/json.md").read_text().split("```json\n")[1:]
    for name, block in zip(("Job", "Reservation", "Error"), blocks, strict=True):
        openapi.check_against(openapi.component(name), json.loads(block.partition("```")[0]))


def test_the_caller_is_told_what_the_site_offers(service):
    me = ok(service, "GET", "me")
    assert me.items() >= {"Role": "Admin", "Backend": "local", "Accepting": True, "HasReservations": True,
                          "Queues": ["short", "long"], "DefaultQueue": "short", "Retention": 7 * 86400,
                          "Categories": ["plain"], "Applications": [{"Name": "solver", "Version": "2"}],
                          "StagingUrls": ["https://reader@data.invalid/pub/"],
                          "NotifyUrls": ["https://hooks.invalid/"]}.items()
    assert me["Limits"]["UnfinishedJobs"] == 77 and "Submit" in me["Rights"] and "TotalCPUCount" in me["JsdlFeatures"]


def test_a_generated_client_calls_every_operation(start_service, tmp_path):
    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=5 * PATIENCE,
                                env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)})
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    service = start_service('[local]\ncpus = 1\nkill_grace = "1s"\n')
    (tmp_path / "openapi.json").write_bytes(soap.get(service, "/v1/openapi.json").content)
    (tmp_path / "node_modules").symlink_to(GENERATOR / "node_modules")
    for name in ("package.json", "drive.ts"):
        shutil.copy(Path(__file__).parent / "generated" / name, tmp_path)
    run("node_modules/.bin/oazapfts", "openapi.json", "client.ts")
    run("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--target", "es2022", "--module", "es2022",
        "--moduleResolution", "bundler", "drive.ts")
    (tmp_path / "run.js").write_text(f'import {{drive}} from "./drive.js"; await drive("{service.token}");')
    called = run("node", "run.js").split()
    assert set(called) == {operation["operationId"] for methods in openapi.description()["paths"].values()
                           for operation in methods.values()}
