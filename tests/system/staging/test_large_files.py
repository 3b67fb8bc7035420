"""Files pass in constant memory."""
import filecmp
import re
from pathlib import Path

import pytest

from harness.soap import get
from staging.jobs import MIB, noise, route, stage, staged, upload

SIZE = 2**31 + MIB  # past what 31 bits can count
LONG = 900


def peak_memory(service):
    return int(re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{service.process.pid}/status").read_text())[1]) * 1024


@pytest.mark.slow
def test_2_gb_go_up_are_staged_and_come_down_without_the_service_growing(new_service, web, serve, folder):
    def round_trip(size):
        source, block = web.root / "large", noise(MIB - 8)
        with open(source, "wb") as file:
            for number in range(size // MIB):
                file.write(number.to_bytes(8, "big") + block)
        document = staged("cmp large fetched", stage("fetched", web.url("large"), disk.url("sent"), delete=True))
        activity = service.run("submit", "--input", source, "-", input=document, patience=LONG).stdout.strip()
        assert service.finish(activity, LONG)["Outcome"] == "Succeeded"
        service.run("fetch", activity, folder, patience=LONG)
        assert filecmp.cmp(source, disk.root / "sent", False) and filecmp.cmp(source, folder / "large", False)

        with open(source, "rb") as file:
            assert upload(service, activity, "large", file, {"Content-Length": size}).status == 201
        assert get(service, route(activity, "large"), headers={"Range": f"bytes={size - 8}-"}).content == block[-8:]
        return peak_memory(service)

    service, disk = new_service(), serve("file")
    small = round_trip(MIB)
    assert round_trip(SIZE) - small < 32 * MIB
