"""Scripts that stand before a scheduler's commands on PATH, and go wrong on demand."""
from harness.waiting import eventually


class Shims:
    """Each counts its calls, and runs the real command unless it has been told otherwise."""

    def __init__(self, folder, *names):
        self.folder = folder
        self._names = names
        for name in names:
            (folder / name).write_text(f"""#!/bin/sh
                real() {{ PATH=${{PATH#*:}} {name} "$@"; }}
                echo >>{folder}/{name}.calls
                if mv {folder}/{name}.once {folder}/{name}.taken 2>/dev/null; then
                    . {folder}/{name}.taken
                else
                    . {folder}/{name}.always
                fi""")
            (folder / name).chmod(0o755)
        self.restore()

    def once(self, name, commands):
        """The next call runs these shell commands, in which `real` is the command itself."""
        self._write(f"{name}.once", commands)

    def always(self, name, commands):
        self._write(f"{name}.always", commands)

    def restore(self):
        for name in self._names:
            self.always(name, 'real "$@"')

    def calls(self, name):
        file = self.folder / f"{name}.calls"
        return file.stat().st_size if file.exists() else 0

    def await_calls(self, name, count):
        """Returns when that many further calls have begun."""
        earlier = self.calls(name)
        for number in range(1, count + 1):
            eventually(lambda: self.calls(name) >= earlier + number)

    def _write(self, name, commands):
        (self.folder / "draft").write_text(commands + "\n")
        (self.folder / "draft").rename(self.folder / name)
