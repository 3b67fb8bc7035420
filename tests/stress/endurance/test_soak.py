"""Minutes of mixed traffic leave the service the size that it was. SOAK_SECONDS sets the length after the warm-up."""
import collections
import os
import random
import re
import socket
import struct
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.documents import job, reservation
from harness.soap import (about, activities, call, create, create_activity, create_reservation, envelope, find, get,
                          id_of, one, open_socket, post)
from harness.waiting import eventually

CLIENTS = 4
ROUNDS = 6
WARM_UP_ROUNDS = 3  # at least
PAGE_CACHE_BYTES = 2000 * 1024  # SQLite's, which fills as removals and usage records lengthen the state file
MEMORY_SLACK_KIB = 2048  # the allocator's arenas follow the busiest moment so far
INVALID = "bes:InvalidRequestMessageFault"

Size = collections.namedtuple("Size", "descriptors threads resident_kib")


def size_of(service):
    process = Path(f"/proc/{service.process.pid}")
    status = dict(re.findall(r"(\w+):\s+(\d+)", (process / "status").read_text()))
    return Size(len(os.listdir(process / "fd")), int(status["Threads"]), int(status["VmRSS"]))


def await_outcome(service, address, outcome):
    result = call(service, about("ctl:WaitForActivities", address)).result
    expired = find(result, ".//bes:UnknownActivityIdentifierFault")  # this client was held up beyond the retention
    assert expired or one(result, ".//ctl:Outcome").text == outcome


def run_a_job(service, chance):
    code = chance.randrange(2)
    document, key = job("/bin/sh", "-c", f"echo {chance.random()}; exit {code}"), uuid.uuid4()
    create(service, document, key)
    address = create(service, document, key)
    await_outcome(service, address, "Failed" if code else "Succeeded")
    assert get(service, f"/v1/jobs/{id_of(address)}/stdout").status in (200, 404)


def cancel_a_job(service, chance):
    address = create(service, job("/bin/sleep", "600", posix="<p:WallTimeLimit>600</p:WallTimeLimit>"))
    abandon(service, chance, envelope(about("ctl:WaitForActivities", address)))
    assert call(service, about("bes:TerminateActivities", address)).status == 200
    await_outcome(service, address, "Cancelled")


def reserve(service, chance):
    made = call(service, create_reservation(reservation(1, duration=600), uuid.uuid4())).result
    name = f"<ardl:ReservationID>{one(made, '*/info:ReservationName').text}</ardl:ReservationID>"
    assert call(service, f"<ardl:CancelReservation>{name}</ardl:CancelReservation>").status == 200


def ask_for_info(service, chance):
    kind = chance.choice(["Host", "Job", "Queue", "Reservation"])
    assert call(service, f"<info:Get{kind}Info/>").status == 200
    assert get(service, f"/v1/{kind.lower()}s").status == 200


def send_bad_requests(service, chance):
    word = f"n{chance.getrandbits(64):x}"  # a new name each time, in case names are pooled
    post(service, envelope(f"<{word}>")).fault(INVALID)
    assert call(service, create_activity(job("true", extensions=f'<{word} xmlns="urn:{word}"/>'))).status == 500
    assert get(service, "/v1/jobs", credentials={}).status == 401
    assert get(service, f"/v1/jobs/{word}/stdout").status == 404


def drop_connections(service, chance):
    for share in (0, chance.random(), 1):
        abandon(service, chance, envelope("<info:GetJobInfo/>"), share)


def abandon(service, chance, body, share=1):
    """Sends that share of a request, and then closes the connection or resets it."""
    message = (f"POST / HTTP/1.1\r\nAuthorization: Bearer {service.token}\r\nContent-Type: text/xml\r\n"
               f"Content-Length: {len(body)}\r\n\r\n{body}").encode()
    with open_socket(service) as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", chance.randrange(2), 0))
        connection.sendall(message[:int(share * len(message))])


ERRANDS = [run_a_job, cancel_a_job, reserve, ask_for_info, send_bad_requests, drop_connections]


def traffic(service, seed, seconds):
    chance, end, done = random.Random(seed), time.monotonic() + seconds, collections.Counter()
    while time.monotonic() < end:
        errand = chance.choice(ERRANDS)
        errand(service, chance)
        done[errand.__name__] += 1
    return done


def size_at_rest(service):
    """Once all has expired. The least of several readings, since a poll opens files for a moment."""
    eventually(lambda: not activities(service) and not service.list("reservations"))
    readings = []
    for _ in range(10):
        time.sleep(0.1)
        readings.append(size_of(service))
    return Size(*map(min, zip(*readings)))


@pytest.mark.slow
def test_descriptors_threads_and_memory_stay_flat(start_service, capsys):
    service = start_service('retention = "2s"\npoll_interval = "1s"\nhealth.host_rest = "2s"\n[local]\ncpus = 32\n')
    seconds = float(os.environ.get("SOAK_SECONDS", 120)) / ROUNDS
    done, sizes = collections.Counter(), []

    def run_a_round():
        with ThreadPoolExecutor(CLIENTS) as clients:
            for counts in clients.map(lambda each: traffic(service, f"{len(sizes)}.{each}", seconds), range(CLIENTS)):
                done.update(counts)
        sizes.append(size_at_rest(service))
        with capsys.disabled():
            print(f"\nafter {done.total()} errands: {sizes[-1]}", end="")

    while len(sizes) < WARM_UP_ROUNDS or (service.state / "state.db").stat().st_size < PAGE_CACHE_BYTES:
        run_a_round()
    warm = Size(*map(max, zip(*sizes)))
    for _ in range(ROUNDS):
        run_a_round()
    with capsys.disabled():
        print(f"\n{dict(done)}")

    assert len(done) == len(ERRANDS)
    eventually(lambda: size_of(service).descriptors <= warm.descriptors and size_of(service).threads <= warm.threads)
    assert sizes[-1].resident_kib <= warm.resident_kib + MEMORY_SLACK_KIB, sizes
    assert [file.name for file in (service.state / "jobs").rglob("*") if not file.is_dir()] == [".gridgate"]
