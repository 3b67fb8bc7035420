from harness.rest import awaiting, listed, ok, send, submit_all


def test_a_list_that_is_too_long_to_hold_is_streamed_whole(start_service):
    service = start_service()
    ids = [each for _ in range(3) for each in submit_all(service, [awaiting(Description="x" * 60_000)] * 100)]
    reply = send(service, "GET", "jobs")
    assert [each["ActivityID"] for each in reply.json["JobInfo"]] == ids and "ETag" not in reply.headers
    assert [each["ActivityID"] for each in service.list("jobs")] == ids


def test_ended_and_waiting_jobs_are_found_on_disk_after_a_restart(start_service):
    service = start_service("limits.backlog_in_memory = 2")
    ids = submit_all(service, [{"Executable": "/bin/true", "Hold": True, "Name": f"n{each}",
                                "Labels": {"odd": str(each % 2)}} for each in range(10)])
    service.run("cancel", ids[7])
    service.stop()
    service.start()
    assert listed(service, "label=odd=1&state=Held") == [ids[1], ids[3], ids[5], ids[9]]
    assert listed(service, "name=n7") == listed(service, "state=Cancelled") == [ids[7]]
    assert sum(each["PendingJobs"] for each in ok(service, "GET", "queues")["QueueInfo"]) == 9
    service.run("release", ids[9])
    assert service.finish(ids[9])["Outcome"] == "Succeeded"
