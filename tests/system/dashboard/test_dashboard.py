"""A personal service's dashboard. Each test is long, since a browser is slow to start."""
import signal

import pytest
from selenium.webdriver import Keys

from clusters.lifetimes import own_cluster
from harness.documents import job, reservation, script, text
from harness.health import impatient
from harness.records import HOUR, stamp, tomorrow
from harness.rest import ok, shell, submit
from harness.sweeps import numbered
from harness.waiting import eventually
from slurm.probe import Slurm

MARKUP = "<img src=x onerror=document.title=1></td></pre><script>document.title=1</script>"


@pytest.fixture
def large_slurm(request):
    large = Slurm()
    large.script_arguments = ["2000"]
    return own_cluster(request, large)


def test_the_pages_show_text_as_text_keep_the_readers_place_and_say_when_they_are_stale(browser, start_service, gate):
    service = start_service("[local]\ncpus = 4")
    service.reserve(reservation(1, duration=1800, name="<b>mine</b>"))
    far = {"Slots": 1, "Duration": "1h", "StartTime": stamp(tomorrow() + 40 * 24 * HOUR)}
    ok(service, "POST", "reservations", far, 201)
    named = service.submit(script(f"seq 4 >&2; echo '{MARKUP}' >&2; exit 1",
                                  identification=f"<JobName>{text(MARKUP)}</JobName>"), "--time", "1m")
    service.finish(named)
    browser.open(service)
    browser.shows("#jobs", "<img src=x")
    browser.shows("#reservations", "<b>mine</b>")
    browser.shows("#reservations", "in 4")
    assert browser.evaluate("parseFloat(document.querySelector('.bar.waiting').style.left)") > 99
    assert browser.driver.current_url == service.url and browser.count("#map .host.reserved:not(.idle)") == 1

    sweep = service.submit(numbered(gate.job(), 60), "--time", "10m")
    browser.shows("#job-range", "1 to 25 of 62")
    browser.shows("#totals", "57 waiting")
    browser.check_accessibility()
    browser.press("#totals", "waiting")
    browser.shows("#job-range", "1 to 25 of 57")
    for shown in ("26 to 50", "51 to 57"):
        browser.press("#job-list", "Next")
        browser.shows("#job-range", shown)
    browser.driver.refresh()
    browser.shows("#job-range", "51 to 57 of 57")

    last = browser.find("#jobs tbody tr:last-child a")
    browser.driver.execute_script("arguments[0].focus()", last)
    service.run("hold", f"{sweep}_5")
    browser.shows("#jobs", "Held")
    assert browser.driver.switch_to.active_element == last
    browser.emulate("setDeviceMetricsOverride", width=390, height=700, deviceScaleFactor=1, mobile=False)
    assert not browser.overflows()
    browser.press("#jobs", f"{sweep}_4")
    browser.shows("#details", "Waiting in the queue")
    assert browser.evaluate("scrollY") == 0 and "SubState" not in browser.text("#details") and not browser.overflows()
    browser.driver.refresh()
    browser.shows("#trail", sweep)
    browser.driver.back()
    browser.shows("#job-range", "51 to 57 of 57")
    eventually(lambda: browser.evaluate("scrollY") > 0)
    assert browser.find("#job-search").get_property("value") == "waiting"
    browser.check_accessibility()
    browser.emulate("clearDeviceMetricsOverride")

    browser.fill("#job-search", "")
    browser.find("#job-search").send_keys("FAILED onerror")
    browser.shows("#job-range", "1 to 1 of 1")
    browser.press("#jobs", named)
    for part, expected in [("job-title", MARKUP), ("why", f"1\n2\n3\n4\n{MARKUP}"), ("events", "exit code 1"),
                           ("why", f"gridgate output --stderr {named}"), ("script", MARKUP)]:
        browser.shows(f"#{part}", expected)
    assert browser.count("main img, main script, main b") == 0 and browser.driver.title != "1"
    light = browser.find("body").value_of_css_property("background-color")
    browser.prefer("dark")
    assert browser.find("body").value_of_css_property("background-color") != light
    browser.check_accessibility()

    browser.press("#views", "History")
    browser.shows("#usage-by-user", "account:")
    eventually(lambda: "Failed 1" in browser.evaluate("[...document.querySelectorAll('canvas')].at(-1).ariaLabel"))
    browser.check_accessibility()
    loaded = browser.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(url.startswith(service.url) for url in loaded) and browser.complaints() == []

    service.process.send_signal(signal.SIGSTOP)
    try:
        browser.shows("#warning", "Stale: gridgate is not answering")
    finally:
        service.process.send_signal(signal.SIGCONT)
    eventually(lambda: not browser.text("#warning"))
    service.crash()
    browser.evaluate(f"location.hash = 'job={named}'")
    browser.shows("#why", "This job cannot be shown")


