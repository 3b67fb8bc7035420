#!/usr/bin/python3
"""Prints running, success or failed for the activity that Snakemake names."""
import json
import subprocess
import sys


def status_of(activity: str) -> str:
    answer = subprocess.run(["gridgate", "status", "--json", activity], capture_output=True, text=True)
    if not answer.stdout:
        # The service did not answer. That says nothing of the job, which may well run on.
        print(answer.stderr, end="", file=sys.stderr)
        return "running"
    jobs = json.loads(answer.stdout)["JobInfo"]
    outcome = jobs[0].get("Outcome") if jobs else "Deleted"
    return "running" if outcome is None else "success" if outcome == "Succeeded" else "failed"


print(status_of(sys.argv[1]))
