#include "backends/pbs/translator.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"

namespace gridgate::test {

static Settings pbsSite() {
    Settings settings;
    settings.allowNativeSpecification = true;
    settings.pbs.architectures = {{"x86_64", "cpu=zen"}};
    return settings;
}

static std::string pbsScript(const JobRequest& request, const Settings& settings = pbsSite()) {
    return previewJob(request, {"ann", "/home/ann", {"users"}}, nullptr, settings, pbs::PbsTranslator(settings));
}

static std::string pbsOptions(const JobRequest& request, const Settings& settings = pbsSite()) {
    const std::string script = pbsScript(request, settings);
    Strings options;
    for (const std::string_view line : split(script, "\n")) {
        if (line.starts_with("#PBS ")) options.emplace_back(line.substr(5));
    }
    return join(options, " ");
}

static std::string pbsRsubLine(std::string_view resources) {
    const Settings settings = pbsSite();
    return previewReservation(reservationOf(resources), {"ann", "/home/ann", {"users"}}, nullptr, Time(),
                              pbs::PbsTranslator(settings));
}

static JobRequest pbsJobWith(const std::function<void(JobRequest&)>& change) {
    JobRequest request = jobOf(application());
    change(request);
    return request;
}

TEST(everyPbsJobHasWhatTheServiceReliesOn) {
    CHECK_EQUAL(pbsOptions(jobOf(application())),
                "-N gridgate -l select=1:ncpus=1 -o /JOB_FOLDER/control/log -j oe -S /bin/sh -r n -m n");
}

TEST(pbsChunksAreHostsIfTheirNumberIsKnownAndOtherwiseProcesses) {
    const auto optionsFor = [](std::string_view resources) { return pbsOptions(jobNeeding(resources)); };
    CHECK_CONTAINS(optionsFor("<TotalCPUCount>4</TotalCPUCount><TotalPhysicalMemory>4194305</TotalPhysicalMemory>"),
                   "select=4:ncpus=1:mem=2mb -l place=free ");
    CHECK_CONTAINS(optionsFor("<TotalCPUCount>8</TotalCPUCount><IndividualCPUCount>4</IndividualCPUCount>"
                              "<ExclusiveExecution>true</ExclusiveExecution>"
                              "<IndividualPhysicalMemory>1048576</IndividualPhysicalMemory>"),
                   "select=2:ncpus=4:mem=1mb:mpiprocs=4 -l place=scatter:exclhost ");
    CHECK_FAILS(optionsFor("<TotalCPUCount>2</TotalCPUCount><IndividualPhysicalMemory>9</IndividualPhysicalMemory>"),
                Unsupported, "IndividualPhysicalMemory needs TotalResourceCount");
}

TEST(pbsChunksAddUpToWhatWasAskedFor) {
    CHECK(forAllNumbers(0, 8000, [](int64_t seed) {
        const int64_t hosts = seed % 20 + 1;
        const int64_t cpus = hosts + seed / 20 % 20;
        const int64_t gpus = seed / 400;
        const std::string options = pbsOptions(pbsJobWith([&](JobRequest& request) {
            request.resources.hosts = hosts;
            request.resources.cpus = cpus;
            request.resources.consumables["ngpus"] = gpus;
        }));
        std::map<std::string_view, int64_t> sums;
        for (const std::string_view chunk : split(split(split(options, "select=").at(1), " ").front(), "+")) {
            const int64_t count = parseNumber(split(chunk, ":").front()).value();
            sums["chunks"] += count;
            for (const std::string_view term : split(chunk, ":"))
                sums[split(term, "=").front()] += count * parseNumber(split(term, "=").back()).value();
        }
        return sums["chunks"] == hosts && sums["ncpus"] == cpus && sums["ngpus"] == gpus;
    }));
}

TEST(aPbsChunkHoldsWholeProcesses) {
    JobRequest request = jobNeeding("<TotalCPUCount>12</TotalCPUCount>");
    request.spmd = Spmd{.variation = "MPI", .processes = 3, .processesPerHost = {}, .cpusEach = 4};
    CHECK_CONTAINS(pbsOptions(request), "select=3:ncpus=4:mpiprocs=1:ompthreads=4 -l place=free");
    request.resources.hosts = 2;
    CHECK_CONTAINS(pbsOptions(request),
                   "select=1:ncpus=8:mpiprocs=2:ompthreads=4+1:ncpus=4:mpiprocs=1:ompthreads=4 -l place=scatter");
}

TEST(pbsPlatformsAndPropertiesAreTermsOfEachChunk) {
    JobRequest request = jobOf(application());
    request.resources.operatingSystem = "linux";
    request.resources.architecture = "x86";
    request.resources.nodeProperties = {"fast", "rack=r1"};
    CHECK_CONTAINS(pbsOptions(request), "select=1:ncpus=1:fast=True:rack=r1:arch=linux:cpu=zen ");
    CHECK_FAILS(pbsOptions(request, {}), Unsupported, "pbs.architectures");
    for (const char* property : {"a:ncpus=9", "a=b+9", "a=", "=a", "NCPUS=9", "host=n1"}) {
        request.resources.nodeProperties = {property};
        CHECK_FAILS(pbsOptions(request), Unsupported, "NodeProperty");
    }
}

TEST(aPbsReservationIsAQueueThatOnlyItsIdLeadsTo) {
    JobRequest request = pbsJobWith([](JobRequest& each) { each.reservation = "R12.server.example"; });
    CHECK_CONTAINS(pbsOptions(request), "-q R12 ");
    request.queue = "short";
    CHECK_FAILS(pbsOptions(request), Unsupported, "Queue cannot go with Reservation");
    request.reservation.clear();
    request.queue = "short@elsewhere";
    CHECK_FAILS(pbsOptions(request), Unsupported, "Queue");
    request.queue = "M1";
    CHECK_FAILS(pbsOptions(request), Unsupported, "queue of a reservation");
    Settings settings;
    settings.queues = {"M1"};
    settings.pbs.chargesProjects = true;
    request.project = "physics";
    CHECK_CONTAINS(pbsOptions(request, settings), "-P physics -q M1 ");
}

TEST(nativePbsOptionsCannotUndoGridgatesOwn) {
    const auto optionsWith = [](const char* native) {
        return pbsOptions(pbsJobWith([&](JobRequest& request) { request.nativeSpecification = native; }));
    };
    CHECK_CONTAINS(optionsWith("-l filesystems=home:eagle -W depend=afterok:1.s"),
                   "-m n -l filesystems=home:eagle -W depend=afterok:1.s");
    for (const char* native :
         {"-o /x", "-J 1-9", "-q R1", "-r y", "-k oe", "-u root", "-I", "-lselect=9", "-l a=1,Select=9", "-l nodes=2",
          "-W block=true", "-W umask=22,Output_Path=/x", "-p", "-l a=1\\"})
        CHECK_FAILS(optionsWith(native), Unsupported, "NativeSpecification");
}

TEST(noTextBecomesAPbsDirectiveOrALineThatQsubRefuses) {
    Strings pieces = awkwardPieces();
    pieces.insert(pieces.end(), {"\n#PBS -q x\n", "\r\n", "\r"});
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        const std::string script = pbsScript(pbsJobWith([&](JobRequest& request) {
            request.name = request.description = text;
            request.program.arguments = {{text}};
        }));
        return split(script, "\n#PBS").size() == 8 && !contains(script, "\r\n");
    }));
}

TEST(aPbsReservationIsAskedForInUtcAndWithdrawnIfUndecided) {
    CHECK_EQUAL(pbsRsubLine("<ReservedSlotsCount>3</ReservedSlotsCount><UserName>bob</UserName>"),
                "TZ=UTC pbs_rsub -N gg_0000000000000000 -R 203103041000.00 -E 203103041130.00 -l select=3:ncpus=1 "
                "-l place=free -U ann,bob -I -20\n");
    CHECK_CONTAINS(pbsRsubLine("<CandidateHosts><HostName>a</HostName><HostName>b</HostName></CandidateHosts>"),
                   "select=1:ncpus=ALL_CPUS:host=a+1:ncpus=ALL_CPUS:host=b");
    CHECK_FAILS(pbsRsubLine("<ReservedSlotsCount>1</ReservedSlotsCount><GroupName>users</GroupName>"), Unsupported,
                "GroupName");
}

}  // namespace gridgate::test
