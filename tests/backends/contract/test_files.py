from harness.documents import job, script, text
from harness.records import printed_by

BOTH_STREAMS = "echo out; echo err >&2"


def paths(**elements):
    return "".join(f"<p:{element}>{text(path)}</p:{element}>" for element, path in elements.items())


def test_each_job_starts_in_its_own_folder_with_empty_input(service):
    first, second = (service.submit(script(f"cat; echo {word} >>made")) for word in ("one", "two"))
    assert [service.finish(each)["Outcome"] for each in (first, second)] == ["Succeeded"] * 2
    assert [service.output(each, "made") for each in (first, second)] == ["one\n", "two\n"]
    assert service.output(first) == ""


def test_input_output_and_error_are_the_files_named(service, folder):
    source, output, error = (folder / f"{name} %j $(jobid) 'é'" for name in ("in", "out", "err"))
    source.write_bytes(bytes(range(256)))
    activity = service.submit(script("cat; echo err >&2", posix=paths(Input=source, Output=output, Error=error)))
    assert service.finish(activity)["Outcome"] == "Succeeded"
    assert output.read_bytes() == bytes(range(256))
    assert error.read_text() == "err\n"


def test_output_and_error_may_share_a_file(service):
    activity = service.submit(script(f"{BOTH_STREAMS}; echo more", posix=paths(Output="log", Error="./log")))
    service.finish(activity)
    assert service.output(activity, "log") == "out\nerr\nmore\n"


def test_relative_files_are_in_the_working_directory(service, folder):
    (folder / "in").write_text("read\n")
    posix = paths(Input="in", Output="out", Error="err", WorkingDirectory=folder)
    service.finish(service.submit(script("pwd -P; cat; echo err >&2", posix=posix)))
    assert (folder / "out").read_text() == f"{folder.resolve()}\nread\n"
    assert (folder / "err").read_text() == "err\n"


def test_a_relative_working_directory_is_made_in_the_jobs_folder(service):
    activity = service.submit(script(f"echo here >made; {BOTH_STREAMS}", posix=paths(WorkingDirectory="a/b")))
    service.finish(activity)
    assert service.output(activity, "a/b/made") == "here\n"
    assert service.output(activity) == "out\n"


def test_a_relative_executable_is_sought_in_the_jobs_folder_and_then_on_the_path(service_with):
    service = service_with("job_prologue = 'cp /bin/echo uname'")
    assert printed_by(service, job("uname", "from the folder")) == "from the folder\n"
    assert printed_by(service, job("basename", "/from/path")) == "path\n"


def test_a_relative_executable_is_sought_on_the_jobs_own_path(service, folder):
    (folder / "greet").write_text("#!/bin/sh\necho hello\n")
    (folder / "greet").chmod(0o755)
    assert printed_by(service, job("greet", environment={"PATH": folder})) == "hello\n"


def test_paths_may_be_relative_to_the_sites_file_systems(service_with, folder):
    service = service_with(f'file_systems.SCRATCH = "{folder}"')
    (folder / "in").write_text("read\n")
    posix = """<p:Argument filesystemName="SCRATCH">argument</p:Argument>
               <p:Input filesystemName="SCRATCH">in</p:Input>
               <p:Output filesystemName="SCRATCH">out</p:Output>
               <p:Environment name="WHERE" filesystemName="SCRATCH"/>"""
    service.finish(service.submit(script('cat; echo "$0 $WHERE"', posix=posix,
                                         resources='<FileSystem name="SCRATCH"/>')))
    assert (folder / "out").read_text() == f"read\n{folder}/argument {folder}\n"


def test_a_file_system_that_the_site_lacks_is_refused(service):
    refusal = service.refusal("submit", "-", input=job("true", resources='<FileSystem name="TAPE"/>'))
    assert "FileSystem" in refusal and "TAPE" in refusal