def test_a_visitor_signs_in_lands_at_the_job_and_acts(browser, start_service, gate, tmp_path):
    service = start_service("[local]\ncpus = 3")
    running = gate.enter(service, before="echo first; mkdir d; echo inside >'d/a b'", then="echo second")
    later = submit(service, shell("true", After=[running]))
    browser.emulate("setTimezoneOverride", timezoneId="Asia/Seoul")
    browser.driver.get(f"{service.url}#job={running}")
    browser.shows("#signin", "gridgate dashboard")
    browser.check_accessibility()
    browser.open(service)
    browser.shows("#output", "first")
    assert "link" not in browser.driver.current_url and "Asia/Seoul" in browser.text("#as-of")

    browser.press("#files", "d/")
    browser.press("#files", "a b")
    eventually(lambda: (tmp_path / "a b").exists() and (tmp_path / "a b").read_text() == "inside\n")
    browser.press("#relations", later)
    for action, state in [("Hold", "Held"), ("Release", "Waiting"), ("Cancel", "Cancelled")]:
        browser.press("#job-actions", action, confirms=action == "Cancel")
        browser.shows("#job-title", state)
    browser.press("#relations", running)
    browser.shows("#output", "first")
    gate.open()
    browser.shows("#output", "second")
    browser.press("#job-actions", "Rerun")
    browser.shows("#relations", "A rerun of")
    browser.shows("#job-title", "Succeeded")
    browser.press("#job-actions", "Delete", confirms=True)
    eventually(lambda: len(service.list("jobs")) == 2)

    sweep = submit(service, shell("[ $GRIDGATE_MEMBER != 1 ] && sleep 600", Array="1-2"))
    browser.driver.get(f"{service.url}#job={sweep}")
    browser.shows("#why", f"member {sweep}_1 ended as Failed")
    browser.shows("#relations", "Running: 1")
    browser.shows("#jobs", "Running")
    browser.check_accessibility()
    browser.evaluate("document.querySelector('#jobs thead input').click()")
    browser.press("#list-actions", "Cancel", confirms=True)
    browser.shows("#relations", "Cancelled: 1")

    browser.driver.get(f"{service.url}#q={sweep}")
    browser.shows("#job-range", "1 to 3 of 3")
    browser.shows("#jobs", "1 failed")
    browser.evaluate("document.querySelector('#jobs thead input').click()")
    browser.press("#list-actions", "Rerun")  # of the sweep, and not of its members besides
    browser.shows("#notice", f"Submitted again: {sweep}.")
    after_sweep = submit(service, shell("true", AfterAny=[sweep]))
    browser.driver.get(f"{service.url}#job={sweep}_1")
    browser.shows("#relations", after_sweep)
    service.run("cancel", "--all")

    browser.press("#views", "Reservations")
    browser.shows("#earliest", "There is room from")
    browser.evaluate("[...document.querySelectorAll('#calendar button')].at(-1).click()")
    browser.fill("#terms [name=slots]", "9")
    browser.press("#booking", "Book")
    eventually(lambda: browser.text("#booking-problem"))
    browser.fill("#terms [name=slots]", "3")
    browser.press("#booking", "Book")
    browser.shows("#reservations", "3 slots")
    browser.check_accessibility()
    booked, = service.list("reservations")
    assert booked["StartTime"].endswith("T14:00:00Z")  # the last hour of a day in Seoul
    waiting = submit(service, shell("true", Reservation=booked["ReservationName"]))
    browser.press("#reservations", "Change")
    browser.fill("#terms [name=hours]", "2")
    browser.press("#booking", "Change")
    eventually(lambda: service.list("reservations")[0]["EndTime"].endswith("T16:00:00Z"))
    browser.driver.get(f"{service.url}#job={waiting}")
    browser.shows("#why", "11:00:00")
    assert "Z" not in browser.text("#why")
    browser.press("#job-actions", "Cancel", confirms=True)
    service.finish(waiting)
    browser.press("#views", "Reservations")
    browser.press("#reservations", "Cancel", confirms=True)
    browser.shows("#reservations", "There are none")

    browser.press("#caller", "Sign out")
    browser.shows("#signin", "Sign in")
    browser.driver.get(service.run("dashboard", "--read-only").stdout.strip() + f"#job={running}")
    browser.shows("#details", "Succeeded")
    assert "Read-only" in browser.text("#caller") and not browser.text("#job-actions") and not browser.text("#output")


def test_two_thousand_hosts_fit_one_screen_and_a_silent_scheduler_shows(large_slurm, browser, start_service):
    slurm = large_slurm
    service = start_service(f'poll_interval = "1s"\ncommand_timeout = "2s"\n{impatient("TooMuchTime")}{slurm.config}',
                            slurm.environment)
    slurm.set_node("n2", "DRAIN", "<i>dimm</i>")
    service.submit(job("true"), "--queue", "short", "--time", "1h")
    browser.open(service)
    browser.shows("#troubles", "asks for 60 minutes")
    eventually(lambda: browser.count("#map .host") == 2000 and browser.count("#map .offline") == 1)
    assert browser.find("#map").size["height"] < 400 and browser.find("#map .host").size["width"] >= 10

    browser.find("#host-search").send_keys(Keys.TAB)
    browser.driver.switch_to.active_element.send_keys(Keys.ARROW_RIGHT)
    browser.shows("#host-detail", "<i>dimm</i>")
    browser.press("#totals", "stuck")
    browser.shows("#job-range", "1 to 1 of 1")
    slurm.signal("slurmctld", signal.SIGSTOP)
    try:
        browser.shows("#warning", "the scheduler is not answering")
    finally:
        slurm.signal("slurmctld", signal.SIGCONT)
