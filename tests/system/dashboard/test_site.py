"""The dashboard of a site on Slurm, with two users."""
from harness.rest import ok, send, shell, submit
from harness.waiting import eventually


def test_each_user_sees_and_acts_on_only_their_own(slurm_site, browser, gate):
    site = slurm_site()
    one = site.bearer("one")
    mine, theirs = gate.enter(one, before="echo hello"), submit(site.one, shell("true", Hold=True, Name="theirs"))
    booked = ok(site.one, "POST", "reservations", {"Duration": "30m", "CandidateHosts": ["n1", "n2"], "Slots": 1}, 201)

    browser.driver.get(f"{site.url}#job={mine}")
    browser.shows("#signin", "Sign in")
    browser.find("[name=token]").send_keys("mistyped\n")
    eventually(lambda: browser.text("#signin-problem"))
    browser.fill("[name=token]", site.issuer.token("one"))
    browser.press("#by-token", "Sign in")
    browser.shows("#output", "hello")
    assert browser.driver.get_cookies() == []
    browser.press("#job-actions", "Cancel", confirms=True)
    browser.shows("#job-title", "Cancelled")
    browser.evaluate(f"location.hash = 'job={theirs}'")
    browser.shows("#why", "there is no activity")
    browser.press("#views", "Overview")
    browser.shows("#jobs", mine)
    assert "theirs" not in browser.text("#jobs") and browser.count("#reservations button") == 0

    browser.driver.get(site.client(site.pki.user("User One"), "dashboard").strip())
    browser.shows("#caller", "User One")
    browser.shows("#jobs", "theirs")
    browser.shows("#reservations", f"{booked['ReservationName']} active 1 slot on n")
    browser.shows("#totals", "1 of yours held")
    assert mine not in browser.text("#jobs") and browser.count("#map .reserved") == 1
    browser.check_accessibility()
    browser.press("#reservations", "Cancel", confirms=True)
    browser.shows("#reservations", "There are none")
    line, = eventually(lambda: [each for each in site.audit if each["Action"].startswith("DELETE /v1/reservations")])
    assert line["Identity"] == "/O=Grid/CN=User One"

    site.administer("ban", "/O=Grid/CN=User One")
    browser.shows("#signin-problem", "is banned")
    assert send(site.caller(headers={"Gridgate-Session": "made-up"}), "GET", "me").status == 401
