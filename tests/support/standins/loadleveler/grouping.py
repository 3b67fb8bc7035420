"""How a step's tasks are spread over nodes."""
import re
from functools import partial

from .syntax import positive

KEYWORDS = ("node", "total_tasks", "tasks_per_node", "blocking", "task_geometry", "min_processors", "max_processors")


def _exactly(counts, room):
    left, placed = dict(room), {}
    for count in sorted(counts, reverse=True):
        host = next((host for host, free in left.items() if free >= count), None)
        if host is None:
            return None
        placed[host] = count
        del left[host]
    return placed


def _evenly(nodes, total, room):
    if nodes > len(room):
        return None
    return _exactly([total // nodes + (index < total % nodes) for index in range(nodes)], room)


def _ranged(least, most, count, room):
    hosts = [host for host, free in room.items() if free >= count][:most]
    return dict.fromkeys(hosts, count) if len(hosts) >= least else None


def _in_blocks(block, total, room):
    placed = {}
    for host, free in room.items():
        if count := total if total <= free else free // block * block:
            placed[host] = count
            total -= count
    return None if total else placed


def _geometry(text):
    text = "".join(text.split())
    groups = [each.split(",") for each in re.findall(r"\(([0-9,]+)\)", text)]
    if not re.fullmatch(r"\{(\([0-9]+(,[0-9]+)*\))+\}", text):
        raise ValueError("task_geometry is {(task,task...)(task...)...}")
    tasks = sorted(int(task) for group in groups for task in group)
    if tasks != list(range(len(tasks))):
        raise ValueError("task_geometry must name each task once, from 0")
    return [len(group) for group in groups]


def _node_range(parts):
    least, most = positive(parts[0].strip()), positive(parts[-1].strip())
    if len(parts) > 2 or least > most:
        raise ValueError("a range is min,max")
    return least, most


def grouping(keywords):
    """Gives the least and most nodes, and a function from the room on each host to the tasks on each, or to None.

    Raises ValueError for keywords that do not go together.
    """
    given = {name: keywords[name] for name in KEYWORDS if name in keywords}
    names = set(given)
    if not names:
        return (1, 1), partial(_exactly, [1])
    if keywords.get("job_type", "serial").lower() == "serial":
        raise ValueError(f"{min(names)} needs job_type = parallel")
    if names == {"node", "total_tasks"}:
        nodes, total = positive(given["node"]), positive(given["total_tasks"])
        if total < nodes:
            raise ValueError("total_tasks is less than node")
        return (nodes, nodes), partial(_evenly, nodes, total)
    if names == {"node", "tasks_per_node"}:
        nodes = _node_range(given["node"].split(","))
        return nodes, partial(_ranged, *nodes, positive(given["tasks_per_node"]))
    if names == {"blocking", "total_tasks"}:
        block = 1 if given["blocking"].lower() == "unlimited" else positive(given["blocking"])
        total = positive(given["total_tasks"])
        if block > total:
            raise ValueError("blocking is more than total_tasks")
        return (1, total), partial(_in_blocks, block, total)
    if names == {"task_geometry"}:
        counts = _geometry(given["task_geometry"])
        return (len(counts), len(counts)), partial(_exactly, counts)
    if names <= {"min_processors", "max_processors"}:
        least = given.get("min_processors", "1")
        nodes = _node_range([least, given.get("max_processors", least)])
        return nodes, partial(_ranged, *nodes, 1)
    raise ValueError(f"{' with '.join(given)} is not a valid grouping of tasks")
