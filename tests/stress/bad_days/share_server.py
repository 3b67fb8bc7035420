"""A FUSE file system that passes calls through to a folder, and hangs, slows or fails on demand.

    share_server.py FOLDER EMPTY_FOLDER MOUNT_POINT

Each line on standard input is a JSON object that replaces the fault in force, and is answered with a line. Its members:

    hangs, delay, errno   what a call that is struck does: wait until the fault is replaced, take that long, or fail
    is_empty              or it sees EMPTY_FOLDER, as if nothing were mounted
    under                 only paths in which this regular expression is found are struck
    writes_only           only calls that change something are
    service_only          only gridgate's own processes are, and not jobs or the scheduler
    squashes_root         root can make nothing

It needs root, and unmounts when its input ends.
"""
import errno
import json
import os
import re
import subprocess
import sys
import threading
import time

from fusepy import FUSE, FuseOSError, Operations, fuse_get_context

WRITES = {"chmod", "chown", "create", "link", "mkdir", "rename", "rmdir", "symlink", "truncate", "unlink", "write"}
ON_OPEN_FILES = {"flush", "fsync", "release", "releasedir"}


def is_gridgate(pid):
    try:
        with open(f"/proc/{pid}/comm") as name:
            return name.read().startswith("gridgate")
    except OSError:
        return False


class Share(Operations):
    def __init__(self, folder, empty):
        self.folder, self.empty = folder, empty
        self.fault = {}
        self.changed = threading.Condition()

    def __call__(self, name, path, *arguments):
        if name in ("init", "destroy") or name in ON_OPEN_FILES:
            return super().__call__(name, path, *arguments)
        uid, _, pid = fuse_get_context()
        fault, root = self.fault, self.folder
        writes = name in WRITES or (name == "open" and arguments[0] & os.O_ACCMODE != os.O_RDONLY)
        if fault.get("squashes_root") and uid == 0 and writes:
            raise FuseOSError(errno.EACCES)
        if (re.search(fault.get("under", ""), path) and (writes or not fault.get("writes_only"))
                and (not fault.get("service_only") or is_gridgate(pid))):
            root = self.empty if fault.get("is_empty") else root
            self.strike(fault, name, root + path)
        if name in ("rename", "link"):
            arguments = (root + arguments[0],)
        return super().__call__(name, root + path, *arguments)

    def strike(self, fault, name, path):
        if fault.get("hangs"):
            with self.changed:
                self.changed.wait_for(lambda: self.fault is not fault)
        # A real client has cached the attributes of what exists.
        if fault.get("delay") and (name != "getattr" or not os.path.lexists(path)):
            time.sleep(fault["delay"])
        if "errno" in fault:
            raise FuseOSError(fault["errno"])

    def replace_fault(self, fault):
        with self.changed:
            self.fault = fault
            self.changed.notify_all()

    def give_to_caller(self, path):
        os.lchown(path, *fuse_get_context()[:2])

    chmod, readlink, rename, rmdir, unlink = map(staticmethod, (os.chmod, os.readlink, os.rename, os.rmdir, os.unlink))
    chown, open, utimens = map(staticmethod, (os.lchown, os.open, os.utime))

    def getattr(self, path, handle=None):
        status = os.lstat(path)
        names = ("atime", "ctime", "gid", "ino", "mode", "mtime", "nlink", "size", "uid")
        return {f"st_{name}": getattr(status, f"st_{name}") for name in names}

    def statfs(self, path):
        status = os.statvfs(path)
        names = ("bavail", "bfree", "blocks", "bsize", "favail", "ffree", "files", "frsize", "namemax")
        return {f"f_{name}": getattr(status, f"f_{name}") for name in names}

    def readdir(self, path, handle):
        return [".", "..", *os.listdir(path)]

    def create(self, path, mode):
        handle = os.open(path, os.O_RDWR | os.O_CREAT, mode)
        self.give_to_caller(path)
        return handle

    def mkdir(self, path, mode):
        os.mkdir(path, mode)
        self.give_to_caller(path)

    def symlink(self, path, target):
        os.symlink(target, path)
        self.give_to_caller(path)

    def link(self, path, existing):
        os.link(existing, path)

    def truncate(self, path, length, handle=None):
        os.truncate(path, length)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, content, offset, handle):
        return os.pwrite(handle, content, offset)

    def release(self, path, handle):
        os.close(handle)


def obey(share, mount_point):
    while not os.path.ismount(mount_point):
        time.sleep(0.02)
    for line in sys.stdin:
        share.replace_fault(json.loads(line))
        print("done", flush=True)
    share.replace_fault({})
    subprocess.run(["umount", "--lazy", mount_point], check=True)
    os._exit(0)


def main(folder, empty, mount_point):
    os.umask(0)
    share = Share(folder, empty)
    threading.Thread(target=obey, args=(share, mount_point), daemon=True).start()
    FUSE(share, mount_point, foreground=True, allow_other=True, default_permissions=True, use_ino=True,
         attr_timeout=0, entry_timeout=0, negative_timeout=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
