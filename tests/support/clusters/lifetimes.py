"""Starting a cluster for a fixture, and seeing to its end."""
import contextlib

_shared = {}


def own_cluster(request, cluster):
    """Starts it, and stops it when the fixture's scope ends."""
    request.addfinalizer(cluster.stop)
    cluster.start()
    return cluster


def shared_cluster(request, kind):
    """This worker's cluster of that class, which is started on first use and reset after each test."""
    if kind not in _shared:
        with contextlib.ExitStack() as on_failure:
            cluster = kind()
            on_failure.callback(cluster.stop)
            cluster.start()
            on_failure.pop_all()
        _shared[kind] = cluster
        request.session.addfinalizer(stop_shared_clusters)
    request.addfinalizer(_shared[kind].reset)
    return _shared[kind]


def stop_shared_clusters():
    while _shared:
        _shared.popitem()[1].stop()
