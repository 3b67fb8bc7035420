"""What happens to a step from its dispatch to its end."""
import time
from functools import partial
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM, SIGXCPU

_CPU_CHECK_SECONDS = 0.5


def start(step, placement, runner):
    step.placement, step.phase, step.dispatched = placement, "R", time.time()
    step.process = runner.start(step.launch(), partial(_ended, step))
    step.runs += 1
    hard, soft = step.limits["wall_clock_limit"]
    step.alarms = [(step.dispatched + seconds, number, "wall_clock_limit")
                   for seconds, number in ((soft != hard and soft, SIGXCPU), (hard, SIGKILL)) if seconds]


def _ended(step, wait_status, complaint):
    step.process, step.alarms, step.suspended = None, [], None
    if complaint and step.phase == "R":
        # A machine rejects a step that it cannot start, and a step rejected too often is held.
        step.phase, step.user_hold, step.note = "VP", True, complaint
    if step.phase == "VP":
        step.phase, step.placement, step.dispatched = "I", {}, None
    else:
        step.wait_status = wait_status
        _drop(step, "C" if step.phase in ("R", "E") else "RM")


def _drop(step, phase):
    step.phase, step.gone, step.completed = phase, True, time.time()


def enforce_limits(step, now):
    """Gives the times at which to do so again."""
    if step.suspended:
        return []
    for alarm in [each for each in step.alarms if each[0] <= now]:
        step.alarms.remove(alarm)
        _, number, step.note = alarm
        step.process.signal(number)
    due = [each[0] for each in step.alarms]
    if "job_cpu_limit" in step.limits:
        used = step.process.cpu_seconds() / next(iter(step.placement.values()))
        for seconds, number in zip(step.limits["job_cpu_limit"], (SIGKILL, SIGXCPU)):
            if seconds is not None and used > seconds:
                step.note = "job_cpu_limit"
                step.process.signal(number)
        due.append(now + _CPU_CHECK_SECONDS)
    return due


def suspend(step):
    if step.phase == "R":
        step.process.signal(SIGSTOP)
        step.phase, step.suspended = "E", time.time()


def resume(step):
    if step.phase == "E":
        pause = time.time() - step.suspended
        step.alarms = [(moment + pause, *rest) for moment, *rest in step.alarms]
        step.process.signal(SIGCONT)
        step.phase, step.suspended = "R", None


def cancel(step, grace):
    step.forced = None
    if step.gone or step.phase == "RP":
        return
    step.note = "cancelled"
    if not step.process:
        return _drop(step, "CA")
    step.process.signal(SIGTERM if grace else SIGKILL)
    resume(step)
    step.phase, step.alarms = "RP", [(time.time() + grace, SIGKILL, step.note)]


def vanish(step):
    step.forced, step.note = None, "vanished"
    if step.process:
        step.process.signal(SIGKILL)
    _drop(step, "RM")


def vacate(step):
    step.process.signal(SIGKILL)
    step.phase, step.note = "VP", "vacated"
