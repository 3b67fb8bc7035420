import subprocess

import pytest

from harness.places import BUILD


@pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="GRIDGATE_BUILD is not CMake's build folder")
def test_an_installation_follows_its_prefix_and_keeps_the_sites_configuration(tmp_path):
    configuration = tmp_path / "etc/gridgate/gridgate.toml"
    configuration.parent.mkdir(parents=True)
    configuration.write_text("# the site's own\n")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)

    assert configuration.read_text() == "# the site's own\n"
    assert configuration.with_name("grid-mapfile").exists()
    unit = (tmp_path / "lib/systemd/system/gridgated.service").read_text()
    assert f"ExecStart={tmp_path}/sbin/gridgated --config {configuration}\n" in unit and "$MAINPID" in unit
    assert (tmp_path / "sbin/gridgated").resolve().with_name("gridgate-runner").exists()
    assert (tmp_path / "share/doc/gridgate/wsdl/gridgate.wsdl").exists()
