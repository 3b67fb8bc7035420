from harness.documents import job
from harness.records import members, record


def test_a_job_runs_in_the_queue_that_it_names_or_else_the_default(cluster, service):
    named = service.submit(job("true", extensions=f"<x:Queue>{cluster.other_queue}</x:Queue>"))
    unnamed = service.submit(job("true"))
    assert members(service.finish(named), "Outcome", "QueueName") == ("Succeeded", cluster.other_queue)
    assert members(service.finish(unnamed), "Outcome", "QueueName") == ("Succeeded", cluster.default_queue)


def test_the_queues_are_listed_with_one_default(whole_cluster, cluster, service):
    assert [queue["QueueName"] for queue in service.list("queues") if queue.get("IsDefault")] == [cluster.default_queue]
    for name in (cluster.default_queue, cluster.other_queue):
        assert members(record(service, "queues", name), "QueueEnabled", "PendingJobs", "RunningJobs") == (True, 0, 0)


def test_an_unknown_queue_is_refused_and_no_job_is_made(cluster, service):
    refusal = service.refusal_of_name("-", input=job("true", extensions="<x:Queue>nowhere</x:Queue>"))
    assert "nowhere" in refusal and cluster.default_queue in refusal
    assert [each for each in service.list("jobs") if "ActivityID" in each] == []
