from harness.documents import script


def test_a_file_is_staged_in_before_the_job_and_another_out_after_it(service, folder):
    (folder / "source").write_text("quiet\n")
    staging = f"""
        <DataStaging><FileName>in</FileName><Source><URI>file://{folder}/source</URI></Source></DataStaging>
        <DataStaging><FileName>out</FileName><Target><URI>file://{folder}/target</URI></Target></DataStaging>"""
    ended = service.finish(service.submit(script("tr a-z A-Z <in >out", extensions=staging)))
    assert ended["Outcome"] == "Succeeded", ended
    assert (folder / "target").read_text() == "QUIET\n"
