"""A job's folder."""
from email.utils import parsedate_to_datetime

from arc.arex import shell, waiting


def found(arex, path, depth):
    """The size of each entry by its href, or None for a folder."""
    entries = arex.ok("PROPFIND", path, "<propfind xmlns='DAV:'><allprop/></propfind>", 207, Depth=depth).xml
    assert all(parsedate_to_datetime(each.findtext(".//{DAV:}getlastmodified")).year > 2000 for each in entries)
    return [(each.findtext("{DAV:}href").partition("/session")[2], each.findtext(".//{DAV:}getcontentlength"),
             each.find(".//{DAV:}collection") is not None) for each in entries]


def test_uploads_may_be_chunked_empty_or_in_folders_and_the_program_needs_no_mode(arex):
    id = arex.submit("&(executable=job.sh)(stdout=out)(inputfiles=(job.sh /there/job.sh)('sub/in put' '')(empty ''))")
    arex.ok("PUT", f"jobs/{id}/session/job.sh", iter([b"#!/bin/sh\n", b"cat sub/* empty"]),
            Content_Type="application/json")
    arex.ok("PUT", f"jobs/{id}/session/sub/in%20put", "data", If_None_Match="*")
    assert arex.state(id) == "PREPARING"
    arex.ok("PUT", f"jobs/{id}/session/empty", iter([]))
    assert arex.finish(id) == "FINISHED" and arex.read(id) == "data"


def test_listings_show_what_an_ended_job_has_made(arex):
    id = arex.submit(shell("mkdir results; echo 42 >'results/a b'; seq 9000",
                           "(inputfiles=(in '')(both ''))(outputfiles=(both '')(results/ '')(never ''))"))
    arex.upload(id, "in", "x")
    assert arex.ok("GET", f"jobs/{id}/session").json == {"file": ["in"], "dir": []}
    arex.upload(id, "both", "xy")
    assert arex.finish(id) == "FINISHED"
    session = f"jobs/{id}/session"
    assert arex.ok("GET", session).json == {"file": ["both", "err", "out"], "dir": ["results"]}
    assert arex.ok("GET", session + "/results").json == arex.ok("GET", session + "/results/").json
    listing = arex.ok("GET", session + "/results", Accept="text/xml").xml
    assert (listing.tag, listing[0].text, listing[0].get("size")) == ("list", "a b", "3")
    assert found(arex, session, "0") == [("/", None, True)]
    assert found(arex, session + "/results", "1") == [("/results/", None, True), ("/results/a b", "3", False)]
    assert found(arex, session + "/both", "1") == [("/both", "2", False)]

    assert arex.read(id, "results//a%20b") == "42\n" and arex.read(id, "in") == "x"
    assert arex.ok("GET", session + "/out", Accept_Encoding="gzip").content.endswith(b"9000\n")
    assert arex.ok("GET", session + "/out", status=206, Range="bytes=2-4").content == b"2\n3"
    arex.ok("DELETE", session + "/out")
    assert {arex.send(method, session + "/out").status for method in ("GET", "HEAD", "PROPFIND", "DELETE")} == {404}


def test_no_path_leads_out_of_the_folder(arex):
    id = arex.submit(shell("ln -s /etc/passwd file; ln -s /etc folder"))
    arex.finish(id)
    for path in ("file", "folder", "folder/passwd", "../control/script", "%2e%2e/control/"):
        for method in ("GET", "PROPFIND"):
            assert arex.send(method, f"jobs/{id}/session/{path}").status in (400, 404), (method, path)
    assert arex.send("PUT", f"jobs/{arex.submit(waiting())}/session/../control/x", "x").status == 400
