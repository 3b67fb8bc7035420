import json

from clusters.real import RealCluster
from harness.waiting import eventually


class HtCondorCluster(RealCluster):
    """One machine, with a partitionable slot of two CPUs and two static slots. The queues are the service's labels."""

    name = "htcondor"
    slots = 4
    default_queue = "usual"
    other_queue = "other"
    has_reservations = False
    clock_step = 1
    config = f"""
        backend = "htcondor"
        queues = ["{other_queue}", "{default_queue}"]
        default_queue = "{default_queue}"
        poll_interval = "1s"
        record_grace = "2s"
    """

    def ads(self, *command):
        return json.loads(self.run(*command, "-json") or "[]")

    def reset(self):
        def is_idle():
            if self.run("condor_q", "-allusers", "-af", "ClusterId"):
                self.run("condor_rm", "-all", check=False)
                return False
            return self.run("condor_status", "-constraint", 'State != "Unclaimed" || Cpus != TotalSlotCpus || '
                            'SlotType == "Dynamic"', "-af", "Name") == ""
        eventually(is_idle)
