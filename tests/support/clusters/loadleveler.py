from clusters.cluster import Cluster
from harness.places import remove_folder, scratch_folder
from standins.loadleveler import LoadLeveler


class LoadLevelerCluster(Cluster):
    """The stand-in commands, with a site's banners and notices around all that they print."""

    name = "loadleveler"
    slots = 4
    default_queue = "No_Class"
    other_queue = "short"
    has_reservations = True
    clock_step = 60

    def start(self):
        self.folder = scratch_folder()
        self.standins = LoadLeveler(self.folder).start()
        self.config = f"""
            backend = "loadleveler"
            bin_dir = "{self.standins.bin}"
            record_grace = "2s"

            [loadleveler]
            reservation_lead = "5s"
        """
        self.reset()

    def reset(self):
        self.standins.reset()
        self.standins.configure(noise=True)

    def stop(self):
        self.standins.stop()
        remove_folder(self.folder)
