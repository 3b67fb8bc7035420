"""Who gets the dashboard and the feeds, and what a browser's credentials cannot be made to do."""
from urllib.parse import urlsplit

import pytest

from harness.documents import job
from harness.rest import Stream, awaiting, ok, submit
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


def test_a_link_gives_one_session_which_acts_by_its_header_and_ends_with_the_token(start_service):
    service = start_service()

    def ask(method, route, **headers):
        return request(service, method, f"/v1/{route}", credentials=headers)

    link = {"Gridgate-Link": urlsplit(service.run("dashboard").stdout.strip()).fragment.removeprefix("link=")}
    assert ask("GET", "me", **link).status == 401 == ask("POST", "session", **cookie_of(service)).status
    signed_in = ask("POST", "session", **link)
    assert "Set-Cookie" not in signed_in.headers and ask("POST", "session", **link).status == 401
    session, other = ({"Gridgate-Session": each["Ticket"]}
                      for each in (signed_in.json, ok(service, "POST", "session", status=201)))
    cancel = f"jobs/{submit(service, awaiting())}/cancel"
    service.stop()
    service.start()
    assert ask("POST", cancel, **session, Origin="http://127.0.0.1:1").status == 403
    assert ask("POST", cancel, **session).status == 200
    assert [ask("POST", each, **session).status for each in ("session", "session/link")] == [403, 403]
    with Stream(service, credentials=session) as stream:
        assert ask("DELETE", "session", **session).status == 204 and ask("GET", "me", **session).status == 401
        assert list(stream) == []

    assert ask("GET", "me", **other).status == 200
    service.stop()
    (service.state / "token").unlink()
    service.start()
    refusal = ask("GET", "me", **other)
    assert refusal.status == 401 and "that you signed in with are no longer accepted" in refusal.json["Error"]


def test_a_browser_without_credentials_is_told_how_to_sign_in(service):
    page = get(service, "/?pass=1.stale", headers={"Accept": "text/html"}, credentials={})
    assert page.status == 200 and b"gridgate dashboard" in page.content and "Set-Cookie" not in page.headers
    refusal = get(service, "/v1/me", headers={"X-Requested-With": "gridgate"}, credentials={})
    assert refusal.headers.get_all("WWW-Authenticate") == ['Bearer realm="gridgate"']


def test_another_sites_page_cannot_submit_with_the_browsers_credentials(service, nothing_is_made):
    for origin in ("https://elsewhere.invalid", "null"):
        assert request(service, "POST", "/", b"", {"Origin": origin, "Content-Type": "text/plain"}).status == 403
