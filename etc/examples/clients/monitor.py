#!/usr/bin/python3
"""Prints the hosts, the queues and the waiting jobs."""
from connection import connect

service = connect().service
hosts = service.GetHostInfo()
if hosts.Stale:
    print(f"the scheduler is not answering; this is as of {hosts.Timestamp}")
for host in hosts.HostInfo:
    print(f"host {host.HostName} is {host.State}, with {host.UsedCpuCount} of {host.CpuCount} CPUs in use")
for queue in service.GetQueueInfo().QueueInfo:
    print(f"queue {queue.QueueName} has {queue.RunningJobs} running and {queue.PendingJobs} waiting")
for job in service.GetJobInfo(State=["Pending"]).JobInfo:
    print(f"job {job.ActivityID or job.JobID} of {job.OwnerName} waits: {job.Diagnosis or job.Reason}")
