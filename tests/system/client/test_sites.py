"""Sites by name, ids that say where they live, and bookings at several sites."""
import json
import socket
import threading

import pytest

from harness.proxy import lossy_proxy
from harness.records import HOUR, stamp, tomorrow, window
from harness.rest import ok
from harness.sites import Sites
from harness.terminal import on_terminal
from harness.waiting import PATIENCE, eventually

BOOKING = ("reserve", "--site", "north,south", "--slots", "2", "--duration", "1h")


@pytest.fixture
def sites(start_service, folder):
    return Sites(folder, north=start_service("local.cpus = 2"), south=start_service("local.cpus = 4"))


def block(service, slots, start, hours=1):
    terms = {"Slots": slots, "StartTime": stamp(start), "Duration": f"{hours}h"}
    return ok(service, "POST", "reservations", terms, 201)["ReservationName"]


def test_an_id_says_where_it_lives(sites):
    first, = sites.lines("submit", "--site", "north", "--", "sh", "-c", "echo north >a")
    second, = sites.lines("submit", "--input-from", f"{first}:a", "-d", f"afterok:{first}", "--", "cat", "a")
    other, = sites.lines("submit", "--site", "south", "--", "false")
    assert [each.partition(":")[0] for each in (first, second, other)] == ["north", "north", "south"]
    assert sites.run("wait", second, other, check=False).returncode == 1
    assert sites.lines("output", second) == ["north"] and "a" in sites.lines("ls", first[:12])
    assert sites.lines("jobs", "--site", "all", "--ids") == [first, second, other]
    assert [each["Site"] for each in sites.records("jobs")] == ["north", "north", "south"]
    asked = json.loads(sites.run("status", "--json", other, second).stdout)["JobInfo"]
    assert [(each["ActivityID"], each.get("After")) for each in asked] == [(other, None), (second, [first])]
    assert sites.lines("rerun", other)[0].startswith("south:")
    for command in ("why", "events", "clean"):
        sites.run(command, other)
    assert "must be of one site" in sites.refusal("submit", "--after", first, "--after", other, "--", "true")
    assert "SITE:ID" in sites.refusal("status", "--site", "all", "0123456789abcdef")
    assert "it has north, south" in sites.refusal("status", "west:0123456789abcdef")
    assert "no id after it" in sites.refusal("submit", "--after", "north:", "--", "true")
    assert "must run there" in sites.refusal("submit", "--site", "south", "--after", first, "--", "true")
    assert sites.lines("jobs", "--name", first, "--ids") == [first]
    held, = sites.lines("submit", "--site", "south", "--hold", "--", "true")
    assert f"gridgate release {held}" in sites.run("why", held).stdout


def test_a_label_may_have_a_colon(sites):
    sites.run("reserve", "--site", "north", "--slots", "1", "--duration", "1h", "--name", "cs101:lab")
    sites.run("unreserve", "--site", "north", "cs101:lab")
    assert not sites.records("reservations")


