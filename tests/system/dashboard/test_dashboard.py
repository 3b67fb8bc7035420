"""Each test is long, since a browser is slow to start."""
import signal

import pytest

from clusters.lifetimes import own_cluster
from dashboard.browser import Browser
from harness.documents import job, reservation, script, text
from harness.health import impatient
from harness.sweeps import numbered
from harness.waiting import eventually
from slurm.probe import Slurm

MARKUP = "<img src=x onerror=document.title=1></td></pre><script>document.title=1</script>"


@pytest.fixture
def browser():
    started = Browser()
    yield started
    started.driver.quit()


@pytest.fixture
def slurm(request):
    large = Slurm()
    large.script_arguments = ["2000"]
    return own_cluster(request, large)


def test_the_pages_show_users_text_as_text_keep_up_to_date_and_say_when_they_cannot(browser, start_service, gate):
    service = start_service("[local]\ncpus = 4")
    service.reserve(reservation(1, duration=600, name="<b>mine</b>"))
    named = service.submit(script(f"echo '{MARKUP}' >&2; exit 1", identification=f"<JobName>{text(MARKUP)}</JobName>"),
                           "--time", "1m")
    service.finish(named)
    browser.open(service)
    browser.shows("#jobs", "<img src=x")
    browser.shows("#reservations", "<b>mine</b> 1 slot,")
    assert browser.driver.current_url == service.url and browser.count("#map .host.idle") == 1

    sweep = service.submit(numbered(gate.job(), 30), "--time", "1m")
    browser.shows("#job-range", "1 to 25 of 32")
    browser.shows("#queues", "3 27")
    browser.find("#older").click()
    browser.shows("#job-range", "26 to 32")
    browser.find("#job-search").send_keys("FAILED onerror")
    browser.shows("#job-range", "1 to 1 of 1")

    browser.find("#jobs a").click()
    for part, expected in [("job-title", MARKUP), ("why", f"it printed: {MARKUP}"), ("events", "exit code 1"),
                           ("script", f"# gridgate activity {named}"), ("script", MARKUP)]:
        browser.shows(f"#{part}", expected)
    assert browser.count("main img, main script, main b") == 0 and browser.driver.title != "1"
    browser.driver.get(f"{service.url}#job={sweep}")
    browser.shows("#why", f"member {sweep}_4 has waited")

    backgrounds = set()
    for scheme in ("light", "dark"):
        browser.prefer(scheme)
        backgrounds.add(browser.find("body").value_of_css_property("background-color"))
    loaded = browser.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert len(backgrounds) == 2 and all(url.startswith(service.url) for url in loaded)
    assert browser.complaints() == [] and not browser.find("#warning").is_displayed()

    service.crash()
    browser.shows("#warning", "Stale: gridgate is not answering")


def test_two_thousand_hosts_fit_one_screen_and_a_silent_scheduler_shows(slurm, browser, start_service):
    service = start_service(f'poll_interval = "1s"\ncommand_timeout = "2s"\n{impatient("TooMuchTime")}{slurm.config}',
                            slurm.environment)
    slurm.set_node("n2", "DRAIN", "<i>dimm</i>")
    service.submit(job("true"), "--queue", "short", "--time", "1h")
    browser.open(service)
    browser.shows("#troubles", "asks for 60 minutes")
    eventually(lambda: browser.count("#map .host") == 2000 and browser.count("#map .offline") == 1)
    assert browser.find("#map").size["height"] < 400 and browser.find("#map .host").size["width"] >= 10

    browser.find("#host-search").send_keys("offline")
    browser.find("#map .host").click()
    browser.shows("#host-detail", "<i>dimm</i>")
    slurm.signal("slurmctld", signal.SIGSTOP)
    try:
        browser.shows("#warning", "the scheduler is not answering")
    finally:
        slurm.signal("slurmctld", signal.SIGCONT)
