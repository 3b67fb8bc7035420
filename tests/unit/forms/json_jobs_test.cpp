#include "forms/json_jobs.h"

#include "ardl/reservation_definition.h"
#include "forms/json_reservation.h"
#include "jsdl/job_definition.h"
#include "support/check.h"
#include "support/documents.h"
#include "support/property.h"
#include "xml/parser.h"
#include "xml/validator.h"
#include "xml/writer.h"

namespace gridgate::test {
namespace {

constexpr std::string_view kEveryMember = R"({
    "Name": "fit", "Description": "d", "Project": "p1", "Application": "solver", "ApplicationVersion": "2",
    "Executable": "/bin/sh", "Arguments": ["-c", "", " a "], "Stdin": "in", "Stdout": "out", "Stderr": "err",
    "WorkingDirectory": "/tmp", "Environment": {"A": "1", "B": ""}, "CandidateHosts": ["n1", "n2"], "Exclusive": true,
    "CpusPerHost": 2, "MemoryPerHost": "1GiB", "CpuTime": "1h", "Cpus": 4, "Memory": 2147483648, "Hosts": 2,
    "Inputs": [{"Name": "a"}, {"Name": "b", "Url": "ftp://data.invalid/b", "User": "ann", "Password": "word"}],
    "Outputs": [{"Name": "c", "Url": "https://data.invalid/c", "Token": "t0"}],
    "Queue": "short", "Reservation": "r1", "Features": ["ssd"], "Resources": {"matlab": 2}, "Category": "big",
    "NativeSpecification": "--nice", "WallTime": 600, "Rerunnable": true, "Notify": ["mailto:ann@example.org"],
    "Labels": {"run": "7"}})";

// These do not all go with the members above.
constexpr std::string_view kMembersOfScripts = R"({
    "Executable": "x", "NotifyOn": ["End"], "Qos": "high", "Tasks": 4, "TasksPerHost": 2, "CpusPerTask": 3,
    "MemoryPerCpu": "1GiB", "Gpus": 2, "GpusPerHost": 1, "GpuModel": "a100", "Hold": true, "After": ["a"],
    "AfterAny": ["b"], "Array": "0-9:3", "MaxRunning": 2, "StartTime": "2031-03-04T10:00:00Z",
    "Inputs": [{"Name": "all.tar", "Unpack": true}, {"Name": "out/", "Url": "job:c/results/*.dat"}]})";

// As the service does it: each job is read from the text that would be stored.
std::vector<JobRequest> requestsIn(std::string_view json) {
    const jsdl::Batch batch = forms::readJsonJobs(json, 8).batch;
    std::vector<JobRequest> requests;
    ProblemList problems;
    for (int64_t place = 0; place < batch.size; ++place) {
        problems.attempt([&] {
            batch.with(place, [&](const xml::Element& definition) {
                requests.push_back(jsdl::read(definition));
                CHECK(jsdl::read(xml::parse(xml::serialise(definition))) == requests.back());
            });
        });
    }
    problems.finish();
    return requests;
}

Strings pointersOfProblemsIn(std::string_view json) {
    Strings pointers;
    try {
        requestsIn(json);
    } catch (const Error& error) {
        for (const Problem& problem : error.problems()) pointers.push_back(problem.pointer);
    }
    return pointers;
}

std::string jobWith(std::string_view members) {
    return fmt::format(R"({{"Executable": "x", {}}})", members);
}

}  // namespace

