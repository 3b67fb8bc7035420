"""qsub."""
import re
import shlex
from dataclasses import replace
from pathlib import Path

from .complex import Job
from .errors import PbsError, options_of
from .resources import Request, clock_time
from .settings import SERVER

_LETTERS = "A:fhJ:j:l:m:N:o:p:P:q:r:S:v:W:"
_FORMS = {"J": r"1-([2-9]|[1-9]\d+)",
          "N": r"[A-Za-z0-9+_.-]{1,236}", "j": "oe|eo|n", "m": "n|[abe]+", "r": "y|n", "p": r"[+-]?\d{1,4}",
          "S": "/[^,@]+", "o": "/[^:]+", "P": r"[^/\[\]\";:|<>+,?*]+", "q": r"[A-Za-z][\w-]{0,14}",
          "W": r"(depend|group_list|umask)=.+"}
_PASSED_ON = ("HOME", "LANG", "LOGNAME", "PATH", "MAIL", "SHELL", "TZ")


def _directives(script):
    """They end at the first line that the shell would run."""
    for line in map(str.strip, script.split("\n")):
        if line.startswith("#PBS"):
            options, operands = options_of(shlex.split(line[4:]), _LETTERS)
            if operands:
                raise PbsError(f"directive error: {line[4:]}", 1)
            yield from options
        elif line and not line.startswith("#"):
            return


def _script(call, operands):
    if len(operands) != 1:
        raise PbsError("the stand-in needs one script, or - for standard input")
    try:
        script = call.input if operands == ["-"] else Path(call.directory, operands[0]).read_text()
    except OSError as error:
        raise PbsError(f"script file:: {error.strerror}", 1) from None
    if "\r\n" in script:
        raise PbsError("script contains cr, lf", 5)
    return script


def _admit(pbs, owner, name, request):
    if reservation := pbs.reservations.get(name):
        if not reservation.is_confirmed:
            raise PbsError("Queue is not enabled", 15023)
        if owner not in (each.partition("@")[0] for each in reservation.users):
            raise PbsError("Unauthorized Request ", 15007)
        if request.is_exclusive and not reservation.request.is_exclusive:
            raise PbsError("job and reservation have conflicting specification", 15178)
        longest = reservation.end - reservation.start
        fits = request.listed["ncpus"] <= reservation.request.listed["ncpus"]
    else:
        if not (queue := next((each for each in pbs.settings.queues if each.name == name), None)):
            raise PbsError("Unknown queue", 15018)
        if not queue.enabled:
            raise PbsError("Queue is not enabled", 15023)
        longest, fits = queue.walltime, True
    if longest:
        request.listed.setdefault("walltime", clock_time(longest))
    if not fits or (longest and request.seconds("walltime") > longest):
        raise PbsError("Job violates queue and/or server resource limits", 15036)
    if pbs.settings.max_queued is not None and len(pbs.unfinished()) >= pbs.settings.max_queued:
        raise PbsError("would exceed queue generic's per-user limit", 15142)


def submit(pbs, call):
    given, operands = options_of(call.arguments, _LETTERS)
    script = _script(call, operands)
    pairs = [*_directives(script), *given]
    for letter, value in pairs:
        if not re.fullmatch(_FORMS.get(letter, "(?s).*"), value):
            raise PbsError(f"illegal -{letter} value")
    request = Request([value for letter, value in pairs if letter == "l"], pbs.settings)
    options = {"N": "STDIN", "q": pbs.settings.queues[0].name} | dict(pairs)
    if "J" in options and options.get("r") == "n":
        raise PbsError("cannot submit non-rerunable Array Job")
    if int(options.get("J", "1-1")[2:]) > pbs.settings.max_array_size:
        raise PbsError("Array job exceeds server or queue size limit", 15132)
    _admit(pbs, call.user, options["q"], request)

    number = next(pbs.numbers)
    options.setdefault("o", f"{call.directory}/{options['N']}.o{number}")
    variables = {f"PBS_O_{name}": call.environment[name] for name in _PASSED_ON if name in call.environment}
    variables |= dict(item.partition("=")[::2] for item in options.get("v", "").split(",") if item)
    variables |= {"PBS_O_WORKDIR": call.directory, "PBS_O_QUEUE": options["q"], "PBS_O_HOST": SERVER}
    job = Job(f"{number}.{SERVER}", call.user, request, options["q"], options, variables, script)
    job.holds = {"u"} if "h" in options else {"s"} if options.get("W", "").startswith("depend") else set()
    job.state = "H" if job.holds else "Q"
    if "J" not in options:
        pbs.jobs.append(job)
        return job
    job.id = f"{number}[].{SERVER}"
    pbs.jobs += [replace(job, id=f"{number}[{index}].{SERVER}", array=job.id, index=index, holds=set(job.holds))
                 for index in range(1, int(options["J"][2:]) + 1)]
    return job


def qsub(pbs, call):
    if call.privileged:
        raise PbsError("Bad UID for job execution", 15023)
    call.say(submit(pbs, call).id)
