#include "forms/json_jobs.h"

#include <filesystem>
#include <set>

#include "jsdl/job_references.h"
#include "xml/parser.h"

namespace gridgate::forms {
namespace {

void checkCredential(const JsonValue& file) {
    const bool hasLogin = file.member("User") || file.member("Password");
    if (file.member("Password") && !file.member("User")) file.rejectLackOf("User", "a Password needs one");
    if (hasLogin && file.member("Token")) file.reject("has both a User and a Token; keep one");
    if ((hasLogin || file.member("Token")) && !file.member("Url")) file.rejectLackOf("Url", "a credential needs one");
    // JSDL would pass over an empty URI, and the file would never be moved.
    if (const std::optional<JsonValue> url = file.member("Url"); url && trim(url->text()).empty())
        url->reject("is empty");
}

void completeOutput(const JsonValue& file, xml::Element& staging) {
    checkCredential(file);
    staging.children.insert(staging.children.begin() + 1, newElement("CreationFlag", "overwrite"));
}

// A Source without a URI stands for an upload.
void completeInput(const JsonValue& file, xml::Element& staging) {
    completeOutput(file, staging);
    if (!file.member("Url")) staging.children.insert(staging.children.begin() + 2, newElement("Source"));
}

void completeOutputWithUrl(const JsonValue& file, xml::Element& staging) {
    if (!file.member("Url"))
        file.rejectLackOf("Url", "a file that is not sent stays in the job's folder without being named");
    completeOutput(file, staging);
}

void checkInputsDiffer(const JsonValue& job) {
    std::set<std::filesystem::path> names;
    const std::optional<JsonValue> inputs = job.member("Inputs");
    for (const JsonValue& input : inputs ? inputs->items() : std::vector<JsonValue>()) {
        const JsonValue name = input.member("Name").value();
        const bool mayBeFolder = input.member("Url") && (name.text().ends_with('/') || name.text() == "." ||
                                                         input.member("Url")->text().starts_with(jsdl::kJobScheme));
        if (!mayBeFolder && !names.insert(std::filesystem::path(name.text()).lexically_normal()).second)
            name.reject("is that of an earlier input, which this one would replace; rename one");
    }
}

// As with `gridgate submit --cpus`, the program is taken for one process, which can use only its own host's CPUs.
void completeJob(const JsonValue& job, xml::Element& description) {
    const auto has = [&](std::string_view name) { return job.member(name) && !trim(job.member(name)->text()).empty(); };
    if (!has("Executable") && !has("Application"))
        job.rejectLackOf("Executable", "name the program to run, or one of the site's as Application");
    if (job.member("ApplicationVersion") && !job.member("Application"))
        job.rejectLackOf("Application", "an ApplicationVersion needs one");
    checkInputsDiffer(job);
    const std::optional<JsonValue> cpus = job.member("Cpus");
    if (cpus && cpus->wholeNumber() > 1 && !job.member("Hosts") && !job.member("CpusPerHost") && !job.member("Tasks") &&
        !job.member("TasksPerHost"))
        description.children.push_back(newElement("gg:PreferOneHost", "true"));
}

// clang-format off
constexpr Member kUser{"User", Type::Text, "hpcp:Credential/wsse:UsernameToken/wsse:Username", "The user name at that server"};
constexpr Member kPassword{"Password", Type::Text, "hpcp:Credential/wsse:UsernameToken/wsse:Password", "That user's password"};
constexpr Member kToken{"Token", Type::Text, "hpcp:Credential/gg:BearerToken", "A Bearer token, for http and https"};
constexpr Member kFileName{"Name", Type::Text, "FileName", "The file's path in the job's folder"};

constexpr Member kInputMembers[] = {
    kFileName,
    {"Url", Type::Text, "Source/URI", "Where to fetch it from; job:ID/PATH is an earlier job's. Without a Url, the job waits until the file is uploaded."},
    kUser, kPassword, kToken,
    {"Unpack", Type::Flag, "gg:Unpack", "Whether it is a tar or zip archive, whose files go beside it"}};
constexpr Member kOutputMembers[] = {
    kFileName,
    {"Url", Type::Text, "Target/URI", "Where to send it"},
    kUser, kPassword, kToken};

constexpr Form kInputForm{"Input", kInputMembers, completeInput, "Name"};
constexpr Form kOutputForm{"Output", kOutputMembers, completeOutputWithUrl, "Name"};

constexpr Member kJobMembers[] = {
    {"Name",                Type::Text,         "JobIdentification/JobName",     "The job's name"},
    {"Description",         Type::Text,         "JobIdentification/Description", "Any text"},
    {"Project",             Type::Name,         "JobIdentification/JobProject",  "The project or account to charge"},
    {"Application",         Type::Name,         "Application/ApplicationName",    "One of the site's applications"},
    {"ApplicationVersion",  Type::Name,         "Application/ApplicationVersion", "The version of that application"},
    {"Executable",          Type::Text,         "Application/posix:POSIXApplication/posix:Executable",
     "The program. It is needed unless there is an Application."},
    {"Arguments",           Type::Texts,        "Application/posix:POSIXApplication/posix:Argument",
     "The program's arguments. No shell reads them."},
    {"Stdin",               Type::Text,         "Application/posix:POSIXApplication/posix:Input",  "A file for standard input"},
    {"Stdout",              Type::Text,         "Application/posix:POSIXApplication/posix:Output", "A file for standard output"},
    {"Stderr",              Type::Text,         "Application/posix:POSIXApplication/posix:Error",  "A file for standard error"},
    {"WorkingDirectory",    Type::Text,         "Application/posix:POSIXApplication/posix:WorkingDirectory",
     "Where the program starts, if not in the job's folder"},
    {"Environment",         Type::TextsByName,  "Application/posix:POSIXApplication/posix:Environment",
     "The program's variables"},
    {"CandidateHosts",      Type::Names,        "Resources/CandidateHosts/HostName",        "The hosts that it may run on"},
    {"Exclusive",           Type::Flag,         "Resources/ExclusiveExecution",             "Whether it has its hosts alone"},
    {"CpusPerHost",         Type::Count,        "Resources/IndividualCPUCount/Exact",       "CPUs on each host"},
    {"MemoryPerHost",       Type::Size,         "Resources/IndividualPhysicalMemory/Exact", "Memory on each host"},
    {"CpuTime",             Type::Seconds,      "Resources/TotalCPUTime/Exact",             "The limit on CPU time, in all"},
    {"Cpus",                Type::Count,        "Resources/TotalCPUCount/Exact",
     "CPUs in all. Without Hosts or CpusPerHost, they are on one host if any is large enough."},
    {"Memory",              Type::Size,         "Resources/TotalPhysicalMemory/Exact",      "Memory in all"},
    {"Hosts",               Type::Count,        "Resources/TotalResourceCount/Exact",       "The number of hosts"},
    {"Inputs",              Type::Objects,      "DataStaging", "Files that must be in the job's folder before it starts", &kInputForm},
    {"Outputs",             Type::Objects,      "DataStaging", "Files that are sent on after it has run", &kOutputForm},
    {"Queue",               Type::Name,         "gg:Queue",               "The queue, or several parted by commas"},
    {"Reservation",         Type::Name,         "gg:Reservation",         "The ReservationName of the reservation to run in"},
    {"StartTime",           Type::Time,         "gg:StartTime",           "Reserve room for it from then; it needs a WallTime"},
    {"Features",            Type::Names,        "gg:NodeProperties/gg:NodeProperty",  "Features that each of its hosts must have"},
    {"Resources",           Type::CountsByName, "gg:ConsumableResources/gg:Resource", "Counted things, such as licences"},
    {"Category",            Type::Name,         "gg:JobCategory",         "One of the site's categories"},
    {"NativeSpecification", Type::Text,         "gg:NativeSpecification", "The scheduler's own options, if the site allows them"},
    {"WallTime",            Type::Duration,     "gg:WallTime",            "The time limit"},
    {"Rerunnable",          Type::Flag,         "gg:Rerunnable",          "Whether it is safe to start the job again"},
    {"Notify",              Type::Names,        "gg:Notify",              "Webhooks and mailto: addresses that are told of it"},
    {"NotifyOn",            Type::Names,        "gg:NotifyOn",            "Tell them only of these: Start, End, Failure or Requeue"},
    {"Qos",                 Type::Name,         "gg:Qos",                 "The scheduler's quality of service"},
    {"Tasks",               Type::Count,        "gg:Tasks",               "The number of tasks, each with CpusPerTask"},
    {"TasksPerHost",        Type::Count,        "gg:TasksPerHost",        "Tasks on each host"},
    {"CpusPerTask",         Type::Count,        "gg:CpusPerTask",         "CPUs for each task, which are on one host"},
    {"MemoryPerCpu",        Type::Size,         "gg:MemoryPerCpu",        "Memory for each CPU"},
    {"Gpus",                Type::Count,        "gg:Gpus",                "GPUs in all"},
    {"GpusPerHost",         Type::Count,        "gg:GpusPerHost",         "GPUs on each host"},
    {"GpuModel",            Type::Name,         "gg:GpuModel",            "Their model, as HostInfo names it"},
    {"Hold",                Type::Flag,         "gg:Hold",                "Whether it is held until it is released"},
    {"After",               Type::Names,        "gg:After",
     "The activities that must succeed first. #0 is the first job of this request."},
    {"AfterAny",            Type::Names,        "gg:AfterAny",            "The activities that must end first, in any way"},
    {"Array",               Type::Name,         "gg:Array",               "Makes a sweep of like jobs with these numbers, such as 0-9:2,15"},
    {"MaxRunning",          Type::Count,        "gg:MaxRunning",          "How many of those may be under way at once"},
    {"Labels",              Type::TextsByName,  "gg:Label",               "Your own names and values, to filter on"},
};
// clang-format on

constexpr Form kJobForm{"Job", kJobMembers, completeJob};

void useJsdl(const JsonValue& job, const JsonValue& text, int64_t nesting, const jsdl::Batch::Use& use) {
    job.checkMembers({std::string(kJsdlMember)});
    const std::string_view document = withoutByteOrderMark(text.text());
    try {
        use(xml::parse(document, {.nesting = nesting}, "UTF-8"));
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) throw;
        std::vector<Problem> problems = error.problems();
        for (Problem& problem : problems) problem.pointer = text.pointer();
        throw Error(error.kind(), std::move(problems));
    }
}

void useJob(const JsonValue& job, int64_t nesting, const jsdl::Batch::Use& use) {
    if (const std::optional<JsonValue> text = job.member(kJsdlMember)) return useJsdl(job, *text, nesting, use);
    const FilledForm filled(kJobForm, job, "JobDefinition/JobDescription");
    try {
        use(filled.document());
    } catch (const Error& error) {
        throw filled.reworded(error);
    }
}

}  // namespace