TEST(everyMemberReachesTheRequest) {
    Json all = Json::parse(kEveryMember);
    all.update(Json::parse(kMembersOfScripts));
    CHECK_EQUAL(all.size(), forms::jobForm().members.size());
    const JobRequest job = requestsIn(kEveryMember).at(0);
    const Program& program = job.program;
    const Resources& resources = job.resources;
    CHECK_EQUAL(Strings({job.name, job.description, job.project, job.application, job.applicationVersion, job.queue,
                         job.reservation, job.category, job.nativeSpecification}),
                {"fit", "d", "p1", "solver", "2", "short", "r1", "big", "--nice"});
    CHECK_EQUAL(Strings({program.executable.text, program.input.text, program.output.text, program.error.text,
                         program.directory.text}),
                {"/bin/sh", "in", "out", "err", "/tmp"});
    CHECK(program.arguments == std::vector<Word>{{"-c"}, {""}, {" a "}});
    CHECK(program.environment == std::map<std::string, Word>{{"A", {"1"}}, {"B", {""}}});
    CHECK(resources.cpus == 4 && resources.cpusPerHost == 2 && resources.hosts == 2 && resources.exclusive == true);
    CHECK(resources.memory->least().count == 2 * kGiB && resources.memoryPerHost->least().count == kGiB);
    CHECK(resources.cpuTime == Seconds(3600) && job.wallTime == Seconds(600) && job.rerunnable);
    CHECK(resources.candidateHosts.size() == 2 && resources.nodeProperties.contains("ssd"));
    CHECK(resources.consumables.at("matlab") == 2 && job.notify.contains("mailto:ann@example.org"));
    CHECK(job.staging.at(0).isUploaded && job.labels == Labels{{"run", "7"}});
    CHECK(job.staging.at(1).source == Remote{"ftp://data.invalid/b", "ann", "word"});
    CHECK(job.staging.at(2).target == Remote{.url = "https://data.invalid/c", .token = "t0"});
}

TEST(theMembersOfScriptsReachTheRequest) {
    const JobRequest job = requestsIn(kMembersOfScripts).at(0);
    const Resources& resources = job.resources;
    CHECK(resources.cpus == 12 && resources.cpusPerHost == 6 && resources.hosts == 2 && job.cpusEach() == 3);
    CHECK(resources.memory->least().count == 12 * kGiB && resources.gpus == 2 && resources.gpuModel == "a100");
    CHECK(job.qos == "high" && job.isHeld && job.notifyOn == std::set{Occasion::End});
    CHECK(job.after == std::set<std::string>{"a", "c"} && job.afterAny == std::set<std::string>{"b"});
    CHECK(job.array == ArrayShape{0, 9, 3, 4} && job.maxRunning == 2);
    CHECK(job.startTime == at("2031-03-04T10:00:00Z"));
    CHECK(job.staging.at(0).unpacks && job.staging.at(1).earlier == EarlierFile{"c", "results/*.dat"});
}

TEST(theJsdlAndArdlThatAreMadeKeepToTheirSchemas) {
    const auto check = [](const xml::Element& made) {
        CHECK_EQUAL(xml::schemaProblems(xml::serialise(made)).size(), 0);
    };
    forms::readJsonJobs(kEveryMember, 8).batch.with(0, check);
    forms::readJsonJobs(kMembersOfScripts, 8).batch.with(0, check);
    const std::string_view reservation = R"({"Label": "class", "Project": "p", "StartTime": "2031-03-04T10:00:00+01:00",
        "EndTime": "2031-03-04T12:00:00Z", "Duration": "90m", "CandidateHosts": ["n1"], "Slots": 4, "AdditionalSlots": 1,
        "MemoryPerHost": "1G", "Exclusive": true, "Users": ["bob"], "Groups": ["lab"]})";
    const std::string_view ofHosts = R"({"Duration": "1h", "SwapPerHost": "2G", "Architecture": "x86_64",
        "OperatingSystem": "LINUX", "Identities": ["/CN=Cy"], "Queue": "short", "Hosts": 1, "Gpus": 2, "GpuModel": "a100",
        "Provisional": "1m"})";
    Json all = Json::parse(reservation);
    all.update(Json::parse(ofHosts));
    CHECK_EQUAL(all.size(), forms::reservationForm().members.size());
    forms::withJsonReservation(reservation, 8, [&](const xml::Element& made) {
        check(made);
        const ReservationRequest request = ardl::read(made);
        CHECK(request.window == TimeWindow{at("2031-03-04T09:00:00Z"), at("2031-03-04T12:00:00Z"), Seconds(5400)});
        CHECK(request.name == "class" && request.slots == 4 && request.additionalSlots == 1 &&
              request.users.contains("bob"));
    });
    forms::withJsonReservation(ofHosts, 8, [&](const xml::Element& made) {
        check(made);
        const ReservationRequest request = ardl::read(made);
        CHECK_EQUAL(Strings({request.architecture, request.operatingSystem, request.queue, request.gpuModel}),
                    {"x86_64", "linux", "short", "a100"});
        CHECK(request.swapPerHost->least().count == 2 * kGiB && request.identities.contains("/CN=Cy"));
        CHECK(request.hostCount == 1 && request.gpus == 2 && request.provisional == Seconds(60));
    });
}

