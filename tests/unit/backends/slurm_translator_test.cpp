#include "backends/slurm/translator.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"

namespace gridgate::test {

static std::string sbatchOptions(const JobRequest& request) {
    Settings settings;
    settings.allowNativeSpecification = true;
    const std::string script =
        previewJob(request, {"ann", "/home/ann", {"users"}}, nullptr, settings, slurm::SlurmTranslator(settings));
    Strings options;
    for (const std::string_view line : split(script, "\n")) {
        if (line.starts_with("#SBATCH ")) options.emplace_back(line.substr(8));
    }
    return join(options, " ");
}

static std::string scontrolLine(std::string_view resources) {
    const Settings settings;
    return previewReservation(reservationOf(resources), {"ann", "/home/ann", {"users"}}, nullptr, Time(),
                              slurm::SlurmTranslator(settings));
}

TEST(everySlurmJobHasWhatTheServiceReliesOn) {
    CHECK_EQUAL(sbatchOptions(jobOf(application())),
                "--job-name=gridgate --comment=gridgate:0000000000000000:ann --nodes=1 --chdir=/JOB_FOLDER/work "
                "--output=/JOB_FOLDER/control/log --error=/JOB_FOLDER/control/log --open-mode=append --no-requeue "
                "--propagate=NONE --export=ALL");
}

TEST(slurmsMemoryMeetsBothTheTotalAndTheHostsShare) {
    const std::string sizes =
        "<TotalPhysicalMemory>8388608</TotalPhysicalMemory>"
        "<IndividualPhysicalMemory>3145728</IndividualPhysicalMemory>";
    CHECK_CONTAINS(sbatchOptions(jobNeeding(sizes + "<TotalResourceCount>2</TotalResourceCount>")), "--mem=4M");
    CHECK_CONTAINS(sbatchOptions(jobNeeding(sizes + "<TotalResourceCount>4</TotalResourceCount>")), "--mem=3M");
    CHECK_CONTAINS(sbatchOptions(jobNeeding(sizes + "<TotalCPUCount>2</TotalCPUCount>")), "--mem-per-cpu=4M");
    CHECK_FAILS(sbatchOptions(jobNeeding(sizes + "<TotalCPUCount>4</TotalCPUCount>")), Unsupported,
                "TotalResourceCount");
}

TEST(slurmsGenericResourcesNeedANumberOfNodes) {
    JobRequest request = jobNeeding("<TotalCPUCount>4</TotalCPUCount>");
    request.resources.consumables["gres/gpu"] = 3;
    CHECK_FAILS(sbatchOptions(request), Unsupported, "TotalResourceCount");
    request.resources.hosts = 2;
    CHECK_CONTAINS(sbatchOptions(request), "--gres=gpu:2");
}

TEST(nativeSlurmOptionsOverrideNothingHoweverTheyAreSpelt) {
    JobRequest request = jobOf(application());
    for (const char* text : {"--comment=x", "--comm=x", "-o x", "--qos=a --arr=1-9", "--requeue", "--wrap=x", "hetjob",
                             "--", "--=x", "--qos='a", "--partition=other", "--export=NONE"}) {
        request.nativeSpecification = text;
        CHECK_FAILS(sbatchOptions(request), Unsupported, "NativeSpecification");
    }
    request.nativeSpecification = "--qos=high --contiguous\n--mem=1G";
    CHECK(sbatchOptions(request).ends_with("--qos=high --contiguous --mem=1G"));
}

TEST(noTextInAJobAddsASlurmOption) {
    Strings pieces = awkwardPieces();
    pieces.emplace_back("\n#SBATCH --hold\n");
    const size_t usual = words(sbatchOptions(jobOf(application()))).size();
    CHECK(forAllTexts(pieces, [&](const std::string& text) {
        JobRequest request = jobOf(application());
        request.name = request.description = text;
        request.program.arguments = {{text}};
        return words(sbatchOptions(request)).size() == usual;
    }));
}

TEST(aSlurmTranslationNeedsNoHostList) {
    const std::string hosts = "<CandidateHosts><HostName>n1</HostName><HostName>n2</HostName></CandidateHosts>";
    const std::string slots = "<ReservedSlotsCount>64</ReservedSlotsCount>";
    CHECK_CONTAINS(sbatchOptions(jobNeeding(hosts)), "--exclude=UNSUITABLE_HOSTS");
    CHECK_CONTAINS(scontrolLine(hosts), "Nodes=n1,n2");
    CHECK_CONTAINS(scontrolLine(slots + hosts), "Nodes=SUITABLE_HOSTS");
    CHECK_EQUAL(scontrolLine(slots),
                "TZ=UTC scontrol create reservation ReservationName=gg_0000000000000000 StartTime=2031-03-04T10:00:00 "
                "EndTime=2031-03-04T11:30:00 Users=ann TRES=cpu=64\n");
}

}  // namespace gridgate::test
