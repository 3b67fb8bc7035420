#include "backends/catalogue.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"

namespace gridgate::test {

static std::string condorDescription(const JobRequest& request, const Path& folder = "/jobs/ann/ab12") {
    Settings settings;
    settings.backend = "htcondor";
    settings.allowNativeSpecification = true;
    const Launch launch{"ab12", {"ann", "/home/ann", {"users"}}, {folder}, request};
    return translateJob(launch, settings, *makeTranslator(settings)).description;
}

static std::string condorDescriptionWith(const std::string& nativeOptions) {
    JobRequest request = jobNeeding("");
    request.nativeSpecification = nativeOptions;
    return condorDescription(request);
}

TEST(aSubmitDescriptionNamesTheWrapperAndQueuesOneJob) {
    const std::string text = condorDescription(jobNeeding(""));
    CHECK_CONTAINS(text, "\nexecutable = /bin/sh\narguments = /jobs/ann/ab12/control/script\n");
    CHECK_CONTAINS(text, "\nMY.GridgateId = \"ab12\"\n");
    CHECK(text.ends_with("\nrequirements = (MY.NumJobStarts == 0)\nqueue\n"));
    CHECK_FAILS(condorDescription(jobNeeding(""), "/$(jobs)/ann/ab12"), Unsupported, "jobs_dir");
}

TEST(htCondorIsAskedForTheLargerMemoryOnOneHost) {
    const std::string text =
        condorDescription(jobNeeding("<IndividualCPUCount>3</IndividualCPUCount><IndividualPhysicalMemory>2097153"
                                     "</IndividualPhysicalMemory><TotalPhysicalMemory>1048576</TotalPhysicalMemory>"));
    CHECK_CONTAINS(text, "\nrequest_cpus = 3\nrequest_memory = 3M\n");
    CHECK_FAILS(
        condorDescription(jobNeeding("<IndividualCPUCount>2</IndividualCPUCount><TotalCPUCount>4</TotalCPUCount>")),
        Unsupported, "IndividualCPUCount needs 2 hosts");
}

TEST(namesThatHtCondorWouldMisreadAreRefused) {
    const auto describe = [](void (*change)(Resources&)) {
        JobRequest request = jobNeeding("");
        change(request.resources);
        return condorDescription(request);
    };
    CHECK_FAILS(describe([](Resources& r) { r.nodeProperties = {"big-mem"}; }), Unsupported, "NodeProperty");
    CHECK_FAILS(describe([](Resources& r) { r.candidateHosts = {"a\"b"}; }), Unsupported, "HostName");
    CHECK_FAILS(describe([](Resources& r) { r.consumables["Memory"] = 1; }), Unsupported, "Resource Memory");
    CHECK_FAILS(describe([](Resources& r) { r.architecture = "sparc"; }), Unsupported, "CPUArchitecture");
    CHECK_FAILS(describe([](Resources& r) { r.operatingSystem = "aix"; }), Unsupported, "OperatingSystem");
}

TEST(nativeSubmitCommandsNeverOverrideTheService) {
    CHECK_CONTAINS(condorDescriptionWith("request_gpus=1\n+Site = \"x\""), "\nrequest_gpus = 1\nMY.Site = \"x\"\n");
    CHECK_CONTAINS(condorDescriptionWith("Requirements = a || b"), "== 0) && MY.GridgateRequirements\n");
    for (const char* line : {"queue 2", "queue = 2", "Cluster = 1", "Iwd = /", "+iwd = \"/\"", "my.GridgateId = \"x\"",
                             "REQUEST_CPUS = 9", "+OnExitRemove = false", "include : x = y", "rank @=end",
                             "rank = $ENV(HOME)", "rank = 1 \\", "rank =", "+ = 1", "rank = 1\nrank = 2"}) {
        CHECK_FAILS(condorDescriptionWith(line), Unsupported, "NativeSpecification");
    }
}

TEST(noNameOrDescriptionAddsASubmitCommandOrAMacro) {
    JobRequest request = jobNeeding("");
    request.name = request.description = "x";
    const std::string plain = condorDescription(request);
    CHECK(forAllTexts(awkwardPieces(), [&](const std::string& text) {
        request.name = request.description = "x" + text;
        const std::string odd = condorDescription(request);
        const auto hasAsMany = [&](char c) { return std::ranges::count(odd, c) == std::ranges::count(plain, c); };
        return std::ranges::all_of(std::string_view("\n\r$\\"), hasAsMany);
    }));
}

}  // namespace gridgate::test