TEST(cpusAloneAskForOneHost) {
    CHECK(requestsIn(jobWith(R"("Cpus": 2)")).at(0).resources.prefersOneHost);
    CHECK(!requestsIn(jobWith(R"("Cpus": 2, "Hosts": 2)")).at(0).resources.prefersOneHost);
}

TEST(aNullMemberIsAbsentAndAByteOrderMarkIsPassedOver) {
    CHECK(requestsIn("\xEF\xBB\xBF" + jobWith(R"("Queue": null, "Cpus": null)") + "\r\n") ==
          requestsIn(R"({"Executable": "x"})"));
}

TEST(eachProblemPointsAtItsMember) {
    const std::pair<std::string, Strings> cases[] = {
        {jobWith(R"("cpus": 1, "a/b~": 2)"), {"/a~1b~0", "/cpus"}},
        {jobWith(R"("Cpus": "2", "Hosts": 1.5, "Memory": 0, "WallTime": "soon")"),
         {"/Cpus", "/Memory", "/Hosts", "/WallTime"}},
        {jobWith(R"("Arguments": ["a", 1, "\u0001", null])"), {"/Arguments/1", "/Arguments/2", "/Arguments/3"}},
        {jobWith(R"("Environment": {"A=B": "1"})"), {"/Environment/A=B"}},
        {jobWith(R"("Environment": {" A": "1"})"), {"/Environment/ A"}},
        {jobWith(R"("Cpus": 3, "CpusPerHost": 2)"), {"/Cpus"}},
        {jobWith(R"("Labels": {"a": "1", "b c": "2"})"), {"/Labels/b c"}},
        {jobWith(R"("Inputs": [{"Name": "a"}, {"Url": "https://data.invalid/"}])"), {"/Inputs/1/Name"}},
        {jobWith(R"("Inputs": [{"Name": "a", "Url": ""}])"), {"/Inputs/0/Url"}},
        {jobWith(R"("Inputs": [{"Name": "a", "Token": "t"}])"), {"/Inputs/0/Url"}},
        {jobWith(R"("Outputs": [{"Name": "a"}])"), {"/Outputs/0/Url"}},
        {jobWith(R"("Outputs": [{"Name": "../a", "Url": "https://data.invalid/"}])"), {"/Outputs/0/Name"}},
        {jobWith(R"("Labels": {"a": "1", "a": "2"})"), {"/Labels/a"}},
        {R"({"Executable": " "})", {"/Executable"}},
        {R"({"Jobs": [{"Executable": "x"}, {}, {"Executable": "x", "Cpus": 0}]})",
         {"/Jobs/1/Executable", "/Jobs/2/Cpus"}},
        {R"({"Jobs": [{"Executable": "x"}, {"Executable": "x", "Executable": "y"}]})", {"/Jobs/1/Executable"}},
        {R"({"Jobs": [{"Executable": "x"}], "Queue": "short"})", {"/Queue"}},
        {R"({"Jobs": [{"Jsdl": "<a/>", "Queue": "short"}, {"Jsdl": "<a"}]})", {"/Jobs/0/Queue", "/Jobs/1/Jsdl"}},
        {R"({"Jobs": []})", {"/Jobs"}},
    };
    for (const auto& [json, pointers] : cases) CHECK_EQUAL(pointersOfProblemsIn(json), pointers);
}

TEST(aMessageNamesMembersAndNotElements) {
    CHECK_FAILS(requestsIn(jobWith(R"("Cpus": 5, "CpusPerHost": 2, "Hosts": 2)")), Invalid,
                "Cpus is 5, but CpusPerHost 2 times Hosts 2 is 4");
    CHECK_FAILS(requestsIn(jobWith(R"("Walltime": 1)")), UnknownMember, "did you mean WallTime?");
}

TEST(inputPastALimitOrThatIsNoJsonIsRefused) {
    CHECK_FAILS(requestsIn(std::string(1'000'000, '[')), TooLarge, "limits.nesting");
    CHECK_FAILS(requestsIn("{\"Jobs\": [" + join(Strings(10'001, "{}"), ",") + "]}"), TooLarge, "more than 10000 jobs");
    CHECK_FAILS(requestsIn("[" + join(Strings(1'000'000, "0"), ",") + "]"), TooLarge, "more than 1000000 values");
    CHECK_FAILS(requestsIn(jobWith("\"Name\": \"\xE9\"")), Malformed, "UTF-8");
    CHECK_FAILS(requestsIn(R"({"Executable": "x"})" + std::string(1, '\0') + "{}"), Malformed, "zero byte");
    CHECK_FAILS(requestsIn(R"({"Executable": "x"} {})"), Malformed, "line 1, column 21");
    CHECK_FAILS(requestsIn(jobWith(R"("Cpus": 1e999)")), Malformed, "overflow");
    CHECK_FAILS(requestsIn("[]"), Invalid, R"({"Jobs": [...]})");
}

TEST(aMessageAboutMalformedJsonDoesNotQuoteIt) {
    try {
        requestsIn("{\"Password\": \"hunter2\n\"}");
        CHECK(false);
    } catch (const Error& error) {
        CHECK(error.kind() == ErrorKind::Malformed && !contains(error.what(), "hunter2"));
    }
}

TEST(anyTextReachesTheJobExactly) {
    CHECK(forAllTexts(awkwardPieces(), [](const std::string& text) {
        const std::string label = wellFormed(text.substr(0, 200));
        const Json job = {
            {"Executable", "x"}, {"Arguments", {text}}, {"Environment", {{"A", text}}}, {"Labels", {{"a", label}}}};
        const JobRequest request = requestsIn(job.dump()).at(0);
        return request.program.arguments.at(0).text == text && request.program.environment.at("A").text == text &&
               request.labels.at("a") == label;
    }));
}

TEST(anyTextIsReadOrRefusedWithAnError) {
    const Strings pieces = {"{",         "}",           "[",
                            "]",         ",",           ":",
                            "null",      "1",           "-1",
                            "1e30",      "true",        "\"x\"",
                            "\"\"",      "\"Jobs\":",   "\"Inputs\":[{",
                            "\"Name\":", "\"Url\":",    "\"Cpus\":",
                            "\"Jsdl\":", "\"Labels\":", "\"WallTime\":"};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        for (const std::string& json : {text, jobWith(text), jobWith("\"Inputs\":[{" + text + "}]")}) {
            try {
                if (requestsIn(json).empty()) return false;
            } catch (const Error& error) {
                if (error.problems().empty()) return false;
            }
        }
        return true;
    }));
}

TEST(theManualHasEveryMember) {
    const std::string manual = readFile(GRIDGATE_SOURCE_DIR "/docs/json.md");
    for (const forms::Form* form : {&forms::jobForm(), &forms::reservationForm()}) {
        for (const forms::Member& member : form->members) CHECK_CONTAINS(manual, fmt::format("`{}`", member.name));
    }
    for (const std::string& code : namesOf(ErrorKind{})) {
        if (code != "NotUnderstood") CHECK_CONTAINS(manual, fmt::format("`{}`", code));  // only SOAP has that
    }
}

}  // namespace gridgate::test
