import os
import re
import subprocess
from pathlib import Path

from clusters.real import require_root
from harness.places import ACCOUNT, ROOT
from harness.waiting import PATIENCE


def test_the_demo_runs_on_a_slurm_of_its_own_and_leaves_nothing(programs):
    require_root("slurm")
    result = subprocess.run([ROOT / "scripts/demo", "--backend", "slurm"], capture_output=True, text=True,
                            timeout=3 * PATIENCE, env={"PATH": os.defpath, "GRIDGATE_BUILD": str(programs)})
    assert result.returncode == 0, result.stderr
    for start in ("gg_", f"Hello from {os.uname().nodename}", "n2 ", "batch "):
        assert f"\n{start}" in result.stdout
    assert "Succeeded" in result.stdout and ACCOUNT.pw_name in result.stdout

    cluster = re.search("starting Slurm in (.*)", result.stdout)[1]
    assert not Path(cluster).parent.exists()
    assert subprocess.run(["grep", "-qsFf", "-", *Path("/proc").glob("[0-9]*/cmdline")],
                          input=cluster, text=True).returncode != 0
