"""What holds on every scheduler that takes a sweep's members, and a backlog of single jobs, as arrays."""
import collections
import re

from harness.documents import script
from harness.rest import ok, shell, submit_all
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


def backlog(service, commands, **more):
    """Submits a job for each shell command, all in one request. Gives their ids once the scheduler has them."""
    ids = submit_all(service, [shell(each, Name=f"job{number}", **more) for number, each in enumerate(commands)])
    eventually(lambda: all(service.status(each).get("JobID") for each in ids))
    return ids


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

    name_variable = None  # in which the scheduler tells a job its name

    def test_a_backlog_arrives_as_one_array_and_each_job_stays_itself(self, service, queued, folder):
        shown = "env | grep -E '_ARRAY_|_TASK_(ID|FIRST|LAST)|LSB_JOBINDEX|GRIDGATE_MEMBER'"
        name = f"${self.name_variable}" if self.name_variable else ""
        wait = f"until [ -e {folder}/go ]; do sleep 0.1; done"
        ids = backlog(service, [f"{wait}; echo {number} {name}; {shown}; exit {number}" for number in range(4)])
        assert list(collections.Counter(queued()).values()) == [4]
        service.run("cancel", ids[2])
        assert service.finish(ids[2])["Outcome"] == "Cancelled"
        service.run("clean", ids[2])
        (folder / "go").touch()
        for number in (0, 1, 3):
            ended = service.finish(ids[number])
            assert (ended["JobName"], ended["ExitCode"]) == (f"job{number}", number)
            assert service.output(ids[number]).split() == [str(number), *[f"job{number}"] * bool(name)]
        assert len(ok(service, "GET", "usage")["Usage"]) == 4
        eventually(lambda: not list(service.state.glob("jobs/*/*_1_1_4")))

    def test_members_whose_resources_alternate_arrive_as_an_array_for_each_kind(self, service, gate, queued):
        document = gate.job(posix="<p:WallTimeLimit>1</p:WallTimeLimit>")
        activity = service.submit(numbered(document, 3, sweep(assignment(values(600, 1200), "//p:WallTimeLimit"))))
        assert arrays_of(service, activity, queued) == [3, 3]
        arrays = [re.split(r"[_.[]", job_id)[0] for job_id in of_members(service, activity, "JobID")]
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
