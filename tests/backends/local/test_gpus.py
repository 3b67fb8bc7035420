"""Sharing out the GPUs in local.gpus. They are only numbers to the service, so the machine needs none."""
import re

import pytest

from harness import rest
from harness.documents import job, script
from harness.feeds import metrics, select, usage, usage_records
from harness.health import diagnosed
from harness.records import members, printed_by
from harness.soap import envelope, post
from harness.waiting import eventually

SHOW = 'echo "[${CUDA_VISIBLE_DEVICES-unset}]"'


def gpus(count, model=None):
    return f"<x:Gpus>{count}</x:Gpus>" + (f"<x:GpuModel>{model}</x:GpuModel>" if model else "")


@pytest.fixture
def service(start_service):
    return start_service('poll_interval = "500ms"\n[local]\ncpus = 8\ngpus = ["a100", "v100", "a100"]')


def test_jobs_get_gpus_of_their_own_and_keep_them_across_a_restart(service, new_gate):
    one, other = new_gate(), new_gate()
    first = one.enter(service, before=SHOW, extensions=gpus(1, "a100"))
    second = other.enter(service, before=SHOW, extensions=gpus(1, "a100"))
    service.crash()
    service.start()
    service.list("queues")
    third = rest.submit(service, rest.shell(SHOW, GpusPerHost=1, GpuModel="a100"))
    # Its queue is named only once the scheduler has listed it.
    eventually(lambda: "needs 1 GPU of model a100; the hosts of queue batch have 0 free, of 2"
               in diagnosed(service, third, "WaitingForGpus"))
    assert printed_by(service, script(SHOW, extensions=gpus(1))) == "[1]\n"
    assert printed_by(service, script(SHOW)) == "[]\n"

    eventually(lambda: "a100:2/2,v100:0/1" in service.run("hosts").stdout)
    assert members(metrics(service), 'gpus{model="v100",state="up"}', 'used_gpus{model="a100",state="up"}',
                   'gpus{model="a100",state="down"}') == (1, 2, 0)

    other.open()
    assert service.finish(third)["Outcome"] == "Succeeded"
    assert [service.output(each) for each in (first, second, third)] == ["[0]\n", "[2]\n", "[2]\n"]


def test_a_job_that_can_never_fit_is_refused(service):
    for needs, words in [(gpus(4), "Gpus asks for 4 GPUs"), (gpus(1, "h100"), "GpuModel asks for 1 GPU of model h100")]:
        assert f"{words}, but this machine has 2 a100, 1 v100 (local.gpus)" \
            in service.refusal("submit", "-", input=job("true", extensions=needs))


def test_a_machine_has_no_gpus_unless_they_are_listed(start_service):
    service = start_service("")
    eventually(lambda: service.list("hosts"))
    assert "has none (local.gpus)" in service.refusal("submit", "-", input=job("true", extensions=gpus(1)))
    assert printed_by(service, script(SHOW)) == "[unset]\n"


def test_usage_has_the_gpus_for_every_client_that_knows_of_them(service):
    named = service.submit(job("sleep", "1", extensions=gpus(2, "a100")))
    for activity in (named, service.submit(job("true", extensions=gpus(1))), service.submit(job("true"))):
        service.finish(activity)
    record, = [each for each in usage(service) if each["ActivityID"] == named]
    assert members(record, "GpuCount", "GpuModel") == (2, "a100")
    assert select(usage_records(service), f"*[u:JobIdentity/u:GlobalJobId = '{named}']"
                                          "/u:Resource[starts-with(@u:description, 'Gpu')]/text()") == ["2", "a100"]

    total, = usage(service, "--since", "1d", "--by", "user")
    unnamed, a100 = total["Gpus"]
    assert a100 == {"GpuModel": "a100", "GpuCount": 2, "AllocatedGpuTime": 2 * record["WallTime"]}
    assert total["AllocatedGpuTime"] == a100["AllocatedGpuTime"] + unnamed["AllocatedGpuTime"] >= 2
    table = service.run("usage", "--since", "1d", "--by", "user").stdout
    assert re.search(r"GPU HOURS.*\n.*\(any\):0.00,a100:0.00", table)

    for action, is_told in (("edition-3:GetUsage", True), ("GetUsage", False)):
        reply = post(service, envelope("<info:GetUsage/>"), headers={"SOAPAction": f'"urn:gridgate:info:1:{action}"'})
        assert named.encode() in reply.content and (b"Gpu" in reply.content) == is_told
