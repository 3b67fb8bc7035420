"""Folders, wildcards and archives as inputs and outputs, and the files of a FileSweep."""
import io
import tarfile
import zipfile

import pytest

from harness.documents import JSDL
from harness.sweeps import member_ids, sweep, swept, values
from staging.jobs import UPLOAD, download, ends, failure, has_ended, listing, login_for, stage, staged, upload

LIST = "find . -type f ! -name 'std*' | sort"
MAKE = "mkdir -p out/deep; echo a >out/a.dat; echo b >'out/b #1.log'; echo c >out/deep/c.dat; touch out/.hidden.dat"


def files_in(folder):
    return sorted(str(each.relative_to(folder)) for each in folder.rglob("*") if each.is_file())


def unpacked(staging):
    return staging.replace("</DataStaging>", "<x:Unpack>true</x:Unpack></DataStaging>")


def tar_of(*entries):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, kind in entries:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, "/etc" if kind == tarfile.SYMTYPE else ""
            archive.addfile(entry)
    return packed.getvalue()


@pytest.mark.parametrize("scheme", ["file", "ftp", "sftp"])
def test_folders_and_wildcards_come_in_and_go_out(service, serve, scheme):
    server = serve(scheme)
    for name in ("a.dat", "b 1.log", "deep/c.dat"):
        server.put(f"data/{name}", name.encode())
    login = {"credential": login_for(server)}
    activity = ends(service, staged(
        f"{LIST}; {MAKE}", stage("all", server.url("data/"), **login),
        stage("some/", server.url("data/") + "*.dat", **login),
        stage("out", target=server.url("whole"), **login), stage("out/*.dat", target=server.url("part/"), **login)))
    assert service.output(activity).splitlines() == ["./all/a.dat", "./all/b 1.log", "./all/deep/c.dat", "./some/a.dat"]
    assert download(service, activity, "all/deep/c.dat") == b"deep/c.dat"
    assert files_in(server.root / "whole") == [".hidden.dat", "a.dat", "b #1.log", "deep/c.dat"]
    assert files_in(server.root / "part") == ["a.dat"]


def test_a_folder_of_over_a_thousand_files_goes_in_and_out(service, serve, folder):
    server = serve("file")
    for name in ("many/empty", "many/full"):
        (folder / name).mkdir(parents=True)
    for number in range(1200):
        (folder / f"many/full/{number} \u00e9").write_text(str(number))
    activity = service.submit(staged("test -d many/empty", stage("many/", target=server.url(), delete=True)),
                              "--input", folder / "many")
    has_ended(service, activity)
    assert len(files_in(server.root)) == 1200 and server.read("many/full/1199 \u00e9") == b"1199"
    assert sorted(listing(service, activity)) == ["stderr", "stdout"]


def test_inputs_are_chosen_by_wildcards_and_can_keep_their_paths(service):
    (service.folder / "in/sub").mkdir(parents=True)
    for name in ("in/a.csv", "in/b.txt", "in/sub/c.csv"):
        (service.folder / name).touch()
    printed = service.run("submit", "--wait", "--input", "in/*.csv", "--input-path", "in/sub/c.csv",
                          "--", "sh", "-c", LIST)
    assert printed.stdout.split() == ["./a.csv", "./in/sub/c.csv"]


def test_a_file_whose_name_looks_like_a_pattern_is_that_file(service, serve):
    server = serve("file")
    ends(service, staged("touch a1; cp in 'a[1]'", stage("in", server.put("b[1]", b"literal")),
                         stage("a[1]", target=server.url("out/"))))
    assert files_in(server.root / "out") == ["a[1]"] and server.read("out/a[1]") == b"literal"


def test_what_cannot_be_moved_is_said(service, serve, web):
    server = serve("file")
    assert "nothing matches *.dat" in failure(service, staged("true", stage("*.dat", target=server.url())))
    assert "pipe is neither" in failure(service, staged(f"{MAKE}; mkfifo out/pipe", stage("out", target=server.url())))
    assert server.read("out/a.dat") == b"a\n"
    assert "cannot list" in service.refusal("submit", "-", input=staged("true", stage("all/", web.url("data/"))))


def test_a_file_is_not_removed_if_the_folder_that_has_it_was_not_sent(service, serve):
    server = serve("file")
    blocked = server.put("file", b"") + "/out"
    document = staged(MAKE, stage("out", target=blocked), stage("out/a.dat", delete=True))
    activity = ends(service, document, "StagingFailed")
    assert download(service, activity, "out/a.dat") == b"a\n"


def test_an_archive_is_unpacked_beside_itself_and_nowhere_else(service, web):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("deep/a", "zipped")
    archive = stage("in/all.zip", web.put("all.zip", packed.getvalue()))
    activity = ends(service, staged("cat in/deep/a", unpacked(archive)))
    assert service.output(activity) == "zipped"
    for content, said in ((tar_of(("../control/x", tarfile.REGTYPE)), "outside its folder"),
                          (tar_of(("link", tarfile.SYMTYPE)), "not a plain file"), (b"just text", "cannot be read")):
        assert said in failure(service, staged("true", unpacked(stage("all.tgz", web.put("bad", content)))))


def file_sweep(function, tokens):
    return (f'<s:Assignment><FileSweep xmlns="http://schemas.ogf.org/jsdl/2009/03/file-sweep"><TemplateFile>'
            f'<FileName xmlns="{JSDL}">input</FileName></TemplateFile>{tokens}</FileSweep>{function}</s:Assignment>')


@pytest.mark.parametrize("is_uploaded", [True, False])
def test_a_file_sweep_fills_in_each_members_input(service, web, is_uploaded):
    template = b"\xff X XX Y X"
    document = swept(staged("true", stage("input", UPLOAD if is_uploaded else web.put("template", template))),
                     sweep(file_sweep(values("Y", "2"), '<FileToken value="X" assignDefault="none"/>'),
                           file_sweep(values("long", "er"), '<FileToken value="XX"/>')),
                     sweep(file_sweep(values("3"), '<FileToken value="Y"/>')))
    strict = document.replace("</FileName>", "</FileName><CreationFlag>overwrite</CreationFlag>", 1)
    service.run("validate", "--strict", "-", input=strict)
    activity = service.submit(document)
    if is_uploaded:
        upload(service, activity, "input", template)
    has_ended(service, activity)
    assert [download(service, each, "input") for each in member_ids(activity, 3)] == [
        b"\xff Y long Y Y", b"\xff 2 er Y 2", b"\xff none nonenone 3 none"]


def test_a_template_that_is_no_input_is_refused(service):
    document = swept(staged("true"), sweep(file_sweep(values(1), '<FileToken value="X"/>')))
    assert "no DataStaging brings that" in service.refusal("submit", "-", input=document)
