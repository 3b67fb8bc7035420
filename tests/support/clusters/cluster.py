"""What the contract suite knows about a scheduler."""


class Cluster:
    """A private scheduler on this machine, which runs the jobs of `harness.places.ACCOUNT`.

    Each pytest worker starts its own, so a test has the cluster to itself. ExistingCluster is the exception.
    Tests read the attributes only after `start`.
    """

    name: str  # appears in the tests' ids; no test may look at it
    config: str  # TOML for gridgated; a test may put further top-level keys before it
    environment = {}  # variables that gridgated needs to find the scheduler
    slots: int  # how many one-CPU jobs run at once, in either queue; at least 2. None if others use the cluster too.
    default_queue: str
    other_queue: str
    has_reservations: bool
    changes_reservations = True
    enlarges_reservations = True
    clock_step: int  # seconds: reservations are rounded to this, and it is the shortest wall time
    shared_folder = None  # that jobs on other hosts see; None if all jobs run on this machine

    def start(self):
        """Called before the first test that needs it. Returns when jobs can run."""

    def reset(self):
        """Called after each test, once its service has stopped. Leaves no job running or waiting and no reservation."""

    def stop(self):
        """Called after the last such test, even if `start` failed."""
