"""The site in nested GLUE2."""
from arc.arex import Arex, waiting
from harness.rest import ok


def test_there_is_a_share_for_each_queue_and_vo(arc_site, pki):
    arex = Arex(arc_site.caller(pki.voms_proxy(pki.user("Member"), "/alpha/Role=NULL")))
    arex.submit(waiting("(queue=long)"))
    service = arex.ok("GET", "info?schema=glue2").json["Domains"]["AdminDomain"]["Services"]["ComputingService"]
    shares = {each["ID"].rpartition(":")[2]: each for each in service["ComputingShare"]}
    assert set(shares) == {"short", "long", "short_alpha", "long_alpha"}
    assert [shares[name]["StagingJobs"] for name in ("short_alpha", "long_alpha")] == ["0", "1"]
    assert shares["long_alpha"]["MappingPolicy"]["Rule"] == "vo:Alpha" and "MappingPolicy" not in shares["long"]
    assert int(shares["long"]["MaxMainMemory"]) == arc_site.one.list("hosts")[0]["TotalMemory"] // 2**20
    assert service["ComputingEndpoint"]["URL"] == arc_site.url + "arex"

    manager = service["ComputingManager"]
    assert manager["TotalSlots"] == "16" and int(manager["WorkingAreaFree"]) >= 0
    published = ["-".join(each[name] for name in ("AppName", "AppVersion") if name in each)
                 for each in manager["ApplicationEnvironments"]["ApplicationEnvironment"]]
    assert published == ok(arex.caller, "GET", "me")["RuntimeEnvironments"] == [
        "APPS/FIT-2.10", "APPS/FIT-2.9", "ENV/GLITE", "ENV/PROXY"]
    document = arex.ok("GET", "info", Accept="text/xml, application/json").xml
    assert document.tag == "InfoRoot" and document.findtext(".//{*}InterfaceName") == "org.nordugrid.arcrest"
