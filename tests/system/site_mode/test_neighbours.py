"""What one user could do to hold up the others."""
import os
import signal
import subprocess

from harness.documents import reservation, script
from harness.soap import create_reservation
from site_mode.deployment import ONE, POOL, TWO


def test_a_job_that_spoils_its_folder_gives_up_its_place(start_site):
    site = start_site({"limits.max_submitted": 1})
    spoilt = site.two.submit(script("chmod 000 ../control"))
    assert site.one.account() == ONE
    assert site.two.finish(spoilt)["Outcome"] == "Succeeded"  # by the scheduler's own record


def test_a_reservation_counts_as_the_slots_that_it_shuts_others_out_of(new_site):
    site = new_site({"limits.reservation_slots": 4, "local.memory": "16GiB"}).start()
    for more in ("<ExclusiveExecution>true</ExclusiveExecution>",
                 f"<IndividualPhysicalMemory>{8 * 2**30}</IndividualPhysicalMemory>"):
        document = reservation(1, duration=60).replace("</Resources>", more + "</Resources>")
        assert "reservation_slots" in site.one.call(create_reservation(document)).fault("ardl:ReservationRefusedFault")


def test_a_token_that_cannot_submit_takes_no_pool_account(new_site):
    site = new_site(gridmap='"token:ISSUER,*" .gridgate-pool').start()
    for subject in "abc":
        assert site.bearer(subject, scope="compute.read").knock() == 200
    assert site.bearer("d").account() == POOL[0]


def test_the_runner_outlasts_a_reload_that_is_sent_to_it_too(new_site):
    site = new_site().start()
    os.kill(int(subprocess.check_output(["pgrep", "-P", str(site.process.pid)])), signal.SIGHUP)
    assert "reloaded" in site.reload() and site.two.account() == TWO
