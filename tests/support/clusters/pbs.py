from clusters.cluster import Cluster
from harness.places import remove_folder, scratch_folder
from standins.pbs import Pbs


class PbsCluster(Cluster):
    """The stand-in commands, without job history as PBS is by default, and with a site's notice from each."""

    name = "pbs"
    slots = 4
    default_queue = "workq"
    other_queue = "short"
    has_reservations = True
    enlarges_reservations = False
    clock_step = 1

    def start(self):
        self.folder = scratch_folder()
        self.standins = Pbs(self.folder).start()
        self.config = f"""
            backend = "pbs"
            bin_dir = "{self.standins.bin}"
            record_grace = "2s"
            pbs.reservation_lead = "4s"
        """
        self.reset()

    def reset(self):
        self.standins.reset()
        self.standins.configure(noise=True)

    def stop(self):
        self.standins.stop()
        remove_folder(self.folder)
