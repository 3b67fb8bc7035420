"""A repeat with the same key gets the first result."""
import http.client
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.documents import job, reservation, script
from harness.proxy import lossy_proxy
from harness.soap import activities, call, create, create_activity, create_reservation, id_of, one
from harness.waiting import eventually

INVALID = "bes:InvalidRequestMessageFault"
TRUE = job("/bin/true")


@pytest.fixture
def key(request):
    return request.node.name


def header(key):
    return {"Idempotency-Key": key}


def reserve(service, document, key=None, **options):
    return one(call(service, create_reservation(document, key), **options).result, "*/info:ReservationName").text


def test_the_header_and_the_element_are_the_same_key(service, key):
    first = create(service, TRUE, key)
    assert create(service, TRUE, key) == first
    assert create(service, TRUE, headers=header(key)) == first
    assert create(service, TRUE, key, headers=header(key)) == first


def test_another_key_or_none_makes_another_job(service, key):
    assert len({create(service, TRUE, each) for each in (key, key + "2", None, None)}) == 4


def test_the_same_meaning_in_other_bytes_is_a_repeat(service, key):
    first = job("/bin/echo", "a", resources="<TotalCPUCount><Exact>1</Exact></TotalCPUCount>")
    second = first.replace("p:", "q:").replace("xmlns:p=", "xmlns:q=").replace("httq:", "http:")
    second = second.replace("\n", "<!-- again -->").replace(">1<", ">1.0<").replace(">a<", ">&#97;<")
    assert create(service, second, key) == create(service, first, key)


def test_the_key_with_another_document_is_a_fault(service, key):
    first = id_of(create(service, job("/bin/echo", "a"), key))
    before = activities(service)
    cause = call(service, create_activity(job("/bin/echo", "a "), key)).fault(INVALID)
    assert "idempotency key" in cause and first in cause
    assert activities(service) == before


def test_two_different_keys_in_one_request_are_a_fault(service, nothing_is_made, key):
    assert "differ" in call(service, create_activity(TRUE, key), headers=header("other")).fault(INVALID)


def test_a_refused_request_does_not_use_up_its_key(service, key):
    assert call(service, create_activity(job("/bin/true", extensions="<x:Queue>absent</x:Queue>"), key)).status == 500
    assert id_of(create(service, TRUE, key)) in activities(service)


def test_concurrent_repeats_run_once(service, folder, key):
    before = activities(service)
    with ThreadPoolExecutor(8) as pool:
        [address] = set(pool.map(lambda _: create(service, script(f"echo ran >>{folder}/runs"), key), range(8)))
    service.finish(id_of(address))
    assert activities(service) == before | {id_of(address)}
    assert (folder / "runs").read_text() == "ran\n"


def test_a_repeated_reservation_gets_the_first(service, key):
    first = reserve(service, reservation(1, duration=600), key)
    assert reserve(service, reservation(1, duration=600).replace("PT600S", "PT10M"), headers=header(key)) == first
    assert "idempotency key" in call(service, create_reservation(reservation(2, duration=600), key)).fault(INVALID)


def test_concurrent_repeats_reserve_once(service, key):
    with ThreadPoolExecutor(8) as pool:
        [name] = set(pool.map(lambda _: reserve(service, reservation(1, duration=600, name="once"), key), range(8)))
    assert [each["ReservationName"] for each in service.list("reservations", "--name", "once")] == [name]


def test_keys_survive_a_crash(start_service):
    service = start_service()

    def ask():
        return (id_of(create(service, TRUE, "job")),
                reserve(service, reservation(1, "2131-03-04T10:00:00Z", duration=60), "window"))

    first = ask()
    service.crash()
    service.start()
    assert ask() == first
    assert "idempotency key" in call(service, create_activity(job("/bin/false"), "job")).fault(INVALID)


def test_concurrent_repeats_run_once_through_crashes(start_service, folder):
    service, keys, answers = start_service(), 30, []

    def attempt(number):
        try:
            return id_of(create(service, script(f"echo {number} >>{folder}/runs"), number))
        except (OSError, http.client.HTTPException):
            return None

    def ask_for_all():
        for number in range(keys):
            answers.append((number, eventually(lambda: attempt(number))))

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(ask_for_all) for _ in range(4)]
        for mark in (1, keys, 2 * keys):
            eventually(lambda: len(answers) >= mark)
            service.crash()
            service.start()
        for client in clients:
            client.result()
    assert len(set(answers)) == keys and activities(service) == {activity for _, activity in answers}
    service.run("wait", *activities(service))
    assert sorted(map(int, (folder / "runs").read_text().split())) == list(range(keys))


@pytest.mark.parametrize("crash", [False, True], ids=["dropped", "crashed"])
def test_the_client_asks_again_for_a_lost_answer_and_makes_nothing_twice(start_service, folder, crash):
    service, delivered = start_service("[local]\ncpus = 8\n"), []

    def loses_two_of_three(body):
        delivered.append(body)
        lost = len(delivered) % 3 != 0
        if lost and crash:
            service.crash()
            service.start()
        return lost

    with lossy_proxy(service, loses_two_of_three) as url:
        flags = ("--url", url, "--token-file", service.state / "token")
        activity = service.submit(script(f"echo ran >>{folder}/runs"), *flags)
        name = service.reserve(reservation(1, duration=600), *flags)
    assert [sum(word in body for body in delivered) for word in (b"CreateActivity", b"CreateReservation")] == [3, 3]
    assert activities(service) == {activity}
    assert [each["ReservationName"] for each in service.list("reservations")] == [name]
    assert service.finish(activity)["Outcome"] == "Succeeded" and (folder / "runs").read_text() == "ran\n"
