// The command that reports what finished jobs used.
#include "client/commands.h"
#include "client/table.h"
#include "client/time_flags.h"
#include "client/usage_record.h"
#include "protocol/apel.h"

namespace gridgate::client {
namespace {

// Of the jobs that asked for one model, or for none.
struct GpuTotal {
    std::string model{};
    int64_t count = 0;
    Seconds allocatedTime{};

    static void members(auto& self, auto&& visit) {
        visit("GpuModel", self.model);
        visit("GpuCount", self.count);
        visit("AllocatedGpuTime", self.allocatedTime);
    }
};

struct UsageTotal {
    std::string name{};
    int64_t jobs = 0;
    Seconds wallTime{};
    Seconds allocatedCpuTime{};
    Seconds cpuTime{};
    int64_t unmeasured = 0;  // jobs that ran, and whose CPU time is not known
    Seconds allocatedGpuTime{};
    std::vector<GpuTotal> gpus{};  // in order of model

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Jobs", self.jobs);
        visit("WallTime", self.wallTime);
        visit("AllocatedCpuTime", self.allocatedCpuTime);
        visit("CpuTime", self.cpuTime);
        visit("Unmeasured", self.unmeasured);
        visit("AllocatedGpuTime", self.allocatedGpuTime);
        visit("Gpus", self.gpus);
    }
};

void forEachUsage(Service& service, UsageQuery query, const std::function<void(const JobUsage&)>& visit) {
    do {
        const UsagePage page = service.usage(query);
        std::ranges::for_each(page.records, visit);
        query.cursor = page.cursor;
    } while (!query.cursor.empty());
}

// These two print each record as it comes, since a year's may be millions.
void printUsageRecords(Service& service, const UsageQuery& query) {
    const std::string machine(split(split(service.url(), "/").at(2), ":").front());
    xml::Writer out(xml::Layout::Indented);
    out.open("UsageRecords").attribute("xmlns", kUsageRecords).attribute("xmlns:urf", kUsageRecords);
    forEachUsage(service, query, [&](const JobUsage& usage) {
        writeUsageRecord(out, usage, machine);
        fmt::print("{}", out.takeSoFar());
    });
    fmt::print("\n{}\n", out.finish());
}

void printUsageJson(Service& service, const UsageQuery& query) {
    bool isFirst = true;
    forEachUsage(service, query, [&](const JobUsage& usage) {
        fmt::print("{}\n  {}", std::exchange(isFirst, false) ? "{\"Usage\": [" : ",", toJson(usage).dump());
    });
    fmt::print("{}]}}\n", isFirst ? "{\"Usage\": [" : "\n");
}

void printApel(Service& service, const UsageQuery& query, bool sumsUp) {
    const Json caller = service.read("/v1/me");
    if (!caller.contains("Site"))
        fail(ErrorKind::Unsupported, "APEL needs the site's name, and the service has no site_name");
    const auto site = fromJson<AccountedSite>(caller["Site"]);
    apel::Summaries summaries(site);
    fmt::print("{}", sumsUp ? apel::kSummaryHeading : apel::kJobHeading);
    forEachUsage(service, query, [&](const JobUsage& usage) {
        sumsUp ? summaries.add(usage) : fmt::print("{}", apel::jobRecordOf(usage, site));
    });
    fmt::print("{}", join(summaries.records(), ""));
}

std::string inHours(Seconds time) {
    return fmt::format("{:.2f}", std::chrono::duration<double, std::ratio<3600>>(time).count());
}

void addGpusOf(const JobUsage& usage, UsageTotal& total) {
    if (!usage.gpuCount) return;
    auto own = std::ranges::lower_bound(total.gpus, usage.gpuModel, {}, &GpuTotal::model);
    if (own == total.gpus.end() || own->model != usage.gpuModel) own = total.gpus.insert(own, {usage.gpuModel});
    own->count += *usage.gpuCount;
    own->allocatedTime += usage.wallTime * *usage.gpuCount;
    total.allocatedGpuTime += usage.wallTime * *usage.gpuCount;
}

// Empty unless some job named a model.
std::string gpuHoursByModel(const UsageTotal& total) {
    if (total.gpus.empty() || total.gpus.back().model.empty()) return "";
    Strings items;
    for (const GpuTotal& each : total.gpus)
        items.push_back((each.model.empty() ? "(any)" : oneLine(each.model)) + ":" + inHours(each.allocatedTime));
    return join(items, ",");
}

void printTotals(Service& service, const UsageQuery& query, const std::string& by, ListFormat format) {
    using Grouping = std::pair<const char*, std::string JobUsage::*>;  // the heading, and the member
    constexpr std::pair<std::string_view, Grouping> kGroupings[] = {{"user", {"USER", &JobUsage::ownerName}},
                                                                    {"identity", {"IDENTITY", &JobUsage::identity}},
                                                                    {"vo", {"VO", &JobUsage::vo}},
                                                                    {"project", {"PROJECT", &JobUsage::project}}};
    const Grouping grouping = lookUp(kGroupings, by).value();
    std::map<std::string, UsageTotal> byName;
    forEachUsage(service, query, [&](const JobUsage& usage) {
        const std::string& name = usage.*grouping.second;
        UsageTotal& total = byName.try_emplace(name, UsageTotal{name}).first->second;
        ++total.jobs;
        total.wallTime += usage.wallTime;
        total.allocatedCpuTime += usage.allocatedCpuTime;
        total.cpuTime += usage.cpuTime.value_or(Seconds(0));
        if (usage.startTime && !usage.cpuTime) ++total.unmeasured;
        addGpusOf(usage, total);
    });
    std::vector<UsageTotal> totals;
    Rows rows = {{grouping.first, "JOBS", "WALL HOURS", "CPU HOURS ALLOCATED", "CPU HOURS USED", "UNMEASURED JOBS",
                  "GPU HOURS", "BY MODEL"}};
    for (const auto& [name, total] : byName) {
        totals.push_back(total);
        rows.push_back({name.empty() ? "(none)" : oneLine(name), std::to_string(total.jobs), inHours(total.wallTime),
                        inHours(total.allocatedCpuTime), inHours(total.cpuTime),
                        total.unmeasured == 0 ? "" : std::to_string(total.unmeasured),
                        total.gpus.empty() ? "" : inHours(total.allocatedGpuTime), gpuHoursByModel(total)});
    }
    fmt::print("{}", format == ListFormat::Json ? Json{{"Total", toJson(totals)}}.dump(2) + "\n" : alignedTable(rows));
}

}  // namespace

int usage(const ServiceAddress& address, const UsageOptions& options, ListFormat format) {
    const UsageQuery query{dateFlag("--since", options.since), dateFlag("--until", options.until)};
    if (query.until && query.until <= query.since) fail(ErrorKind::Invalid, "--until must be later than --since");
    if (!options.by.empty() && format == ListFormat::Xml)
        fail(ErrorKind::Invalid, "totals have no XML form; leave out --by or --xml");
    Service service(address);
    if (!options.format.empty()) {
        printApel(service, query, options.format == "apel-summaries");
    } else if (!options.by.empty()) {
        printTotals(service, query, options.by, format);
    } else if (format == ListFormat::Json) {
        printUsageJson(service, query);
    } else {
        printUsageRecords(service, query);
    }
    return 0;
}

}  // namespace gridgate::client
