"""A repeat with the same key gets the first result."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.documents import job, reservation, script
from harness.soap import activities, call, create, create_activity, create_reservation, id_of, one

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
