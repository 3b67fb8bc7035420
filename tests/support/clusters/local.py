from clusters.cluster import Cluster


class LocalCluster(Cluster):
    """The scheduler is inside the service, so there is nothing to start or reset."""

    name = "local"
    slots = 3
    default_queue = "usual"
    other_queue = "other"
    has_reservations = True
    clock_step = 1
    config = f"""
        backend = "local"
        queues = ["{other_queue}", "{default_queue}"]
        default_queue = "{default_queue}"

        [local]
        cpus = {slots}
    """
