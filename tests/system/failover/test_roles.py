"""What a standby and a leader without its database answer, and what the next leader knows."""
import http.client
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from failover.gateways import activities
from harness import soap
from harness.documents import script
from harness.rest import Stream, awaiting, ok, send, shell, submit
from harness.waiting import PATIENCE, eventually
from staging.jobs import MIB, download, noise, stage, staged
from staging.servers import Web


def is_told_to_retry(reply, role):
    return (reply.status, reply.headers["Gridgate-Role"]) == (503, role) and "Retry-After" in reply.headers


def test_a_standby_answers_503_and_takes_over_all_that_the_leader_knew(new_pair, hook, gate):
    pair = new_pair(f'notify.gather = "1s"\nnotify.allow = ["{hook.url}"]')
    first, second = pair.both
    assert second.token == first.token and (second.state / "url").read_text() == second.url + "\n"
    fault = soap.call(second, soap.create_activity(script("true")))
    assert is_told_to_retry(fault, "standby") and b"ServiceUnavailableFault" in fault.content
    for reply in (soap.get(second, "/healthz"), soap.get(second, "/"), send(second, "POST", "jobs", shell("true"))):
        assert is_told_to_retry(reply, "standby") and b"another gateway leads" in reply.content

    hook.refusal = 500, {}, b"not now"
    told, key = shell("true", Notify=[hook.url], NotifyOn=["End"]), {"Idempotency-Key": "k"}
    ended, running = submit(first, told, headers=key), gate.enter(first)
    eventually(lambda: hook.refused)
    with Stream(first) as stream:
        cursor = stream.cursor
    first.crash()
    hook.refusal = None
    gate.open()

    assert pair.run("wait", running).returncode == 0 and gate.arrivals == 1
    assert ok(second, "POST", "jobs", told, 201, headers=key)["ActivityID"] == ended
    with Stream(second, last=cursor) as stream:
        assert stream.until(lambda event: "Outcome" in event.job and event.job.get("ActivityID") == running)
    post = eventually(lambda: hook.posts)[0]
    assert post.headers["webhook-id"] == hook.refused[0].headers["webhook-id"]
    assert post.is_signed_with((first.state / "webhook-secret").read_text().strip())
    first.start().becomes("standby")


def test_a_frozen_leader_is_replaced_and_its_clients_and_transfers_go_on(pair, gate, folder):
    first, second = pair.both
    content = noise(4 * MIB)
    (folder / "served").mkdir()
    server = Web(folder / "served")
    brake = server.brake(2 * MIB)
    fetching = first.submit(staged("true", stage("in", server.put("in", content))))
    brake.wait()
    running = gate.enter(first, before="echo before", then="echo after; exit 3")
    client = subprocess.Popen([pair.programs / "gridgate", "output", "--follow", running], env=pair.environment,
                              text=True, stdout=subprocess.PIPE)
    with client, ThreadPoolExecutor() as pool:
        try:
            waiting = pool.submit(pair.run, "submit", "--wait", "-", input=gate.job(then="echo waited"))
            eventually(lambda: gate.arrivals == 2)
            assert client.stdout.readline() == "before\n"
            first.freeze()
            late = pool.submit(send, first, "POST", "jobs", shell(f"touch {folder}/late"))
            second.becomes("leader")
            brake.release()
            gate.open()
            assert client.wait(PATIENCE) == 0 and client.stdout.read() == "after\n"
            assert waiting.result().stdout == "waited\n"
            assert "drain" in pair.run("admin", "drain").stdout.lower()
        finally:
            brake.release()
            client.kill()
            first.wake()
        assert late.result().status == 503
    assert second.finish(fetching)["Outcome"] == "Succeeded" and download(second, fetching, "in") == content
    server.close()
    first.becomes("standby")
    assert len(activities(second)) == 3 and not (folder / "late").exists()


