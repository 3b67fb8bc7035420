"""Starting a cluster for a fixture, and seeing to its end."""

_shared = {}


def own_cluster(request, cluster):
    """Starts it, and stops it when the fixture's scope ends."""
    request.addfinalizer(cluster.stop)
    cluster.start()
    return cluster


def shared_cluster(request, kind):
    """This worker's cluster of that class, which is started on first use and reset after each test."""
    if kind not in _shared:
        _shared[kind] = own_cluster(request.session, kind())
    request.addfinalizer(_shared[kind].reset)
    return _shared[kind]
