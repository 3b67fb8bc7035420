"""Who gets the dashboard and the feeds, and what a browser's credentials cannot be made to do."""
from urllib.parse import urlsplit

import pytest

from harness.documents import job
from harness.soap import call, create_activity, get, request


def cookie_of(service):
    reply = get(service, "/?" + urlsplit(service.run("dashboard").stdout.strip()).query, credentials={})
    assert reply.status == 200 and "HttpOnly" in reply.headers["Set-Cookie"]
    return {"Cookie": "other=1; " + reply.headers["Set-Cookie"].partition(";")[0]}


@pytest.mark.parametrize("path", ["/", "/dashboard/main.js", "/metrics", "/glue2", "/v1/usage", "/v1/dashboard"])
def test_each_needs_the_token(service, path):
    assert [get(service, path, credentials=each).status for each in ({}, None)] == [401, 200]


def test_a_pass_only_reads_and_ends_with_the_token(start_service):
    service = start_service()
    assert service.token not in service.run("dashboard").stdout
    cookie = cookie_of(service)
    activity = service.submit(job("true"))
    service.stop()
    assert get(service.start(), "/v1/jobs", credentials=cookie).status == 200
    assert call(service, create_activity(job("true")), credentials=cookie).status == 401
    assert request(service, "PUT", f"/v1/jobs/{activity}/files/a", b"", credentials=cookie).status == 401
    for route in ("dashboard", f"jobs/{activity}/stdout", f"jobs/{activity}/files/"):
        assert get(service, f"/v1/{route}", credentials=cookie).status == 403

    later = {"Cookie": cookie["Cookie"].replace("=1", "=2")}
    assert "gridgate dashboard" in get(service, "/", credentials=later).json["Error"]
    service.stop()
    (service.state / "token").unlink()
    assert get(service.start(), "/v1/jobs", credentials=cookie).status == 403


def test_another_sites_page_cannot_submit_with_the_browsers_credentials(service, nothing_is_made):
    for origin in ("https://elsewhere.invalid", "null"):
        assert request(service, "POST", "/", b"", {"Origin": origin, "Content-Type": "text/plain"}).status == 403
