"""log.commands, which every scheduler with commands shares."""
import json

from harness.documents import job


def test_each_command_is_logged_with_its_input_and_output(ll, service_with, folder):
    service = service_with(f'log.commands = "{folder}/commands"')
    ll.fault("llsubmit", "filter_rejects")
    service.finish(service.submit(job("echo", "two\nlines")))
    entries = [json.loads(line) for line in (folder / "commands").read_text().splitlines()]
    submitted, = (each for each in entries if each["Arguments"][0] == "llsubmit")
    assert submitted["Exit"] != 0 and "budget" in submitted["Error"] and "# @ queue" in submitted["Input"]
    assert any(each["Arguments"][0] == "llstatus" and each["Exit"] == 0 and each["Output"] for each in entries)
    assert (folder / "commands").stat().st_mode & 0o777 == 0o600
