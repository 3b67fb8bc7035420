from harness.documents import script
from harness.records import members
from harness.sweeps import argument, assignment, member_ids, numbered, of_members, sweep, swept, values
from harness.waiting import eventually


def test_each_member_runs_once_with_its_own_arguments_and_has_its_own_ending(service, folder):
    words = ["plain", " 'a  b' $HOME ", "%a $(Process) $TASK_ID"]
    document = script(f'printf "%s\\n" "$0" | tee -a {folder}/runs; exit "$1"',
                      posix="<p:Argument>WORD</p:Argument><p:Argument>CODE</p:Argument>")
    activity = service.submit(swept(document, sweep(assignment(values(*words), argument(3)),
                                                    assignment(values(0, 3, 0), argument(4)))))
    assert service.run("wait", activity, check=False).returncode == 1
    assert members(service.status(activity), "ActivityState", "Outcome") == ("Failed", "Failed")
    assert of_members(service, activity, "Outcome") == ["Succeeded", "Failed", "Succeeded"]
    assert of_members(service, activity, "ExitCode") == [0, 3, 0]
    assert [service.output(each) for each in member_ids(activity, 3)] == [f"{word}\n" for word in words]
    assert sorted((folder / "runs").read_text().splitlines()) == sorted(words)


def test_the_sweeps_id_holds_and_releases_those_that_wait_and_cancels_all(whole_cluster, cluster, service, gate):
    def are(**counts):
        states = of_members(service, activity, "SubState")
        return {state: states.count(state) for state in states} == counts

    activity = service.submit(numbered(gate.job(), cluster.slots + 2))
    eventually(lambda: gate.arrivals == cluster.slots and are(Running=cluster.slots, Queued=2))
    service.run("hold", activity)
    eventually(lambda: are(Running=cluster.slots, Held=2))
    assert members(service.status(activity), "ActivityState", "SubState") == ("Running", "Running")
    service.run("release", activity)
    eventually(lambda: are(Running=cluster.slots, Queued=2))
    service.run("cancel", activity)
    assert members(service.finish(activity), "ActivityState", "Outcome") == ("Cancelled", "Cancelled")
    assert set(of_members(service, activity, "Outcome")) == {"Cancelled"}
    eventually(gate.is_deserted)
