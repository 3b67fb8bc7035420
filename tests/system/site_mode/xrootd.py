"""Debian's XRootD as a grid's storage: a redirector and a data server, which speak HTTPS and know callers by proxy."""
import shutil
import subprocess

from harness.places import ACCOUNT, free_port, remove_folder, scratch_folder
from harness.waiting import eventually
from site_mode.pki import pem, write

COMMON = """
xrd.port {port}
xrd.network nodnr
xrd.protocol XrdHttp:{port} libXrdHttp.so
xrd.tls {folder}/cert.pem {folder}/key.pem
xrd.tlsca certdir {folder}/certificates
all.adminpath {folder}/run
all.pidpath {folder}/run
all.export /data
oss.localroot {folder}/root
http.gridmap {folder}/gridmap
http.desthttps yes
"""
DATA_SERVER = """
ofs.authorize
acc.authdb {folder}/rights
"""


class Storage:
    """Only User One may use it. Its files are under `data`."""

    def __init__(self, pki, has_checksums=True):
        self.folder = folder = scratch_folder()
        self.data = folder / "root/data"
        self.data.mkdir(parents=True)
        shutil.copytree(pki.ca_dir, folder / "certificates")
        write(folder / "cert.pem", pki.host.chain)
        write(folder / "key.pem", pem(pki.host.key), 0o400)
        write(folder / "gridmap", '"/O=Grid/CN=User One" one\n')
        write(folder / "rights", "u one /data a\n")
        subprocess.run(["chown", "-R", f"{ACCOUNT.pw_name}:", folder], check=True)
        self._processes = []
        checksums = "xrootd.chksum adler32\n" if has_checksums else ""
        self.port = self._start("server", DATA_SERVER + checksums)
        self.door = self._start("door", f"xrootd.redirect 127.0.0.1:{self.port} /data\n{checksums}")

    def put(self, name, text):
        """The server must own a file to keep its checksum."""
        shutil.chown(write(self.data / name, text), ACCOUNT.pw_uid)

    def _start(self, name, more):
        port = free_port()
        settings = write(self.folder / f"{name}.cfg", (COMMON + more).format(folder=self.folder, port=port))
        log = self.folder / f"{name}.log"
        with open(log, "w") as output:
            self._processes.append(subprocess.Popen(["xrootd", "-I", "v4", "-n", name, "-c", settings], cwd=self.folder,
                                                    stdout=output, stderr=output, user=ACCOUNT.pw_uid,
                                                    group=ACCOUNT.pw_gid))
        eventually(lambda: "initialization completed" in log.read_text().partition("------ xrootd ")[2]
                   or self._processes[-1].poll() is not None)
        assert self._processes[-1].poll() is None, log.read_text()
        return port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.wait()
        remove_folder(self.folder)
