#!/usr/bin/python3
"""Submits the job script that Snakemake gives as the last argument, and prints the activity's id."""
import json
import os
import sys
from typing import Any

# A rule's resources, and the flags that they become.
FLAGS = {
    "mem_mb": "--memory={}M",
    "runtime": "--time={}",  # minutes, or text such as 2h
    "queue": "--queue={}",
    "project": "--project={}",
    "qos": "--qos={}",
    "reservation": "--reservation={}",
    "constraint": "--constraint={}",
}


def properties_in(script: str) -> dict[str, Any]:
    mark = "# properties = "
    with open(script, encoding="utf-8") as lines:
        return next(dict(json.loads(line.removeprefix(mark))) for line in lines if line.startswith(mark))


def flags_for(properties: dict[str, Any]) -> list[str]:
    resources = properties.get("resources", {})
    name = properties.get("rule") or properties.get("groupid") or "snakemake"
    flags = [f"--name={name}", "--label=workflow=snakemake", f"--cpus={properties.get('threads', 1)}"]
    flags += [flag.format(resources[key]) for key, flag in FLAGS.items() if resources.get(key)]
    if resources.get("gpu"):
        flags.append("--gpus=" + ":".join(str(resources[key]) for key in ("gpu_model", "gpu") if resources.get(key)))
    return flags


def main() -> None:
    script = sys.argv[-1]
    # Snakemake would take a submission that fails for a failed job, so an outage is waited out.
    os.execvp("gridgate", ["gridgate", "submit", "--retry=1d", f"--chdir={os.getcwd()}",
                           *flags_for(properties_in(script)), *sys.argv[1:]])


main()
