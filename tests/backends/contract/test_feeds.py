from harness.documents import job, script
from harness.feeds import entity, glue2, metrics, select, usage, usage_records
from harness.waiting import eventually


def test_the_feeds_are_valid_and_agree_with_the_info_documents(whole_cluster, cluster, service, gate):
    service.finish(service.submit(script("exit 3", identification="<JobName>once</JobName>")))
    gate.enter(service, "--queue", cluster.default_queue)
    service.finish(service.submit(job("true")))
    eventually(lambda: sum(host.get("UsedCpuCount", 0) for host in service.list("hosts")) == 1)
    hosts = service.list("hosts")
    slots = sum(host.get("CpuCount", 0) for host in hosts)

    samples = metrics(service)
    assert sum(value for series, value in samples.items() if series.startswith("slots{")) == slots
    assert samples['used_slots{state="up"}'] == 1
    assert {series: value for series, value in samples.items() if series.startswith("jobs{") and value} == {
        f'jobs{{queue="{cluster.default_queue}",state="running"}}': 1}

    document = glue2(service)
    assert entity(document, "ComputingShare", cluster.default_queue)["RunningJobs"] == "1"
    assert entity(document, "ComputingManager")["TotalSlots"] == str(slots)
    assert sum(map(int, select(document, "g:ExecutionEnvironment/g:TotalInstances/text()"))) == len(hosts)

    assert sorted(select(usage_records(service), "*/u:Status/text()")) == ["completed", "failed"]
    assert all("CpuTime" in record for record in usage(service))
