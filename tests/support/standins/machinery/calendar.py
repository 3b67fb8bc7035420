"""Reservations of whole nodes."""
from dataclasses import dataclass, field


@dataclass
class Reservation:
    id: str
    owner: str
    created: float
    start: float
    end: float
    hosts: list
    shared: bool = False
    users: list = field(default_factory=list)
    groups: list = field(default_factory=list)

    def admits(self, user, group):
        return user == self.owner or user in self.users or group in self.groups


class Calendar(dict):
    """Reservations by id. Each also takes its nodes for `setup` seconds before it starts."""

    def overlapping(self, host, start, end, setup):
        return [each for each in self.values() if host in each.hosts and each.start - setup < end and start < each.end]

    def changes(self, setup):
        return [moment for each in self.values() for moment in (each.start - setup, each.start, each.end)]
