from clusters.real import RealCluster
from harness.waiting import eventually


class SlurmCluster(RealCluster):
    """Two nodes of two CPUs, with no accounting database."""

    name = "slurm"
    script_environment = {"NODE_CPUS": "2"}
    slots = 4
    default_queue = "batch"
    other_queue = "short"
    has_reservations = True
    clock_step = 60
    config = """
        backend = "slurm"
        record_grace = "2s"
    """

    def reset(self):
        def is_empty():
            jobs = self.run("squeue", "--noheader", "--format=%F").split()
            if jobs:
                self.run("scancel", *set(jobs), check=False)
            return not jobs

        eventually(is_empty)
        for line in self.run("scontrol", "--oneliner", "show", "reservation").splitlines():
            if line.startswith("ReservationName="):
                self.run("scontrol", "delete", line.partition(" StartTime=")[0])
