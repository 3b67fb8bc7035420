"""Jobs with DataStaging, and what they leave behind."""
import random
import subprocess
from urllib.parse import quote

from harness.documents import script, text
from harness.places import ACCOUNT
from harness.soap import NAMESPACES, get, request
from staging.servers import PASSWORD, TOKEN, USER

PROFILE = "http://schemas.ogf.org/hpcp/2007/11/ac"
UPLOAD = ""  # as a source
MIB = 2**20


def noise(size, seed=0):
    """Every byte value, and no part like another."""
    return random.Random(seed).randbytes(size)


def login(password=PASSWORD):
    return (f'<Credential xmlns="{PROFILE}"><UsernameToken xmlns="{NAMESPACES["wsse"]}"><Username>{USER}</Username>'
            f"<Password>{text(password)}</Password></UsernameToken></Credential>")


def bearer_token():
    return (f'<Credential xmlns="{PROFILE}">'
            f'<BearerToken xmlns="http://www.unicore.eu/unicore/jsdl-extensions">{TOKEN}</BearerToken></Credential>')


def login_for(server):
    return login() if server.needs_password else ""


def stage(name, source=None, target=None, flag=None, delete=None, file_system=None, credential=""):
    def optional(element, value):
        return "" if value is None else f"<{element}>{value}</{element}>"

    def place(element, url):
        return optional(element, url and f"<URI>{text(url)}</URI>")

    return (f"<DataStaging><FileName>{text(name)}</FileName>{optional('FilesystemName', file_system)}"
            f"{optional('CreationFlag', flag)}{optional('DeleteOnTermination', delete and 'true')}"
            f"{place('Source', source)}{place('Target', target)}{credential}</DataStaging>")


def staged(commands, *stagings, **parts):
    return script(commands, extensions="\n".join(stagings), **parts)


def ends(service, document, outcome="Succeeded"):
    """The job's id, once it has ended in that way."""
    activity = service.submit(document)
    return has_ended(service, activity, outcome)["ActivityID"]


def has_ended(service, activity, outcome="Succeeded"):
    job = service.finish(activity)
    assert job["Outcome"] == outcome, job
    return job


def failure(service, document):
    """The Reason of a job whose staging must fail."""
    return has_ended(service, service.submit(document), "StagingFailed")["Reason"]


def transfers_of(service):
    """A worker runs one test at a time, and has its own copy of the programs."""
    return subprocess.run(["pgrep", "-f", f"^{service.programs}/gridgate-transfer"], capture_output=True).stdout.split()


def work_of(service, activity):
    return service.state / "jobs" / ACCOUNT.pw_name / activity / "work"


def route(activity, path=""):
    return f"/v1/jobs/{activity}/files/{quote(path)}"


def download(service, activity, path):
    reply = get(service, route(activity, path))
    assert reply.status == 200, reply
    return reply.content


def upload(service, activity, path, content, headers=None):
    return request(service, "PUT", route(activity, path), content, headers)


def listing(service, activity, path=""):
    """The entries, by name."""
    reply = get(service, route(activity, path))
    assert reply.status == 200, reply
    return {each["Name"]: each for each in reply.json["Files"]}
