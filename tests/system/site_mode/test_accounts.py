"""The gridmap and its pools."""
import pytest

from harness.documents import job
from harness.places import ACCOUNT
from harness.soap import create_activity
from site_mode.caller import REFUSAL
from site_mode.deployment import ONE, POOL, SERVICE, THREE, TWO

CREATE = create_activity(job("true"))

# A line, a certificate's name, and the account that it gets.
LINES = [
    (f'"/O=Grid/CN=First" {ONE}', "/O=Grid/CN=First", ONE),
    (f'\t "/O=Grid/CN=Tabs"\t\t{TWO}\t', "/O=Grid/CN=Tabs", TWO),
    (f'/O=Grid/CN=Unquoted {ONE}', "/O=Grid/CN=Unquoted", ONE),
    (f'"/O=Grid/CN=List" {TWO},{ONE} # the first counts', "/O=Grid/CN=List", TWO),
    (f'"/O=Grid/CN=Twice" {ONE}\r\n"/O=Grid/CN=Twice" {TWO}', "/O=Grid/CN=Twice", ONE),
    (f'"/O=Grid/CN=No. #1" {TWO}', "/O=Grid/CN=No. #1", TWO),
    (f'"/o=GRID/cn=letter CASE" {ONE}', "/O=Grid/CN=Letter Case", ONE),
    (rf'"/O=Grid/CN=A \"B\" C" {TWO}', '/O=Grid/CN=A "B" C', TWO),
    (rf'"/O=Grid/CN=Z\xC3\xBCrich" {ONE}', "/O=Grid/CN=Zürich", ONE),
    (f'"/O=Grid/CN=Kraków" {TWO}', "/O=Grid/CN=Kraków", TWO),
    (f'"/O=Grid/CN=host/a.example.org" {ONE}', r"/O=Grid/CN=host\/a.example.org", ONE),
    *((f'"/O=Grid/CN=M/{spelling}={spelling}@example.org" {TWO}', f"/O=Grid/CN=M/emailAddress={spelling}@example.org",
       TWO) for spelling in ("emailAddress", "Email", "E")),
    (f'"/O=Grid/USERID=u1" {ONE}', "/O=Grid/UID=u1", ONE),
    (f'"/O=Wild/*" {THREE}\r\n"/O=Wild/CN=*" {ONE}', "/O=Wild/CN=Any", THREE),
    (f'"/O=Wild/CN=Exact" {TWO}', "/O=Wild/CN=Exact", TWO),
]


def test_a_gridmap_is_read_as_sites_write_it(new_site, pki):
    lines = [line for line, _, _ in LINES]
    lines[1:1] = ["", "  # A comment", f'#"/O=Grid/CN=Gone" {ONE}', " "]
    site = new_site(gridmap="\ufeff" + "\r\n".join(lines)).start()
    for line, name, account in LINES:
        caller = site.caller(pki.issue(name, pki.ca))
        assert caller.status(caller.submit(job("true")))["OwnerName"] == account, line
    assert site.user("Gone").knock() == 403


def test_a_name_may_have_a_backslash(new_site):
    assert new_site(gridmap=rf'"/O=Grid/CN=A \\ B" {TWO}').start().user(r"A \ B").account() == TWO


def test_groups_outrank_a_wildcard_and_only_certificate_names_ignore_case(new_site):
    site = new_site(gridmap=f'"token:ISSUER,*" {ONE}\n"group:ISSUER,/beta" {TWO}\n"token:ISSUER,a" {THREE}\n').start()
    assert site.bearer("b", **{"wlcg.groups": ["/beta"]}).account() == TWO
    assert [site.bearer(subject).account() for subject in "aA"] == [THREE, ONE]


@pytest.mark.parametrize("min_uid, accounts", [
    (None, ["root", "daemon", "nobody", SERVICE, ACCOUNT.pw_name, "gridgate-absent"]),
    (1, ["root", "nobody", SERVICE, ACCOUNT.pw_name]),
    (60000, [ONE]),
])
def test_no_job_runs_as_root_or_a_system_account(new_site, min_uid, accounts):
    site = new_site({"auth.min_uid": min_uid, "operator_user": ACCOUNT.pw_name},
                    gridmap="".join(f"/O=Grid/CN={account} {account}\n" for account in accounts)).start()
    for account in accounts:
        site.user(account).call(CREATE).fault(REFUSAL)
        assert not (site.jobs / account).exists()
    assert site.admin.list("jobs") == []


def test_a_lease_lasts_and_an_exhausted_pool_refuses(new_site):
    site = new_site(gridmap='"token:ISSUER,*" .gridgate-pool\n').start()
    assert site.bearer("banned").knock() == 403
    leases = {subject: site.bearer(subject).account() for subject in ("first", "second")}
    assert sorted(leases.values()) == POOL
    assert "pool" in site.bearer("third").call(CREATE).fault(REFUSAL)

    site.crash()
    site.start()
    assert "pool" in site.bearer("third").call(CREATE).fault(REFUSAL)
    assert {subject: site.bearer(subject).account() for subject in ("second", "first")} == leases
