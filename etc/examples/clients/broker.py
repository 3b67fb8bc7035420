#!/usr/bin/python3
"""Runs its arguments as a job, waits for it, and prints its output."""
import sys
import uuid

from connection import URL, connect, wildcard

if len(sys.argv) < 2:
    sys.exit("usage: broker.py PROGRAM [ARGUMENT...]")

client = connect()
program = wildcard(client, "{http://schemas.ggf.org/jsdl/2005/11/jsdl-posix}POSIXApplication",
                   Executable=sys.argv[1], Argument=sys.argv[2:])
key = wildcard(client, "{urn:gridgate:control:1}IdempotentActivityID", str(uuid.uuid4()))

# With a key, the request is safe to send again if its answer is lost.
activity = client.service.CreateActivity(ActivityDocument={
    "JobDefinition": {"JobDescription": {"Application": {"_value_1": [program]}}},
    "_value_1": [key]}).ActivityIdentifier

state = "Pending"
while state in ("Pending", "Running"):
    state = client.service.WaitForActivities([activity], Timeout=60)[0].ActivityStatus.state

why = client.service.ExplainActivity(activity)
print(client.transport.session.get(f"{URL}v1/jobs/{why.ActivityID}/stdout").text, end="")
sys.exit(0 if state == "Finished" else f"{state}: {why.Evidence[0]}")
