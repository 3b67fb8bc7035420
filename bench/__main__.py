"""Runs the chosen measurements, and prints a line for each figure."""
import argparse
import os
import re
from pathlib import Path

from bench import (brokering, browsing, examining, failover, listening, monitoring, pipelines, planning, scale,
                   small_work, submitting, troubles)

MEASUREMENTS = {
    "hosts": monitoring.hosts,
    "deliver": submitting.deliver,
    "local": small_work.local,
    "status": small_work.status,
    "result": submitting.result,
    "arc": brokering.arc,
    "polling": monitoring.polling,
    "listeners": listening.listeners,
    "dependencies": pipelines.dependencies,
    "availability": planning.availability,
    "unfinished": scale.unfinished,
    "ended": scale.ended,
    "dashboard": browsing.dashboard,
    "takeover": failover.takeover,
    "postgres": failover.acceptance,
    "health": examining.health,
    "hang": troubles.hang,
    "cancels": troubles.cancels,
    "crowd": troubles.crowd,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(MEASUREMENTS)}; default: all")
    names = parser.parse_args().names or list(MEASUREMENTS)
    for name in set(names) - set(MEASUREMENTS):
        parser.error(f"there is no measurement {name}")

    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{os.cpu_count()} cores: {', '.join(set(models))}")
    for name in names:
        for figure in MEASUREMENTS[name]():
            print(figure, flush=True)


main()
