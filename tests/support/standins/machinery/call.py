"""One run of a command: what it was given, and what it prints."""
from dataclasses import dataclass, field


class Refusal(Exception):
    """Ends a command with a failure. Each argument is a line for standard error, to follow the command's name."""


@dataclass
class Call:
    command: str
    arguments: list
    environment: dict
    directory: str
    umask: int
    input: str
    user: str
    privileged: bool = False
    status: int = 0
    output: list = field(default_factory=list)
    errors: list = field(default_factory=list)

    def say(self, *lines):
        self.output += lines

    def warn(self, *lines):
        self.errors += (f"{self.command}: {line}" for line in lines)

    def fail(self, *lines):
        self.warn(*lines)
        self.status = 1