const Form& jobForm() {
    return kJobForm;
}

JsonJobs readJsonJobs(std::string_view text, int64_t nesting) {
    const auto tree = std::make_shared<const JsonTree>(parseJson(text, nesting));
    if (tree->is_array()) fail(ErrorKind::Invalid, R"(the request is a list; send several jobs as {{"Jobs": [...]}})");
    const std::optional<JsonValue> list = JsonValue(*tree, "").member(kJobsMember);
    std::vector<JsonValue> jobs = {JsonValue(*tree, "a job")};
    if (list) {
        JsonValue(*tree, "a request with Jobs").checkMembers({std::string(kJobsMember)});
        if (std::ssize(tree->at(kJobsMember)) > jsdl::kLargestBatch) {
            throw Error(ErrorKind::TooLarge,
                        Problem{.message = fmt::format("Jobs has more than {} jobs; send them in several requests",
                                                       jsdl::kLargestBatch),
                                .pointer = list->pointer()});
        }
        jobs = list->items();
        if (jobs.empty()) list->reject("is empty");
    }
    const int64_t size = std::ssize(jobs);
    const auto with = [tree, jobs = std::move(jobs), nesting](int64_t place, const jsdl::Batch::Use& use) {
        useJob(jobs.at(place), nesting, use);
    };
    return {{size, with}, list.has_value()};
}

}  // namespace gridgate::forms
