// Usage records in the text format of APEL, the accounting of EGI and WLCG. A message is a heading, and then records.
#pragma once

#include <map>

#include "model/usage.h"

namespace gridgate::apel {

constexpr std::string_view kJobHeading = "APEL-individual-job-message: v0.3\n";
constexpr std::string_view kSummaryHeading = "APEL-summary-job-message: v0.2\n";
constexpr std::string_view kSyncHeading = "APEL-sync-message: v0.1\n";

// Empty for a job that never ran, which APEL does not count.
std::string jobRecordOf(const JobUsage& usage, const AccountedSite& site);

// Totals by month, person, VO and size of job. APEL replaces a summary with a later one for the same, so each must be
// of the whole month so far.
class Summaries {
public:
    explicit Summaries(AccountedSite site) : site_(std::move(site)) {}

    void add(const JobUsage& usage);

    Strings records() const;

    // The number of jobs in each month, by which APEL's tests tell whether it has them all.
    Strings syncRecords() const;

private:
    struct Total {
        Time earliest = Time::max();
        Time latest = Time::min();
        Seconds wallTime{};
        Seconds cpuTime{};
        int64_t jobs = 0;
    };

    AccountedSite site_;
    std::map<std::string, Total> totals_;  // by the lines that say what each is of
    std::map<std::string, int64_t> jobsByMonth_;
};

}  // namespace gridgate::apel