def test_a_site_that_is_down_or_silent_is_reported_and_delays_no_other(sites):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sites.write(north=f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with sites.start("hosts", "--site", "all") as client:
            assert [client.stdout.readline().split()[0] for _ in range(2)] == ["SITE", "south"]
            assert client.poll() is None
            assert client.stderr.read().startswith("gridgate: north: ") and client.wait() == 1
    result = sites.run("queues", "--site", "all", "--json", check=False)
    assert [each["Site"] for each in json.loads(result.stdout)["QueueInfo"]] == ["south"] and "north: " in result.stderr
    assert sites.lines("submit", "--site", "all", "--", "true")[0].startswith("south:")
    assert "may have a job with this key" in sites.refusal("submit", "--site", "all", "--key", "k", "--", "true")
    assert "nothing is booked" in sites.refusal(*BOOKING)


def test_a_named_site_gets_no_secret_from_the_environment(sites):
    north = sites.services["north"]
    sites.file.write_text(f'[north]\nurl = "{north.url}"\n')
    sites.environment["GRIDGATE_TOKEN"] = north.token
    sites.refusal("hosts", "--site", "north")
    sites.run("hosts", "--url", north.url)


@pytest.mark.parametrize("text, problem", [
    ('[north]\ntoken_file = "t"', ":1: north needs a url"), ('[all]\nurl = "http://a/"', "cannot be a site's name"),
    ('[north]\nurl = "http://a/"\ntokenfile = "t"', ":3: tokenfile is an unknown key"),
    ('[gate.north]\nurl = "http://a/"', 'write ["gate.north"]'), ('url = "http://a/"', "outside any site")])
def test_a_slip_in_the_file_is_named(run, folder, text, problem):
    (folder / "gridgate").mkdir()
    (folder / "gridgate/sites.toml").write_text(text)
    result = run("gridgate", "hosts", "--site", "north", environment={"XDG_CONFIG_HOME": str(folder)})
    assert result.returncode == 1 and problem in result.stderr


def test_a_job_goes_where_it_can_run_and_would_start_soonest(sites, gate):
    wide = sites.run("submit", "--site", "all", "--cpus", "3", "--key", "wide", "--", "true")
    assert wide.stdout.startswith("south:") and "passed over north: " in wide.stderr
    assert "no site can take the job" in sites.refusal("submit", "--site", "all", "--cpus", "5", "--", "true")
    gate.enter(sites.services["north"], "--cpus", "2", "--time", "1h")
    soon = sites.run("submit", "--site", "all", "--key", "soon", "--", "true")
    assert "chose south: there is room for it now" in soon.stderr and "north: there is room in " in soon.stderr
    gate.open()
    eventually(lambda: "chose north" in sites.run("submit", "--site", "all", "--", "true").stderr)
    assert sites.run("submit", "--site", "all", "--key", "soon", "--", "true").stdout == soon.stdout


def test_the_earliest_shared_window_is_shown_and_booked(sites):
    start = tomorrow()
    block(sites.services["north"], 1, start)
    block(sites.services["south"], 3, start + 1.5 * HOUR)
    asking = ("availability", *BOOKING[1:], "--from", stamp(start), "--until", stamp(start + 5 * HOUR))
    shared, = json.loads(sites.run(*asking, "--json").stdout)["Windows"]
    assert window(shared) == (start + 2.5 * HOUR, start + 5 * HOUR)
    rows = dict(line.split() for line in on_terminal(sites, 60, *asking)[1:4])
    assert rows["north"].index("#") < rows["all"].index("#") and rows["south"].startswith("#")

    assert f"share is from {stamp(start + 2.5 * HOUR)}" in sites.refusal(*BOOKING, "--start", stamp(start))
    assert len(sites.records("reservations")) == 2
    ids = sites.lines(*BOOKING, "--start", stamp(start), "--end", stamp(start + 9 * HOUR), "--name", "both")
    booked = sites.records("reservations", "--name", "both")
    assert [each["ReservationName"] for each in booked] == ids and not any("LapseTime" in each for each in booked)
    assert {window(each) for each in booked} == {(start + 2.5 * HOUR, start + 3.5 * HOUR)}
    assert sites.lines("reserve", "--change", ids[1], "--slots", "4") == ids[1:]
    sites.run("unreserve", *ids)
    assert len(sites.records("reservations")) == 2


def test_a_provisional_booking_is_confirmed_later(sites):
    ids = sites.lines(*BOOKING, "--provisional", "10m")
    assert all("LapseTime" in each for each in sites.records("reservations"))
    result = sites.run("reserve", "--confirm", "north:unknown", *ids, check=False)
    assert (result.returncode, result.stdout.split()) == (1, ids)
    assert not any("LapseTime" in each for each in sites.records("reservations"))


def test_a_repeat_of_what_was_completed_changes_nothing(sites):
    flags = ("--start", stamp(tomorrow()), "--key", "pair")
    ids = sites.lines(*BOOKING, *flags)
    sites.run("reserve", "--change", ids[0], "--start", stamp(tomorrow() + HOUR / 2))
    assert sites.lines(*BOOKING, *flags) == ids and len(sites.records("reservations")) == 2
    assert "different reservation" in sites.refusal(*BOOKING, "--start", stamp(tomorrow() + 5 * HOUR), "--key", "pair")


def test_the_key_of_a_booking_that_has_lapsed_is_no_success(sites):
    command = ("reserve", "--site", "north", "--slots", "1", "--duration", "1h", "--provisional", "1s", "--key", "k")
    sites.run(*command)
    eventually(lambda: not sites.records("reservations"))
    assert "never confirmed" in sites.refusal(*command)


def die_before_confirming(sites, names, *flags):
    """Kills the client once it has asked each site to confirm. The named sites never hear that.

    The proxies hang up only when the client is dead, or it would have time to undo the bookings.
    """
    asked, due, dead = set(), threading.Event(), threading.Event()

    def hears(name):
        def note(body):
            if b"ChangeReservation" not in body:
                return False
            asked.add(name)
            if len(asked) == 2:
                due.set()
            dead.wait(PATIENCE)
            return True
        return (lambda _: False, note) if name in names else (note,)

    with lossy_proxy(sites.services["north"], *hears("north")) as north, \
            lossy_proxy(sites.services["south"], *hears("south")) as south:
        sites.write(north=north, south=south)
        sites.kill_when(due, *BOOKING, *flags)
        dead.set()
    sites.write()
    booked = sites.records("reservations")
    assert [each["Site"] for each in booked if "LapseTime" in each] == names
    return [each["ReservationName"] for each in booked]


@pytest.mark.slow
def test_a_client_that_dies_before_confirming_leaves_nothing(sites):
    die_before_confirming(sites, ["north", "south"])
    eventually(lambda: not sites.records("reservations"), 90)


def test_the_same_key_completes_what_was_confirmed_at_one_site(sites):
    flags = ("--start", "+2h", "--key", "pair")
    ids = die_before_confirming(sites, ["south"], *flags)
    assert sites.lines(*BOOKING, *flags) == ids == sites.lines(*BOOKING, *flags)
    assert not any("LapseTime" in each for each in sites.records("reservations"))
    assert "different reservation" in sites.refusal(*BOOKING, *flags, "--name", "other")


@pytest.mark.parametrize("is_taken", [False, True])
def test_and_books_again_what_has_lapsed_or_else_undoes_the_rest(sites, is_taken):
    flags = ("--start", stamp(tomorrow()), "--key", "pair")
    confirmed, lapsed = die_before_confirming(sites, ["south"], *flags)
    sites.run("unreserve", lapsed)
    if is_taken:
        other = block(sites.services["south"], 4, tomorrow())
        assert "cancelled at every site" in sites.refusal(*BOOKING, *flags)
        assert [each["ReservationName"] for each in sites.records("reservations")] == [f"south:{other}"]
    else:
        assert sites.lines(*BOOKING, *flags)[0] == confirmed
        assert [window(each) for each in sites.records("reservations")] == [(tomorrow(), tomorrow() + HOUR)] * 2
