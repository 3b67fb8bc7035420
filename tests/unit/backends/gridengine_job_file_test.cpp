#include "backends/catalogue.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"

namespace gridgate::test {

// Every line that qsub would take for a directive.
static std::string qsubDirectives(const JobRequest& request, Settings settings = {}) {
    settings.backend = "gridengine";
    settings.allowNativeSpecification = true;
    const std::string text =
        previewJob(request, {"ann", "/home/ann", {"users"}}, nullptr, settings, *makeTranslator(settings));
    Strings directives;
    for (const std::string_view line : split(text, "\n")) {
        if (line.starts_with("#$")) directives.emplace_back(trim(line.substr(2)));
    }
    return join(directives, "\n");
}

static std::string qrsubLine(const ReservationRequest& request, const std::string& zone = "Europe/Warsaw") {
    Settings settings;
    settings.backend = "gridengine";
    settings.timezone = zone;
    return previewReservation(request, {"ann"}, nullptr, at("2031-01-01T00:00:00Z"), *makeTranslator(settings));
}

TEST(everyQsubScriptHasWhatTheServiceReliesOn) {
    CHECK_EQUAL(qsubDirectives(jobOf(application())),
                "-N gridgate\n-A gridgate_0000000000000000\n-wd /JOB_FOLDER/work\n-o /JOB_FOLDER/control/log\n"
                "-j y\n-S /bin/sh\n-r n");
}

TEST(qsubAmountsArePerSlotUnlessTheSiteSaysOtherwise) {
    JobRequest request = jobNeeding("<TotalCPUCount>3</TotalCPUCount>");
    request.resources.memory = MinimumSize{{kGiB}};
    request.resources.consumables = {{"matlab", 6}};
    CHECK_CONTAINS(qsubDirectives(request), "-pe smp 3\n-l mem_free=342M\n-l matlab=2\n");
    request.resources.consumables = {{"matlab", 4}};
    CHECK_FAILS(qsubDirectives(request), Unsupported, "per_job_resources");
    Settings settings;
    settings.gridEngine.parallelEnvironment = "mpi";
    settings.gridEngine.memoryResource = "h_vmem";
    settings.gridEngine.perJobResources = {"matlab"};
    CHECK_CONTAINS(qsubDirectives(request, settings), "-pe mpi 3\n-l h_vmem=342M\n-l matlab=4\n");
}

TEST(whatQsubCannotExpressIsRefusedByName) {
    CHECK_FAILS(qsubDirectives(jobNeeding("<IndividualDiskSpace>1</IndividualDiskSpace>")), Unsupported,
                "IndividualDiskSpace");
    CHECK_FAILS(qsubDirectives(jobOf(application("<p:MemoryLimit>1</p:MemoryLimit>"))), Unsupported, "MemoryLimit");
    CHECK_FAILS(qsubDirectives(jobNeeding("<TotalResourceCount>2</TotalResourceCount>")), Unsupported,
                "TotalResourceCount");
    JobRequest request = jobOf(application());
    request.queue = "a -A b";
    CHECK_FAILS(qsubDirectives(request), Unsupported, "Queue");
}

TEST(nativeQsubOptionsCannotReplaceTheServices) {
    JobRequest request = jobNeeding("<TotalCPUCount>2</TotalCPUCount>");
    for (const char* native : {"-A x", "-o x", "-r y", "-clear", "-@ file", "-q other", "-l a=1,q=other", "-pe mpi 2",
                               "-ac", "-ac -A", "-v a='b'", "word"}) {
        request.nativeSpecification = native;
        CHECK_FAILS(qsubDirectives(request), Unsupported, "NativeSpecification");
    }
    request.nativeSpecification = "-soft -l gpu=1 -p -5";
    CHECK_CONTAINS(qsubDirectives(request), "-soft -l gpu=1 -p -5\n-N");
}

TEST(noTextAddsAQsubDirective) {
    Strings pieces = awkwardPieces();
    pieces.emplace_back("\n#$ -A other\n");
    JobRequest request = jobOf(application());
    const size_t usual = words(qsubDirectives(request)).size();
    CHECK(forAllTexts(pieces, [&](const std::string& text) {
        request.name = request.description = text;
        request.program.arguments = {{text}};
        return words(qsubDirectives(request)).size() == usual;
    }));
}

TEST(qrsubIsGivenLocalTimesUnlessTheyOccurTwice) {
    const std::string_view slots = "<ReservedSlotsCount>4</ReservedSlotsCount>";
    CHECK_EQUAL(qrsubLine(reservationOf(slots)),
                "qrsub -a 203103041100.00 -e 203103041230.00 -N gridgate_0000000000000000 -pe smp 4 -u ann\n");
    CHECK_CONTAINS(
        qrsubLine(reservationOf(slots, "<StartTime>2031-10-26T00:30:00Z</StartTime><Duration>PT1H</Duration>")),
        "TZ=UTC qrsub -a 203110260030.00 -e 203110260130.00");
    CHECK_CONTAINS(qrsubLine(reservationOf("<CandidateHosts><HostName>n1</HostName></CandidateHosts>")),
                   "-q '*@n1' -pe smp 1- ");
}

}  // namespace gridgate::test
