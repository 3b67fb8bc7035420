// What users and operators write, from its text to its translation for every backend.
#include "ardl/reservation_definition.h"
#include "backends/catalogue.h"
#include "backends/translation.h"
#include "config/map_file.h"
#include "config/settings_file.h"
#include "forms/arc_job.h"
#include "forms/arc_request.h"
#include "forms/batch_script.h"
#include "forms/json_jobs.h"
#include "forms/json_reservation.h"
#include "jsdl/credentials.h"
#include "jsdl/job_definition.h"
#include "jsdl/sweep.h"
#include "target.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate::fuzz {
namespace {

// The site that the seeds are written for.
Settings siteWith(const std::string& backend) {
    Settings settings;
    settings.backend = backend;
    settings.timezone = "Europe/Warsaw";
    settings.allowNativeSpecification = true;
    settings.fileSystems = {{"SCRATCH", "/scratch"}};
    settings.jobCategories = {{"plain", {}}};
    settings.local = {.cpus = 64, .memory = Bytes{64 * kGiB}};
    settings.gridEngine.fixedEnvironments = {{"4", "mpi4"}};
    return settings;
}

KnownHosts siteHosts() {
    std::vector<HostInfo> hosts(3);
    for (size_t i = 0; i < hosts.size(); ++i) {
        hosts[i].hostName = fmt::format("n{}", i + 1);
        hosts[i].cpuArch = "x86_64";
        hosts[i].osName = "linux";
        hosts[i].state = HostState::up;
        hosts[i].cpuCount = 32;
        hosts[i].totalMemory = hosts[i].totalSwap = Bytes{64 * kGiB};
    }
    return std::make_shared<const std::vector<HostInfo>>(hosts);
}

template <class Request>
void translate(const Request& request, const Settings& settings, const KnownHosts& hosts) {
    const Account account{"ann", "/home/ann", {"physics"}};
    unlessRefused([&] {
        const std::unique_ptr<Translator> translator = makeTranslator(settings);
        if constexpr (std::is_same_v<Request, JobRequest>) {
            return previewJob(request, account, hosts, settings, *translator);
        } else {
            return previewReservation(request, account, hosts, parseTime("2031-03-04T09:00:00Z").value(), *translator);
        }
    });
}

template <class Request>
void readAndTranslate(std::string_view text, Request (*read)(const xml::Element&, const Strings&)) {
    const std::optional<xml::Element> document = unlessRefused([&] { return xml::parse(text); });
    if (!document) return;
    const std::optional<Request> request = unlessRefused([&] { return read(*document, {"urn:ignored"}); });
    if (!request) return;
    // A document is stored as it is serialised, and read again later.
    expect(read(xml::parse(xml::serialise(*document), xml::kNoLimits), {"urn:ignored"}) == *request, "another meaning");
    for (const std::string& backend : backendNames()) {
        for (const KnownHosts& hosts : {KnownHosts(), siteHosts()}) translate(*request, siteWith(backend), hosts);
    }
}

}  // namespace

void translateSamples(const Settings& settings, const std::vector<HostInfo>& hosts) {
    const auto known = std::make_shared<const std::vector<HostInfo>>(hosts);
    JobRequest job;
    job.program.executable.text = "true";
    job.resources.cpus = 8;
    job.resources.memory = MinimumSize{{kGiB}};
    ReservationRequest reservation;
    reservation.window.duration = Seconds(600);
    reservation.slots = 8;
    for (const char* system : {"", "linux"}) {
        job.resources.operatingSystem = reservation.operatingSystem = system;
        translate(job, settings, known);
        translate(reservation, settings, known);
    }
    reservation.slots.reset();
    reservation.hosts = {"n1"};
    translate(reservation, settings, known);
}

FUZZ_TARGET(jsdl) {
    readAndTranslate(input, jsdl::read);
}

FUZZ_TARGET(sweep) {
    unlessRefused([&] {
        xml::Element document = xml::parse(input);
        const jsdl::Sweep sweep(document, {});
        readAndTranslate(xml::serialise(sweep.member(sweep.numbers().last())), jsdl::read);
        jsdl::maskCredentials(document);
        return jsdl::Sweep(document, {}).member(sweep.numbers().first());
    });
}

FUZZ_TARGET(ardl) {
    readAndTranslate(input, ardl::read);
}

FUZZ_TARGET(json) {
    const auto readWith = [](auto read) {
        return [read](const xml::Element& made) {
            read(made, {});
            readAndTranslate(xml::serialise(made), read);
        };
    };
    unlessRefused([&] {
        const jsdl::Batch batch = forms::readJsonJobs(input, 64).batch;
        for (int64_t place = 0; place < batch.size; ++place) batch.with(place, readWith(jsdl::read));
        return true;
    });
    unlessRefused([&] {
        forms::withJsonReservation(input, 64, readWith(ardl::read));
        return true;
    });
}

FUZZ_TARGET(script) {
    for (const std::string& name : namesOf(ScriptDialect{})) {
        unlessRefused([&] {
            const auto draft = forms::readBatchScript(input, "job.sh", parseName<ScriptDialect>(name), {});
            draft->beginFlags();
            draft->finish();
            readAndTranslate(xml::serialise(draft->document()), jsdl::read);
            return true;
        });
    }
    unlessRefused([&] { return forms::readBatchScript(input, "job.sh", std::nullopt, {}) != nullptr; });
}

FUZZ_TARGET(arc) {
    if (!forms::isArcJob(input)) return;
    unlessRefused([&] {
        const auto draft = forms::readArcJob(input, {}).draft;
        draft->beginFlags();
        draft->finish();
        readAndTranslate(xml::serialise(draft->document()), jsdl::read);
        return true;
    });
}

FUZZ_TARGET(arc_request) {
    const auto batch = unlessRefused([&] { return forms::readArcRequest(input, {}); });
    for (int64_t place = 0; batch && place < batch->size; ++place) {
        unlessRefused([&] {
            batch->with(place, [](const xml::Element& each) { readAndTranslate(xml::serialise(each), jsdl::read); });
            return true;
        });
    }
}

FUZZ_TARGET(gridmap) {
    for (const MapKind kind : {MapKind::Accounts, MapKind::Bans}) {
        for (const MapLine& line : parseMapFile(input, kind).lines)
            coversAccount(line.account, comparableName(line.name));
    }
}

FUZZ_TARGET(settings) {
    std::optional<Settings> settings = unlessRefused([&] { return parseSettings(input, "/etc/gridgate.toml"); });
    if (!settings) return;
    for (const std::string& backend : backendNames()) {
        settings->backend = backend;
        translateSamples(*settings, *siteHosts());
    }
}

}  // namespace gridgate::fuzz
