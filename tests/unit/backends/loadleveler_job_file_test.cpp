#include "backends/catalogue.h"
#include "backends/translation.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"

namespace gridgate::test {

// The keywords of the job command file, and all of its lines that LoadLeveler would take for directives.
struct JobFile {
    explicit JobFile(const JobRequest& request, Settings settings = {}) {
        settings.backend = "loadleveler";
        text = previewJob(request, {"ann", "/home/ann", {"users"}}, nullptr, settings, *makeTranslator(settings));
        for (const std::string_view line : split(text, "\n")) {
            if (!trim(line).starts_with('#') || !trim(trim(line).substr(1)).starts_with('@')) continue;
            directives.emplace_back(line);
            const size_t equals = line.find(" = ");
            if (equals != std::string_view::npos)
                keywords[std::string(line.substr(4, equals - 4))] = line.substr(equals + 3);
        }
    }

    std::string operator[](const std::string& keyword) const {
        return keywords.contains(keyword) ? keywords.at(keyword) : "";
    }

    std::string text;
    Strings directives;
    std::map<std::string, std::string> keywords;
};

static std::string keywordFor(std::string_view resources, const std::string& keyword) {
    return JobFile(jobNeeding(resources))[keyword];
}

static std::string groupingFor(int perHost, int total, int hosts) {
    const auto count = [](const char* name, int value) {
        return value == 0 ? "" : fmt::format("<{0}>{1}</{0}>", name, value);
    };
    const JobFile file(jobNeeding(count("IndividualCPUCount", perHost) + count("TotalCPUCount", total) +
                                  count("TotalResourceCount", hosts)));
    std::string grouping = file["job_type"];
    for (const char* keyword : {"node", "tasks_per_node", "total_tasks", "blocking"}) {
        if (!file[keyword].empty()) grouping += fmt::format(" {}={}", keyword, file[keyword]);
    }
    return grouping;
}

TEST(everyStepHasWhatTheServiceReliesOn) {
    CHECK_EQUAL(JobFile(jobOf(application())).directives,
                {"# @ step_name = gg_0000000000000000", "# @ job_type = serial", "# @ initialdir = /JOB_FOLDER/work",
                 "# @ output = /JOB_FOLDER/control/log", "# @ error = /JOB_FOLDER/control/log", "# @ shell = /bin/sh",
                 "# @ restart = no", "# @ notification = never", "# @ queue"});
    CHECK_EQUAL(keywordFor("<x:Rerunnable>true</x:Rerunnable>", "restart"), "yes");
}

TEST(identificationBecomesNameAccountAndComment) {
    const JobFile file(
        jobOf(application() +
              "<JobIdentification><JobName>my run</JobName><JobProject>p1</JobProject>"
              "<Description>two\nlines</Description><JobAnnotation>aside</JobAnnotation></JobIdentification>"));
    CHECK_EQUAL(join({file["job_name"], file["account_no"], file["comment"]}, "|"), "my_run|p1|two lines");
    CHECK(!contains(file.text, "aside"));
}

TEST(allRequirementsAreOnOneLine) {
    CHECK_EQUAL(keywordFor("<CandidateHosts><HostName>a</HostName><HostName>b</HostName></CandidateHosts>"
                           "<IndividualPhysicalMemory>1048577</IndividualPhysicalMemory>"
                           "<IndividualDiskSpace><LowerBoundedRange "
                           "exclusiveBound='true'>2048</LowerBoundedRange></IndividualDiskSpace>"
                           "<x:NodeProperties><x:NodeProperty>bigmem</x:NodeProperty></x:NodeProperties>",
                           "requirements"),
                R"((Machine == { "a" "b" }) && (Memory >= 2) && (Disk > 2) && (Feature == "bigmem"))");
}

TEST(platformsUseATableThatASiteCanExtend) {
    const JobRequest request =
        jobNeeding("<CPUArchitecture>x86_64</CPUArchitecture><OperatingSystem>LINUX</OperatingSystem>");
    CHECK_CONTAINS(JobFile(request)["requirements"],
                   R"(((Arch == "AMD64") || (Arch == "x86_64")) && ((OpSys == "Linux2"))");
    Settings settings;
    settings.loadLeveler.architectures["x86_64"] = {"AMD64"};
    settings.loadLeveler.operatingSystems["LINUX"] = {"RHEL6"};
    CHECK_EQUAL(JobFile(request, settings)["requirements"], R"((Arch == "AMD64") && (OpSys == "RHEL6"))");
    CHECK_FAILS(keywordFor("<CPUArchitecture>mips</CPUArchitecture>", ""), Unsupported, "[loadleveler.architectures]");
}

TEST(everyGroupingIsALegalOne) {
    CHECK_EQUAL(groupingFor(1, 1, 1), "serial");
    CHECK_EQUAL(groupingFor(4, 0, 0), "parallel node=1 tasks_per_node=4");
    CHECK_EQUAL(groupingFor(0, 0, 3), "parallel node=3 tasks_per_node=1");
    CHECK_EQUAL(groupingFor(0, 6, 0), "parallel total_tasks=6 blocking=unlimited");
    CHECK_EQUAL(groupingFor(2, 6, 0), "parallel node=3 tasks_per_node=2");
    CHECK_EQUAL(groupingFor(0, 7, 2), "parallel node=2 total_tasks=7");
    CHECK_EQUAL(groupingFor(2, 0, 3), "parallel node=3 tasks_per_node=2");
    CHECK_EQUAL(groupingFor(2, 6, 3), "parallel node=3 tasks_per_node=2");
}

TEST(totalsAreDividedAmongTheTasks) {
    const JobFile file(
        jobNeeding("<TotalCPUCount>4</TotalCPUCount><TotalCPUTime>241</TotalCPUTime>"
                   "<IndividualCPUTime>90000</IndividualCPUTime><TotalPhysicalMemory>1073741825</TotalPhysicalMemory>"
                   "<x:ConsumableResources><x:Resource name='matlab'>8</x:Resource></x:ConsumableResources>"));
    CHECK_EQUAL(file["job_cpu_limit"], "00:01:01");
    CHECK_EQUAL(file["cpu_limit"], "25:00:00");
    CHECK_EQUAL(file["resources"], "ConsumableMemory(257 mb) matlab(2)");
}

TEST(exclusivityQueueReservationAndWallTimeHaveKeywords) {
    CHECK_EQUAL(keywordFor("<ExclusiveExecution>true</ExclusiveExecution>", "node_usage"), "not_shared");
    CHECK_EQUAL(keywordFor("<ExclusiveExecution>false</ExclusiveExecution>", "node_usage"), "shared");
    CHECK_EQUAL(keywordFor("<x:Queue>short</x:Queue>", "class"), "short");
    CHECK_EQUAL(keywordFor("<x:Reservation>cm.56.r</x:Reservation>", "ll_res_id"), "cm.56.r");
    CHECK_EQUAL(keywordFor("<x:WallTime>PT5M</x:WallTime>", "wall_clock_limit"), "00:05:00");
    CHECK_EQUAL(JobFile(jobOf(application("<p:WallTimeLimit>5</p:WallTimeLimit>")))["wall_clock_limit"], "00:00:05");
}

TEST(posixLimitsAreKeywordsOrSetByTheWrapper) {
    const std::pair<const char*, const char*> limits[] = {
        {"DataSegmentLimit", "data_limit = 3kb"}, {"CoreDumpLimit", "core_limit = 3kb"},
        {"FileSizeLimit", "file_limit = 3kb"},    {"StackSizeLimit", "stack_limit = 3kb"},
        {"MemoryLimit", "rss_limit = 3kb"},       {"VirtualMemoryLimit", "as_limit = 3kb"},
        {"LockedMemoryLimit", "ulimit -l 3"},     {"OpenDescriptorsLimit", "ulimit -n 2049"},
        {"ProcessCountLimit", "ulimit -u 2049"},  {"CPUTimeLimit", "ulimit -S -t 2049"}};
    for (const auto& [element, expected] : limits) {
        CHECK_CONTAINS(JobFile(jobOf(application(fmt::format("<p:{0}>2049</p:{0}>", element)))).text, expected);
    }
}

TEST(nativeOptionsAddKeywordsButNeverThoseOfTheService) {
    Settings settings;
    settings.jobCategories["mpi"] = {"network.MPI = sn_all"};
    const auto native = [&](std::string_view lines) {
        return JobFile(
            jobNeeding(fmt::format(
                "<x:JobCategory>mpi</x:JobCategory><x:NativeSpecification>{}</x:NativeSpecification>", lines)),
            settings);
    };
    CHECK_FAILS(native("group = vip"), Unsupported, "not allowed by this site");
    settings.allowNativeSpecification = true;
    const JobFile file = native("group = vip\n# @ smt = yes");
    CHECK_EQUAL(join({file["network.MPI"], file["group"], file["smt"]}, " "), "sn_all vip yes");
    for (const char* line : {"Step_Name = x", "executable = /bin/id", "class = x", "restart = yes", "queue",
                             "group = a\\", "group = $(home)"}) {
        CHECK_FAILS(native(line), Unsupported, "NativeSpecification");
    }
    CHECK_FAILS(keywordFor("<x:JobCategory>gpu</x:JobCategory>", ""), Unsupported, "JobCategory gpu is not configured");
}

TEST(aFileSystemIsAMountPointThatTheSiteHasNamed) {
    Settings settings;
    settings.fileSystems["SCRATCH"] = "/gpfs/scratch";
    const std::string program = application("<p:Argument filesystemName='SCRATCH'>in</p:Argument>");
    CHECK_CONTAINS(JobFile(jobOf(program), settings).text, "'/gpfs/scratch/in'");
    CHECK_FAILS(JobFile{jobOf(program)}, Unsupported, "FileSystem SCRATCH is not configured");
    CHECK_FAILS(JobFile(jobNeeding("<FileSystem name='SCRATCH'><MountPoint>/tmp</MountPoint></FileSystem>"), settings),
                Unsupported, "MountPoint");
}

TEST(noTextCanAddOrChangeADirective) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) {
        JobRequest request = jobOf(application());
        request.name = request.description = "x" + text;
        request.program.output = request.program.executable = {"x" + text};
        request.program.arguments = {{text}};
        const Strings directives = JobFile(request).directives;
        return directives.size() == 11 && std::ranges::none_of(directives, [](const std::string& line) {
                   return line.ends_with('\\') || contains(line, "$(") || contains(line, "\r");
               });
    }));
}

TEST(namesThatSelectSomethingAreRefusedRatherThanAdapted) {
    CHECK_FAILS(keywordFor("<x:Queue>a\n# @ group = b</x:Queue>", ""), Unsupported, "Queue");
    CHECK_FAILS(keywordFor("<x:NodeProperties><x:NodeProperty>a\") || (T</x:NodeProperty></x:NodeProperties>", ""),
                Unsupported, "NodeProperty");
    CHECK_FAILS(
        keywordFor("<x:ConsumableResources><x:Resource name='a(1) b'>1</x:Resource></x:ConsumableResources>", ""),
        Unsupported, "Resource");
}

}  // namespace gridgate::test
