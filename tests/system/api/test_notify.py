"""Messages, as a real mail server and a real webhook receiver get them."""
import socket
import ssl

import pytest
from aiosmtpd.smtp import AuthResult

from harness.documents import job, script, text
from harness.health import health, impatient
from harness.inboxes import MailServer
from harness.places import ACCOUNT
from harness.sweeps import numbered
from harness.waiting import eventually
from site_mode.pki import Pki

QUICK = 'notify.gather = "1s"\n'


def notify(*addresses):
    return "".join(f"<x:Notify>{text(each)}</x:Notify>" for each in addresses)


def test_a_job_tells_of_its_start_and_its_end_by_mail_and_by_signed_webhook(start_service, mail, hook, gate):
    service = start_service(QUICK + mail.settings + f'notify.allow = ["{hook.url}/jobs"]')
    name = "é\r\n.\r\nBcc: x@example.org"
    activity = gate.enter(service, then="exit 3", identification=f"<JobName>{text(name)}</JobName>",
                          extensions=notify("mailto:ann@example.org", f"{hook.url}/jobs/7?key=k"))
    gate.open()
    eventually(lambda: len(mail.mails) == 2 and len(hook.posts) == 2)

    assert [each["Subject"] for each in mail.mails] == [f"gridgate: activity {activity}: {state}"
                                                        for state in ("Running", "Failed")]
    assert mail.mails[1]["To"] == "ann@example.org" and "Bcc" not in mail.mails[1]
    assert '"é . Bcc: x@example.org"' in mail.mails[1].get_content()
    end = hook.posts[1]
    assert end.path == "/jobs/7?key=k" and end.is_signed_with((service.state / "webhook-secret").read_text().strip())
    assert end.json["Items"][0].items() >= {"ActivityID": activity, "Outcome": "Failed", "ExitCode": 3}.items()
    assert "key=k" not in service.log


@pytest.mark.parametrize("address, cause", [
    ("{url}/other", "notify.allow"), ("{url}/jobs/../other", "notify.allow"), ("{url}/jobsx", "notify.allow"),
    ("mailto:ann@example.org", "notify.smtp"), ("mailto:a@example.org,b@example.org", "one plain address"),
    ("ann@example.org", "must start with mailto:"), ("file:///tmp/x", "must start with mailto:")])
def test_an_address_that_cannot_be_served_is_refused(start_service, hook, address, cause):
    service = start_service(f'notify.allow = ["{hook.url}/jobs"]')
    assert cause in service.refusal("submit", "-", input=job("true", extensions=notify(address.format(url=hook.url))))
    assert service.list("jobs") == []


def test_a_message_is_kept_through_refusals_and_a_crash_and_arrives_once(start_service, mail, hook):
    service = start_service(QUICK + mail.settings + f'notify.allow = ["{hook.url}/jobs"]')
    mail.is_refusing, hook.refusal = True, (307, {"Location": f"{hook.url}/elsewhere"}, b"")
    service.finish(service.submit(job("/no/such/program", extensions=notify("mailto:a@example.org",
                                                                            f"{hook.url}/jobs"))))
    eventually(lambda: mail.refusals and hook.refused and "DeliveryFailure" in health(service))
    service.crash()
    mail.is_refusing, hook.refusal = False, None
    service.start()
    eventually(lambda: hook.with_cause("Failed") and health(service)["Undelivered"] == 0)
    assert len(hook.with_cause("Failed")) == len([each for each in mail.mails if "Failed" in each["Subject"]]) == 1
    assert hook.refused[0].headers["webhook-id"] in [post.headers["webhook-id"] for post in hook.posts]
    assert {post.path for post in hook.refused} == {"/jobs"}


def test_a_thousand_jobs_with_one_cause_make_one_message(start_service, mail, hook, gate):
    service = start_service(mail.settings + impatient("TooManyCpus") + 'notify.gather = "3s"\n'
                            + f'notify.owner_domain = "example.org"\nnotify.admins = ["{hook.url}"]\n'
                            + "limits.max_submitted = 1\n[local]\ncpus = 2")
    gate.enter(service)
    service.submit(numbered(job("true"), 1000), "--cpus", "2")
    service.stop()
    service.config = service.config.replace("cpus = 2", "cpus = 1")
    service.start()
    eventually(lambda: mail.mails and hook.posts)
    assert (mail.mails[0]["Subject"], mail.mails[0]["To"]) == ("gridgate: 1000 jobs stuck: TooManyCpus",
                                                               f"{ACCOUNT.pw_name}@example.org")
    assert "and 980 more" in mail.mails[0].get_content()
    assert hook.posts[0].json["Count"] == len(hook.posts[0].json["Items"]) == 1000
    eventually(lambda: health(service)["Undelivered"] == 0)
    assert len(mail.mails) == len(hook.posts) == 1


def test_templates_suit_chat_services_and_keep_a_name_from_mentioning_anyone(start_service, hook, folder):
    (folder / "secret").write_text("\ufeffa secret of the site's own\r\n")
    service = start_service(QUICK + f"""notify.allow = ["{hook.url}"]
        notify.secret_file = "{folder}/secret"
        [notify.templates]
        "{hook.url}" = '{{"title": "{{{{subject}}}}", "n": {{{{count}}}}}}'
        "{hook.url}/slack" = "slack"
        "{hook.url}/wechat" = "wechat"
        """)
    hook.refusal = (200, {}, b'{"errcode": 45009, "errmsg": "too fast"}')
    activity = service.submit(script("exit 1", identification='<JobName>&lt;!channel> "{{id}}"</JobName>',
                                     extensions=notify(*(f"{hook.url}/{each}" for each in ("slack", "wechat", "own")))))
    eventually(lambda: "errcode 45009" in health(service).get("DeliveryFailure", ""))
    hook.refusal = None
    eventually(lambda: sum(b"Failed" in post.body for post in hook.posts) == 3)
    last = {post.path: post.json for post in hook.posts if b"Failed" in post.body}
    assert '"‹!channel› "{{id}}""' in last["/slack"]["text"]
    assert last["/wechat"] == {"msgtype": "text", "text": {"content": last["/slack"]["text"]}}
    assert last["/own"] == {"title": f"gridgate: activity {activity}: Failed", "n": 1}
    assert hook.posts[0].is_signed_with("a secret of the site's own")


def test_a_password_goes_to_the_mail_server_only_under_tls(start_service, folder):
    pki = Pki(folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pki.host.path)
    (folder / "password").write_text("word\n")

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"gate", b"word"))

    login = f'notify.smtp_user = "gate"\nnotify.smtp_password_file = "{folder}/password"\n'
    document = job("true", extensions=notify("mailto:ann@example.org"))
    with MailServer(tls_context=tls, auth_required=True, authenticator=check) as secure:
        start_service(QUICK + secure.settings + login + f'notify.ca_dir = "{pki.ca_dir}"').submit(document)
        eventually(lambda: secure.mails)
    with MailServer(auth_require_tls=False, authenticator=check) as plain:
        service = start_service(QUICK + plain.settings + login)
        service.submit(document)
        assert "STARTTLS" in eventually(lambda: health(service).get("DeliveryFailure")) and plain.mails == []


def test_a_server_that_never_answers_delays_no_other(start_service, mail):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        service = start_service(QUICK + mail.settings + f'notify.allow = ["{url}"]')
        service.submit(job("true", extensions=notify(*(f"{url}/{number}" for number in range(8)))))
        with silent.accept()[0]:
            service.submit(job("true"), "--notify", "mailto:ann@example.org")
            eventually(lambda: mail.mails)
            assert "DeliveryFailure" not in health(service)
