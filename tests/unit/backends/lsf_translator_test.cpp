#include "backends/lsf/options.h"
#include "backends/lsf/translator.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"

namespace gridgate::lsf {

// Every line that bsub could take for a directive.
static Strings bsubLines(const JobRequest& request, Settings settings = {}) {
    settings.allowNativeSpecification = true;
    const std::string text =
        previewJob(request, {"ann", "/home/ann", {"users"}}, nullptr, settings, LsfTranslator(settings));
    Strings lines;
    for (const std::string_view line : split(text, "\n")) {
        if (trim(line).starts_with('#') && contains(line, "BSUB")) lines.emplace_back(line.substr(line.find('-')));
    }
    return lines;
}

// Those that a plain job does not have.
static std::string optionsFor(const JobRequest& request, const Settings& settings = {}) {
    const Strings usual = bsubLines(test::jobNeeding(""));
    Strings lines = bsubLines(request, settings);
    std::erase_if(lines, [&](const std::string& line) { return isAmong(line, usual); });
    return join(lines, " ");
}

static std::string amounts(const std::map<std::string, int64_t>& elements) {
    std::string text;
    for (const auto& [name, amount] : elements) text += fmt::format("<{0}>{1}</{0}>", name, amount);
    return text;
}

static std::string brsvaddFor(std::string_view resources, std::string_view window = test::kNinetyMinutes) {
    Settings settings;
    settings.timezone = "Europe/Warsaw";
    return previewReservation(test::reservationOf(resources, window), {"ann", "/home/ann", {"users"}}, nullptr,
                              test::at("2031-01-01T00:00:00Z"), LsfTranslator(settings));
}

TEST(everyJobHasItsTagAndIsNotRunAgain) {
    CHECK_EQUAL(bsubLines(test::jobNeeding("")), {"-J gridgate", "-Jd gridgate:0000000000000000",
                                                  "-cwd /JOB_FOLDER/work", "-o /JOB_FOLDER/control/log", "-rn"});
}

TEST(timeLimitsAreWholeMinutes) {
    JobRequest request = test::jobNeeding(amounts({{"IndividualCPUTime", 45}, {"TotalResourceCount", 2}}));
    request.wallTime = Seconds(2 * 86400 + 1);
    CHECK_EQUAL(optionsFor(request), "-W 48:01 -c 0:02 -n 2 -R \"span[ptile=1]\"");
}

TEST(memoryFollowsTheWayInWhichTheSiteCountsIt) {
    const JobRequest request =
        test::jobNeeding(amounts({{"TotalPhysicalMemory", 8 * kGiB}, {"TotalCPUCount", 8}, {"TotalResourceCount", 2}}));
    const auto with = [&](const LsfSettings& lsf) {
        Settings settings;
        settings.lsf = lsf;
        return optionsFor(request, settings);
    };
    LsfSettings site;
    CHECK_EQUAL(with(site), "-n 8 -R \"rusage[mem=4096MB] span[ptile=4]\" -M 8192MB!");
    site.memoryPer = MemoryScope::slot;
    CHECK_EQUAL(with(site), "-n 8 -R \"rusage[mem=1024MB] span[ptile=4]\" -M 1024MB!");
    site.memoryPer = MemoryScope::job;
    site.memoryLimitPer = MemoryScope::host;
    site.hardMemoryLimit = false;
    CHECK_EQUAL(with(site), "-n 8 -R \"rusage[mem=8192MB] span[ptile=4]\" -M 4096MB");
}

TEST(memoryIsEnoughHoweverLsfSpreadsTheJob) {
    CHECK_EQUAL(optionsFor(test::jobNeeding(amounts({{"TotalPhysicalMemory", kGiB + 1}, {"TotalCPUCount", 4}}))),
                "-n 4 -R \"rusage[mem=1025MB]\" -M 1025MB!");
    CHECK_EQUAL(optionsFor(test::jobNeeding(amounts({{"IndividualPhysicalMemory", kGiB}, {"TotalCPUCount", 4}}))),
                "-n 4 -R \"rusage[mem=1024MB]\" -M 4096MB!");
    CHECK_EQUAL(optionsFor(test::jobOf(test::application("<p:MemoryLimit>0</p:MemoryLimit>"))), "-M 1MB!");
}

TEST(platformsBecomeHostTypes) {
    const JobRequest request =
        test::jobNeeding("<CPUArchitecture>x86</CPUArchitecture><OperatingSystem>LINUX</OperatingSystem>");
    CHECK_EQUAL(optionsFor(request), "-R \"select[(type==LINUX86 || type==X86_64)]\"");
    Settings settings;
    settings.lsf.architectures = {{"x86_64", {"ROCKY9"}}};
    settings.lsf.operatingSystems = {{"LINUX", {"ROCKY9"}}};
    CHECK_EQUAL(optionsFor(request, settings), "-R \"select[type==ROCKY9]\"");
    CHECK_FAILS(optionsFor(test::jobNeeding("<CPUArchitecture>mips</CPUArchitecture>")), Unsupported,
                "lsf.architectures");
}

TEST(whatLsfWouldMisreadIsRefusedByName) {
    const std::map<std::string, std::string> cases = {
        {amounts({{"TotalCPUCount", 5}, {"TotalResourceCount", 4}}), "TotalResourceCount"},
        {"<CandidateHosts><HostName>others</HostName></CandidateHosts>", "CandidateHosts"},
        {"<x:NodeProperties><x:NodeProperty>a||b</x:NodeProperty></x:NodeProperties>", "NodeProperty"},
        {"<x:ConsumableResources><x:Resource name='mem'>2</x:Resource></x:ConsumableResources>", "Resource"}};
    for (const auto& each : cases) CHECK_FAILS(optionsFor(test::jobNeeding(each.first)), Unsupported, each.second);
}

TEST(threadsNeedAFixedNumberOfHosts) {
    JobRequest request = test::jobNeeding(amounts({{"TotalCPUCount", 8}}));
    request.spmd = Spmd{.variation = "MPI", .processes = 4, .processesPerHost = std::nullopt, .cpusEach = 2};
    CHECK_FAILS(optionsFor(request), Unsupported, "ThreadsPerProcess");
}

TEST(nativeOptionsCannotReplaceTheScriptOrTheSitesRules) {
    const auto native = [](const char* text) {
        JobRequest request = test::jobNeeding(amounts({{"TotalCPUCount", 2}}));
        request.nativeSpecification = text;
        return optionsFor(request);
    };
    CHECK_EQUAL(native("#BSUB -gpu \"num=1:mode=shared\"\n-hl"), "-n 2 -gpu \"num=1:mode=shared\" -hl");
    for (const char* text : {"-q long", "-qlong", "-U x", "-Jd x", "-J a[1-9]", "-n 9", "-hl date", "-G a date", "-G",
                             "-G -q", "-G \"a\" -q \"b\"", "-G $(x)", "-K", "-r", "date"})
        CHECK_FAILS(native(text), Unsupported, "NativeSpecification");
}

TEST(usersTextNeverBecomesADirective) {
    Strings pieces = test::awkwardPieces();
    pieces.insert(pieces.end(), {"\n#BSUB -q x\n", "[1-5]", "%J"});
    CHECK(test::forAllTexts(pieces, [](const std::string& text) {
        JobRequest request = test::jobNeeding("");
        request.name = request.description = request.program.output.text = text;
        request.program.arguments = {{text}};
        request.program.environment["A"] = {text};
        const Strings lines = bsubLines(request);
        return lines.size() == 5 && madeOf(lines[0].substr(3), "._-");
    }));
}

TEST(aReservationIsInTheSchedulersZone) {
    CHECK_EQUAL(brsvaddFor("<ReservedSlotsCount>4</ReservedSlotsCount>"),
                "brsvadd -N gg_0000000000000000 -u ann -n 4 -R 'select[type==any]' -b 2031:03:04:11:00 -e "
                "2031:03:04:12:30\n");
    CHECK_CONTAINS(brsvaddFor("<CandidateHosts><HostName>a</HostName><HostName>b</HostName></CandidateHosts>"
                              "<GroupName>staff</GroupName>"),
                   "-u 'ann staff' -unit host -n 2 -m 'a b'");
    CHECK_FAILS(brsvaddFor("<ReservedSlotsCount>1</ReservedSlotsCount>",
                           "<StartTime>2031-10-26T01:30:00Z</StartTime><Duration>PT2H</Duration>"),
                Unsupported, "show twice");
}

TEST(lsfSelectsByMemoryOnlyWhereTheSiteSaysSo) {
    const JobRequest request =
        test::jobNeeding(amounts({{"TotalPhysicalMemory", 8 * kMiB}, {"TotalResourceCount", 2}}));
    Settings settings;
    CHECK(!contains(optionsFor(request, settings), "mem>="));
    settings.lsf.selectsByMemory = true;
    CHECK_CONTAINS(optionsFor(request, settings), "mem>=4MB");
}

TEST(aScriptsDirectivesBecomeBsubsArguments) {
    CHECK_EQUAL(argumentsIn("#!/bin/sh\n#BSUB -q \"a b\"\n#BSUB -x\n#BSUB -n 2\necho '#BSUB -H'\n"),
                {"-q", "a b", "-x", "-n", "2"});
}

}  // namespace gridgate::lsf
