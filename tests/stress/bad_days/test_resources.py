"""The service's own store, memory and connections."""
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from bad_days.asking import healthz, outcomes
from harness import soap
from harness.documents import job
from harness.places import AS_ACCOUNT
from harness.waiting import eventually


def begin_post(service, body, declared=None):
    sock = soap.open_socket(service)
    message = soap.envelope(body).encode()
    sock.sendall(f"POST / HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {service.token}\r\n"
                 f"Content-Type: text/xml\r\nContent-Length: {declared or len(message)}\r\n\r\n".encode() + message)
    return sock


@pytest.mark.parametrize("damage, words", [(lambda content: b"", "empty"), (lambda content: b"S", "cut short"),
                                           (lambda content: content[:8192] + bytes(len(content) - 8192), "damaged")],
                         ids=["emptied", "cut", "zeroed"])
def test_a_spoilt_store_is_refused_by_name_and_left_as_it_is(start_service, damage, words):
    service = start_service()
    activity = service.finish(service.submit(job("true")))["ActivityID"]
    service.stop()
    store = service.state / "state.db"
    whole = store.read_bytes()
    store.write_bytes(damage(whole))
    for flags in (["--check"], ["--listen", "127.0.0.1:0"]):
        result = subprocess.run([service.programs / "gridgated", *flags], env=service.environment, cwd="/", text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=60, **AS_ACCOUNT)
        assert result.returncode == 1 and str(store) in result.stdout and words in result.stdout, result.stdout
    assert store.read_bytes() == damage(whole)
    store.write_bytes(whole)
    assert outcomes(service.start(), activity) == ["Succeeded"]


def test_check_finds_a_store_that_is_on_a_network_file_system(programs, mounted):
    result = subprocess.run([programs / "gridgated", "--check", "--state-dir", mounted.path / "state"], cwd="/",
                            text=True, capture_output=True, timeout=60, **AS_ACCOUNT)
    assert result.returncode == 1 and "is on FUSE, where SQLite is not safe" in result.stdout, result


def test_waiting_requests_leave_connections_for_a_cancel(start_service, gate):
    service = start_service("limits.connections = 20")
    activity = gate.enter(service)
    wait = soap.about("ctl:WaitForActivities", f"{service.url}activities/{activity}",
                      more="<ctl:Timeout>600</ctl:Timeout>")

    def attempt():
        with begin_post(service, wait) as sock:
            return soap.read_reply(sock)

    with ThreadPoolExecutor(19) as pool:
        waits = [pool.submit(attempt) for _ in range(19)]
        turned_away, = eventually(lambda: [each.result() for each in waits if each.done()])
        assert turned_away.status == 503 and turned_away.headers["Retry-After"]
        assert b"limits.connections" in turned_away.content
        assert "limits" not in service.refusal("wait", "--timeout", "1", activity)
        service.run("cancel", activity)
    assert sorted(each.result().status for each in waits) == [200] * 18 + [503]


def test_large_requests_wait_for_memory(start_service):
    service = start_service('limits.request_memory = "4MiB"')
    large = soap.about("bes:GetActivityStatuses", *[f"{service.url}activities/{number}" for number in range(1000)])
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: soap.read_reply(begin_post(service, large)).status, range(4))) == {200}


def test_small_requests_pass_large_ones_that_wait_for_memory_in_vain(start_service):
    service = start_service('limits.request_memory = "4MiB"\nlimits.request_time = "2s"')
    slow = [begin_post(service, "", declared=2**20) for _ in range(3)]
    assert healthz(service).status == 200
    with soap.open_socket(service) as small:
        small.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n<a/>\r\n0\r\n\r\n")
        assert b"InvalidRequestMessageFault" in soap.read_reply(small).content
    replies = [soap.read_reply(each) for each in slow]
    assert any(each.status == 503 and b"limits.request_memory" in each.content for each in replies), replies