def test_a_leader_without_its_database_serves_stale_reads_and_leads_again(new_gateway, postgres, gate):
    gateway = new_gateway().start()
    running, waiting = gate.enter(gateway), submit(gateway, awaiting())
    postgres.halt()
    gateway.becomes("cut-off")
    for reply in (soap.get(gateway, "/healthz"), send(gateway, "POST", "jobs", shell("true")),
                  soap.call(gateway, soap.create_activity(script("true"))), send(gateway, "GET", "events"),
                  send(gateway, "POST", f"jobs/{running}/cancel"), send(gateway, "GET", "jobs/0123456789abcdef")):
        assert is_told_to_retry(reply, "cut-off")
    assert all(ok(gateway, "GET", route)["Stale"] for route in ("jobs", "hosts", "queues", "reservations", "health"))
    assert activities(gateway) == [running, waiting]
    assert ok(gateway, "GET", f"jobs/{running}")["SubState"] == "Running"
    assert "lost its database" in gateway.run("status", running).stderr

    gate.open()
    eventually(lambda: gate.departures)
    postgres.restart()
    assert gateway.run("wait", running).returncode == 0 and activities(gateway) == [running, waiting]


def test_a_leader_without_its_database_does_not_call_a_sweep_unknown(new_gateway, postgres):
    gateway = new_gateway().start()
    sweep = submit(gateway, shell("true", Array="1-2"))
    gateway.finish(sweep)
    postgres.halt()
    gateway.becomes("cut-off")
    assert is_told_to_retry(send(gateway, "GET", f"jobs/{sweep}/why"), "cut-off")
    postgres.restart()


def test_a_gateway_that_starts_before_its_database_waits_for_it(new_gateway, postgres):
    gateway = new_gateway()
    gateway.start().stop()
    postgres.halt()
    assert is_told_to_retry(soap.get(gateway.start(), "/healthz"), "standby")
    postgres.restart()
    gateway.becomes("leader")


@pytest.mark.parametrize("is_stored", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_commit_of_unknown_outcome_gets_no_answer(pair, is_stored):
    first, second = pair.both
    submit(first, awaiting())  # so that its statements have been prepared
    job, key = awaiting(Name="in-doubt"), {"Idempotency-Key": "k"}
    first.link.cut_at(b"in-doubt", delivers=is_stored)
    with pytest.raises(http.client.RemoteDisconnected):
        send(first, "POST", "jobs", job, key)
    second.becomes("leader")
    assert len(activities(second, "name=in-doubt")) == is_stored
    assert [ok(second, "POST", "jobs", job, 201, headers=key)["ActivityID"]] == activities(second, "name=in-doubt")
    assert "in-doubt" in pair.run("jobs").stdout  # from the leader, though the first address answers too
    first.link.mend()
    first.becomes("standby")


@pytest.mark.slow
def test_the_client_says_when_an_outcome_is_unknown_and_a_wait_outlasts_the_outage(new_gateway, gate):
    gateway = new_gateway().start()
    running = gate.enter(gateway)
    command = ("submit", "--name", "in-doubt", "--", "true")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(gateway.run, "wait", running)
        gateway.link.cut_at(b"in-doubt", delivers=True)
        said = gateway.refusal(*command)
        time.sleep(35)
        gateway.link.mend()
        gate.open()
        waiting.result()
    assert "it is not known whether" in said
    assert [gateway.run("submit", "--key", said.split()[-1], *command[1:]).stdout.strip()] == activities(
        gateway, "name=in-doubt")


def test_a_handover_fails_no_request(pair):
    done = []

    def keep_submitting():
        ids = []
        while not done:
            ids.append(pair.run("submit", "--hold", "--input", "password", "--", "true").stdout.strip())
            pair.run("status", ids[-1])
        return ids

    with ThreadPoolExecutor() as pool:
        clients = [pool.submit(keep_submitting) for _ in range(3)]
        try:
            for leaving, taking in (pair.both, pair.both[::-1]):
                count = len(activities(leaving))
                eventually(lambda: len(activities(leaving)) > count + 3)
                leaving.stop()
                taking.becomes("leader")
                leaving.start()
        finally:
            done.append(True)
    assert sorted(activities(pair.first)) == sorted(each for client in clients for each in client.result())
