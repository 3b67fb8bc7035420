"""The token, in each of its forms and on each route."""
from base64 import b64encode
from contextlib import closing

import pytest

from harness.documents import job
from harness.soap import DRAFT, Reply, bearer, call, connect, create_activity, get, name_of

PROFILE = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-username-token-profile-1.0"
REFUSAL = "bes:NotAuthorizedFault"
CREATE = create_activity(job("/bin/true"))


def basic(token):
    return {"Authorization": "Basic " + b64encode(f"anyone:{token}".encode()).decode()}


def security(token, kind="PasswordText"):
    return (f'<wsse:Security soap:mustUnderstand="1"><wsse:UsernameToken><wsse:Username>anyone</wsse:Username>'
            f'<wsse:Password Type="{PROFILE}#{kind}">{token}</wsse:Password></wsse:UsernameToken></wsse:Security>')


@pytest.mark.parametrize("form", [bearer, basic])
def test_the_token_is_accepted_in_http(service, form):
    assert name_of(call(service, CREATE, credentials=form(service.token)).result) == "CreateActivityResponse"
    assert "JobInfo" in get(service, "/v1/jobs", credentials=form(service.token)).json


def test_the_token_is_accepted_in_a_username_token(service):
    assert name_of(call(service, CREATE, security(service.token), credentials={}).result) == "CreateActivityResponse"


@pytest.mark.parametrize("path", ["/", DRAFT, "/activities/any", DRAFT + "/activities/any"])
def test_soap_needs_the_right_token(service, nothing_is_made, path):
    reply = call(service, CREATE, path=path, credentials={})
    assert "no credentials" in reply.fault(REFUSAL, 401)
    assert reply.headers["WWW-Authenticate"].startswith("Basic ")
    for form in (bearer, basic):
        assert "wrong token" in call(service, CREATE, path=path, credentials=form("wrong")).fault(REFUSAL, 401)
    assert "wrong token" in call(service, CREATE, security("wrong"), path=path, credentials={}).fault(REFUSAL)


@pytest.mark.parametrize("route", ["hosts", "jobs", "queues", "reservations", "jobs/any/stdout", "jobs/any/stderr",
                                   "jobs/any/files/any"])
def test_v1_needs_the_right_token(service, route):
    for credentials, cause in [({}, "no credentials"), (bearer("no"), "wrong token"), (basic("no"), "wrong token")]:
        reply = get(service, f"/v1/{route}", credentials=credentials)
        assert reply.status == 401 and cause in reply.json["Error"]


def test_nearly_the_token_is_not_enough(service):
    for token in ("", service.token[:-1], service.token + "0", service.token[:-1] + "x"):
        assert get(service, "/v1/jobs", credentials=basic(token)).status == 401
        assert call(service, CREATE, security(token), credentials={}).fault(REFUSAL)


def test_a_password_digest_is_refused_by_name(service, nothing_is_made):
    reply = call(service, CREATE, security(service.token, "PasswordDigest"), credentials={})
    assert "PasswordDigest" in reply.fault(REFUSAL)


def test_credentials_do_not_outlive_their_request(service):
    with closing(connect(service)) as connection:
        for form in (bearer, basic):
            for credentials, status in [(form(service.token), 200), ({}, 401)]:
                connection.request("GET", "/v1/queues", headers=credentials)
                assert Reply(connection.getresponse()).status == status


def test_healthz_needs_no_credentials(service):
    reply = get(service, "/healthz", credentials={})
    assert (reply.status, reply.content) == (200, b"ok\n")
