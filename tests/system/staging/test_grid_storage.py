"""What grid storage needs of a transfer: checksums, folders, patience, data servers and presigned URLs."""
import time

import pytest

from harness.waiting import eventually
from staging.jobs import bearer_token, download, ends, failure, stage, staged
from staging.servers import TOKEN, Busy

SIGNATURE = "?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=key%2F20310304&X-Amz-Signature=5ec2e7"


def as_dav(url):
    return url.replace("http", "dav", 1)


@pytest.mark.parametrize("digest", ["adler32=620062", "ADLER32=00620062", "md5=DMF1ucDxtqgxw5niaXcmYQ==", "crc32c=1",
                                    "sha-256=ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs=", "md5=AGIAYg=="])
def test_a_checksum_is_asked_for_and_a_right_or_unknown_one_passes(service, web, digest):
    web.digests.update(a=[digest], b=[digest])
    ends(service, staged("true", stage("a", as_dav(web.put("a", b"a")), web.url("b"))))
    assert "adler32" in web.requests[0].headers["Want-Digest"] and web.asked() == ["a"] and web.asked("PUT") == ["b"]


@pytest.mark.parametrize("digest", ["adler32=deadbeef", "unknown=1, md5=AAF1ucDxtqgxw5niaXcmYQ=="])
@pytest.mark.parametrize("name", ["in", "out"])
def test_a_wrong_one_is_tried_again_and_then_fails(service, web, digest, name):
    document = staged("true", stage("a", web.put("in", b"a"), web.url("out")))
    web.digests[name] = [digest]
    ends(service, document)
    web.digests[name] = [digest] * 3
    assert "checksum is" in failure(service, document)


def test_missing_folders_are_made(service, web):
    web.needs_folders = True
    ends(service, staged("echo 1 >a", stage("a", target=as_dav(web.url("x/y z/a")))))
    assert web.read("x/y z/a") == b"1\n" and web.asked("MKCOL") == ["x/y z/", "x/", "x/y z/"]


def test_a_file_that_is_not_ready_is_waited_for_as_the_server_says(service, web):
    web.faults["a"] = [Busy(3, 202)]
    began = time.monotonic()
    activity = ends(service, staged("true", stage("a", web.put("a", b"from tape"))))
    assert download(service, activity, "a") == b"from tape" and time.monotonic() - began >= 3


def test_patience_is_a_time(service, new_service, web):
    web.faults["a"] = [503] * 20
    activity = service.submit(staged("true", stage("a", web.put("a", b"a"))))
    eventually(lambda: "for up to 12h in all" in service.status(activity).get("Reason", ""))
    service.run("cancel", activity)
    assert "(tried " in failure(new_service('patience = "1s"'), staged("true", stage("a", web.url("a"))))


def test_a_data_server_of_the_sites_gets_the_token(new_service, serve):
    door, pool = serve("https"), serve("https")
    door.authorization = pool.authorization = f"Bearer {TOKEN}"
    door.redirects["a"] = pool.put("a", b"a")
    service = new_service(f'allow = ["{as_dav(door.url())}"]\nredirects = ["https://127.0.0.1:1024-65535"]')
    ends(service, staged("true", stage("a", as_dav(door.url("a")), credential=bearer_token())))
    assert "staging.allow" in service.refusal("submit", "-", input=staged("true", stage("a", pool.url("a"))))


def test_a_presigned_url_gets_only_the_request_that_it_is_signed_for_and_stays_secret(service, web):
    activity = ends(service, staged("echo 1 >a", stage("a", target=web.url("a") + SIGNATURE, flag="dontOverwrite")))
    assert [(each.method, each.path) for each in web.requests] == [("PUT", "/a" + SIGNATURE)]
    assert b"5ec2e7" not in service.get(f"/v1/jobs/{activity}/jsdl").content
