#include "protocol/apel.h"

#include <fmt/core.h>

namespace gridgate::apel {
namespace {

constexpr std::string_view kEnd = "%%\n";

// The format has no escapes. APEL parts records at any "%%", and lines at any of Unicode's breaks. So those, and all
// else that is not ASCII, are written as OpenSSL writes them in a certificate's name.
std::string line(std::string_view key, std::string_view value) {
    std::string text;
    for (const unsigned char byte : value) {
        const bool isPlain = byte >= ' ' && byte <= '~' && (byte != '%' || !text.ends_with('%'));
        text += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02X}", byte);
    }
    return text.empty() ? "" : fmt::format("{}: {}\n", key, text);
}

std::string line(std::string_view key, int64_t value) {
    return line(key, std::to_string(value));
}

std::string line(std::string_view key, Time value) {
    return line(key, value.time_since_epoch().count());
}

// A token's group is no FQAN unless it starts with the name of the job's VO.
std::string fqanOf(const JobUsage& usage) {
    if (!usage.fqan.starts_with('/')) return "";
    const bool isGroup = !usage.identity.starts_with('/');
    return isGroup && !usage.vo.empty() && split(usage.fqan, "/").at(1) != usage.vo ? "" : usage.fqan;
}

// APEL takes a job's VO from its FQAN, where it has one. A summary has no FQAN, so this does the same.
std::string voLines(const JobUsage& usage) {
    if (fqanOf(usage).empty()) return line("VO", usage.vo);
    const std::string_view fqan = split(usage.fqan, "/Capability=").front();
    const size_t role = std::min(fqan.find("/Role="), fqan.size());
    return line("VO", split(usage.fqan, "/").at(1)) + line("VOGroup", fqan.substr(0, role)) +
           line("VORole", fqan.substr(std::min(role + 1, fqan.size())));
}

std::string benchmarkLines(const AccountedSite& site) {
    if (!site.benchmark) return "";
    return line("ServiceLevelType", site.benchmarkType) + line("ServiceLevel", fmt::format("{}", *site.benchmark));
}

std::string siteLines(const AccountedSite& site) {
    return line("Site", site.name) + line("SubmitHost", site.submitHost);
}

std::string sizeLines(const JobUsage& usage) {
    return line("Processors", usage.cpuCount) +
           line("NodeCount", std::max<int64_t>(std::ssize(usage.executionHosts), 1)) +
           line("InfrastructureType", "grid") + line("InfrastructureDescription", "gridgate");
}

std::string monthLines(Time time) {
    const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
    return line("Month", int64_t{static_cast<unsigned>(date.month())}) +
           line("Year", int64_t{static_cast<int>(date.year())});
}

}  // namespace

// The activity's id stands for the job, since a scheduler uses its own ids again.
std::string jobRecordOf(const JobUsage& usage, const AccountedSite& site) {
    if (!usage.startTime) return "";
    return join(
        {siteLines(site), line("Queue", usage.queueName), line("LocalJobId", usage.activityId),
         line("LocalUserId", usage.ownerName), line("GlobalUserName", usage.identity), line("FQAN", fqanOf(usage)),
         voLines(usage), line("WallDuration", usage.wallTime.count()),
         line("CpuDuration", usage.cpuTime.value_or(Seconds(0)).count()), sizeLines(usage),
         line("StartTime", *usage.startTime), line("EndTime", usage.endTime), benchmarkLines(site), std::string(kEnd)},
        "");
}

void Summaries::add(const JobUsage& usage) {
    if (!usage.startTime) return;
    const std::string month = monthLines(usage.endTime);
    Total& total = totals_[month + line("GlobalUserName", usage.identity) + voLines(usage) + sizeLines(usage)];
    total.earliest = std::min(total.earliest, usage.endTime);
    total.latest = std::max(total.latest, usage.endTime);
    total.wallTime += usage.wallTime;
    total.cpuTime += usage.cpuTime.value_or(Seconds(0));
    ++total.jobs;
    ++jobsByMonth_[month];
}

// A summary must have a benchmark. Without one, it gets what APEL gives a job that has none.
Strings Summaries::records() const {
    const std::string benchmark =
        site_.benchmark ? benchmarkLines(site_) : "ServiceLevelType: custom\nServiceLevel: 1\n";
    Strings all;
    for (const auto& [subject, total] : totals_) {
        all.push_back(
            join({siteLines(site_), subject, benchmark, line("EarliestEndTime", total.earliest),
                  line("LatestEndTime", total.latest), line("WallDuration", total.wallTime.count()),
                  line("CpuDuration", total.cpuTime.count()), line("NumberOfJobs", total.jobs), std::string(kEnd)},
                 ""));
    }
    return all;
}

Strings Summaries::syncRecords() const {
    Strings all;
    for (const auto& [month, jobs] : jobsByMonth_)
        all.push_back(join({siteLines(site_), month, line("NumberOfJobs", jobs), std::string(kEnd)}, ""));
    return all;
}

}  // namespace gridgate::apel
