"""What holds on every scheduler that takes a sweep's members as arrays."""
import collections

from harness.documents import script
from harness.sweeps import assignment, member_ids, numbered, numbers_in, of_members, sweep, values
from harness.waiting import eventually


def arrays_of(service, activity, queued):
    """The sizes of the scheduler's arrays, once all members are there. `queued` gives the array of each task."""
    eventually(lambda: all(of_members(service, activity, "JobID")))
    return sorted(collections.Counter(queued()).values())


def check_arrays_within_a_limit(service, gate, folder, queued, limit):
    """Twice as many members as the limit arrive in arrays that keep to it, and run once each."""
    activity = service.submit(numbered(gate.job(then=f"echo $N >>{folder}/runs"), 2 * limit))
    sizes = arrays_of(service, activity, queued)
    assert sum(sizes) == 2 * limit and 1 < max(sizes) <= limit
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert numbers_in(folder / "runs") == list(range(1, 2 * limit + 1))


class ArrayTests:
    """Its user has the fixtures `queued`, as for `arrays_of`, and `remove`, which cancels a job from outside."""

    def test_members_arrive_as_one_array_and_each_can_be_cancelled_alone(self, service, gate, queued, remove):
        activity = service.submit(numbered(gate.job(then="echo $N"), 4))
        assert arrays_of(service, activity, queued) == [4]
        eventually(lambda: gate.arrivals == 4 and of_members(service, activity, "SubState") == ["Running"] * 4)
        first, second, third, last = member_ids(activity, 4)
        service.run("cancel", first)
        remove(service.status(third)["JobID"])
        assert service.finish(first)["Outcome"] == "Cancelled"
        assert "outside" in service.finish(third)["Reason"]
        assert of_members(service, activity, "SubState") == ["Ended", "Running", "Ended", "Running"]
        gate.open()
        assert service.finish(activity)["Outcome"] == "Cancelled"
        assert of_members(service, activity, "Outcome") == ["Cancelled", "Succeeded", "Cancelled", "Succeeded"]
        assert [service.output(each) for each in (second, last)] == ["2\n", "4\n"]

    def test_members_whose_resources_alternate_arrive_as_an_array_for_each_kind(self, service, gate, queued):
        document = gate.job(posix="<p:WallTimeLimit>1</p:WallTimeLimit>")
        activity = service.submit(numbered(document, 3, sweep(assignment(values(600, 1200), "//p:WallTimeLimit"))))
        assert arrays_of(service, activity, queued) == [3, 3]
        arrays = [job_id.replace("_", ".").split(".")[0] for job_id in of_members(service, activity, "JobID")]
        assert arrays == arrays[:2] * 3
        service.run("cancel", activity)
        service.finish(activity)
        assert of_members(service, activity, "Outcome") == ["Cancelled"] * 6
        eventually(lambda: not queued())

    def test_members_that_get_their_inputs_one_by_one_are_gathered(self, service, gate, queued, folder):
        (folder / "input").write_text("data")
        activity = service.submit(numbered(gate.job(), 12), "--input", folder / "input")
        assert max(arrays_of(service, activity, queued)) > 2
        service.run("cancel", activity)
        service.finish(activity)

    def test_no_array_is_larger_than_the_site_allows(self, service_with, gate, queued):
        service = service_with("limits.array_size = 2")
        assert arrays_of(service, service.submit(numbered(gate.job(), 5)), queued) == [1, 2, 2]
        gate.open()

    def test_a_time_out_is_that_members_alone(self, service):
        document = script('[ "$N" != 2 ] || sleep 600', posix="<p:WallTimeLimit>5</p:WallTimeLimit>")
        activity = service.submit(numbered(document, 3))
        assert service.finish(activity, 180)["Outcome"] == "Failed"
        assert of_members(service, activity, "Outcome") == ["Succeeded", "TimedOut", "Succeeded"]
