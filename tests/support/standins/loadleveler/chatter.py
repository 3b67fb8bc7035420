"""What a site prints besides the answer, or instead of it."""
import time

from ..machinery.call import Refusal
from .llsubmit import NOT_SUBMITTED
from .settings import FULL_HOST

FILTER_NOTICE = 'Processed command file through Submit Filter: "/etc/loadl/filter".'


def fail(call, fault):
    if fault == "down":
        lines = [f'2539-463 Cannot connect to {FULL_HOST} "LoadL_negotiator" on port 9614. errno = 111']
    else:
        call.errors.append("ERROR: This project has used up its budget.")
        lines = [FILTER_NOTICE, "2512-902 The submit filter ended with exit status 1."]
    raise Refusal(*lines, *([NOT_SUBMITTED] if call.command == "llsubmit" else []))


def add_noise(cluster, call):
    if not cluster.settings.noise:
        return
    diagnostic = f"{call.command}: 2539-457 Cannot gethostbyname for machine: retired7.cluster.example"
    dated = time.strftime("%m/%d %H:%M:%S ") + diagnostic
    call.output[:0] = ["===== Cluster standin =====", "", "Welcome! Maintenance: Monday 08:00", dated]
    call.output.append(diagnostic)
    notices = ["INFO: Project: demo", "INFO: Budget: 1200 of 5000 hours (24%)", f"llsubmit: {FILTER_NOTICE}"]
    call.errors[:0] = [dated, *(notices if call.command == "llsubmit" else [])]
    call.errors.append(diagnostic)
