"""badmin hclose|hopen [-C comment] host ..."""
from ..machinery.flags import WORD
from .syntax import Failure, complain, options

_VERBS = {"hclose": "Close", "hopen": "Open"}


def badmin(cluster, call):
    given, words = options(call, {"-C": WORD}, takes_words=True)
    if len(words) < 2 or words[0] not in _VERBS:
        raise Failure("The stand-in has only hclose and hopen, for named hosts.")
    hosts = {host.name: host for host in cluster.settings.hosts}
    for name in set(words[1:]) - hosts.keys():
        raise Failure(f"{name}: Bad host name, host group name or cluster name")
    for host in map(hosts.get, words[1:]):
        opening = f"{_VERBS[words[0]]} <{host.name}> ......"
        if not cluster.settings.administrator:
            complain(call, f"{opening} Host control failed: User permission denied")
            continue
        if host.status in (None, "closed_Adm"):
            host.status = "closed_Adm" if words[0] == "hclose" else None
        host.comment = given.get("-C", "")
        call.errors.append(f"{opening} done")
