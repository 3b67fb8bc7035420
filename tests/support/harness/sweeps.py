"""Parameter sweeps, as text, and their members."""
from harness.documents import JSDL, text

SWEEP = "http://schemas.ogf.org/jsdl/2009/03/sweep"
FUNCTIONS = f"{SWEEP}/functions"


def values(*each):
    return "<f:Values>" + "".join(f"<f:Value>{text(value)}</f:Value>" for value in each) + "</f:Values>"


def loop(start, end, step=None, exceptions=(), kind="Integer"):
    step = "" if step is None else f' step="{step}"'
    exceptions = "".join(f"<f:Exception>{each}</f:Exception>" for each in exceptions)
    return f'<f:Loop{kind} start="{start}" end="{end}"{step}>{exceptions}</f:Loop{kind}>'


def assignment(function, *matches):
    """In a match, the prefix j is JSDL's, and the others are the document's."""
    nodes = "".join(f'<s:DocumentNode><s:NamespaceBinding prefix="j" ns="{JSDL}"/>\n'
                    f"<s:Match>{text(match)}</s:Match></s:DocumentNode>\n" for match in matches)
    return f"<s:Assignment>{nodes}{function}</s:Assignment>\n"


def sweep(*parts):
    return f'<s:Sweep xmlns:s="{SWEEP}" xmlns:f="{FUNCTIONS}">\n{"".join(parts)}</s:Sweep>\n'


def swept(document, *sweeps):
    return document.replace("</JobDefinition>", f"{''.join(sweeps)}</JobDefinition>")


def argument(number):
    return f"//p:Argument[{number}]"


def numbered(document, count, *inner):
    """Members in which $N is from 1 to `count`, and in each of those, the inner sweeps."""
    document = document.replace("</p:POSIXApplication>", '<p:Environment name="N">0</p:Environment>\n'
                                "</p:POSIXApplication>")
    return swept(document, sweep(assignment(loop(1, count), "//p:Environment[@name='N']"), *inner))


def member_ids(activity, count):
    return [f"{activity}_{number}" for number in range(1, count + 1)]


def of_members(service, activity, name):
    """That part of each member's JobInfo, in order."""
    return [job.get(name) for job in service.list("jobs", "--sweep", activity)]


def numbers_in(file):
    return sorted(map(int, file.read_text().split())) if file.exists() else []
