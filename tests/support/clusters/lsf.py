from clusters.cluster import Cluster
from harness.places import remove_folder, scratch_folder
from standins.lsf import Lsf


class LsfCluster(Cluster):
    """The stand-in commands, with a site's banners and notices around all that they print."""

    name = "lsf"
    slots = 4
    default_queue = "normal"
    other_queue = "short"
    has_reservations = True
    clock_step = 60

    def start(self):
        self.folder = scratch_folder()
        self.standins = Lsf(self.folder).start()
        self.config = f"""
            backend = "lsf"
            bin_dir = "{self.standins.bin}"
            record_grace = "2s"
        """
        self.reset()

    def reset(self):
        self.standins.reset()
        # Run limits come early, so that no test waits a minute for one, while five minutes still outlast any test.
        self.standins.configure(noise=True, minute=12)

    def stop(self):
        self.standins.stop()
        remove_folder(self.folder)
