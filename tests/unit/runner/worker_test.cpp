// What a service that has been taken over could ask of the runner.
#include "runner/worker.h"

#include <thread>

#include "runner/privileged.h"
#include "support/test_system.h"
#include "system/runner_protocol.h"

namespace gridgate::test {
namespace {

// The answer to one request, as one line.
std::string askedOf(const std::function<void(const Channel&)>& serve, const Strings& request) {
    auto ends = Channel::newPair();
    const std::jthread runner([&] { serve(Channel(std::move(ends.second))); });
    const Channel service(std::move(ends.first));
    service.send({request});
    return join(service.receive(kMiB).value().words, " ");
}

std::string askedOfWorker(const runner::Rights& rights, const Strings& request) {
    Settings settings;
    settings.backend = "slurm";
    return askedOf([&](const Channel& channel) { runner::work(settings, rights, channel); }, request);
}

}  // namespace

TEST(aWorkerRunsOnlyItsProgramsAndTakesOnlyHarmlessVariables) {
    const runner::Rights rights{.programs = {"env"}};
    CHECK_CONTAINS(askedOfWorker(rights, {"Run", "60000", "", "", "1", "id"}), "does not run id");
    CHECK_CONTAINS(askedOfWorker(rights, {"Run", "60000", "", "", "1", "/usr/bin/env"}), "does not run");
    const std::string printed = askedOfWorker(rights, {"Run", "60000", "", "", "1", "env", "LD_PRELOAD", "planted",
                                                       "SLURM_CONF", "planted", "PATH", "planted", "TZ", "UTC"});
    CHECK(contains(printed, "TZ=UTC") && !contains(printed, "planted"));
}

TEST(aWorkerTouchesOnlyItsAccountsFolder) {
    TestSystem system;
    const runner::Rights rights{.folder = system.folder / "ann"};
    system.makeFolder(rights.folder);
    CHECK_EQUAL(askedOfWorker(rights, {"Write", rights.folder / "file", "text"}), kRunnerDone);
    for (const Path& path : {system.folder / "anne/file", rights.folder / "../file", Path("file")}) {
        for (const char* request :
             {"MakeFolder", "Write", "Read", "ReadLink", "List", "MakeLink", "Touch", "TryWriting", "SpaceIn",
              "FactsInside", "ReadInside", "ListInside", "WriteDraft", "CloseDraft", "Remove"})
            CHECK_CONTAINS(askedOfWorker(rights, {request, path, "x", "x", "Discard"}), "is outside");
    }
    CHECK_CONTAINS(askedOfWorker(rights, {"StartScript", rights.folder / "file", rights.folder / "log"}),
                   "only the local backend");
    CHECK_CONTAINS(askedOfWorker(rights, {"StartTransfers"}), "only a job's account");
    CHECK_CONTAINS(askedOfWorker(rights, {"WriteDraft", rights.folder, "file", "../../x", "0", ""}), "no label");
    CHECK_CONTAINS(askedOfWorker(rights, {"BecomeUser", "root"}), "needs root");

    const runner::Rights linked{.folder = system.folder / "bob"};
    system.makeLink(linked.folder, rights.folder);
    CHECK_CONTAINS(askedOfWorker(linked, {"Read", linked.folder / "file"}), "not a folder of that account's");
}

TEST(rootOpensOnlyConfiguredFilesAndBecomesNoSystemAccount) {
    const Settings settings;
    const auto serve = [&](const Channel& channel) { runner::serveAsRoot(settings, {}, channel); };
    CHECK_CONTAINS(askedOf(serve, {"OpenSiteFile", "/etc/passwd"}), "not a configured file");
    CHECK_CONTAINS(askedOf(serve, {"Read", "/etc/passwd"}), "not done as root");
    CHECK_CONTAINS(askedOf(serve, {"BecomeOperator", "root"}), "there is no account");
    for (const char* account : {"root", "daemon", "nobody"})
        CHECK_CONTAINS(askedOf(serve, {"BecomeUser", account}), "system account");
}

}  // namespace gridgate::test
