from clusters.real import RealCluster
from harness.waiting import eventually


class GridEngineCluster(RealCluster):
    name = "gridengine"
    config = """
        backend = "gridengine"

        [gridengine]
        memory_resource = "virtual_free"
    """
    slots = 8
    default_queue = "all.q"
    other_queue = "short.q"
    has_reservations = True
    changes_reservations = False
    clock_step = 1

    def reset(self):
        for listing, removal in (("qstat", "qdel"), ("qrstat", "qrdel")):
            if self.run(listing, "-u", "*"):
                self.run(removal, "-u", "*", check=False)
                eventually(lambda: not self.run(listing, "-u", "*"))
