#include "service/feeds/apel_publisher.h"

#include <fcntl.h>
#include <unistd.h>

#include "protocol/apel.h"
#include "system/log.h"
#include "system/machine.h"
#include "system/random.h"

namespace gridgate::feeds {
namespace {

constexpr int64_t kRecordsInAMessage = 1000;
constexpr int kMessagesInAStep = 20;

// In the store: the last draft that was committed, and the months whose totals have changed since they were written.
constexpr const char* kLastDraft = "apel_draft";
constexpr const char* kChangedMonths = "apel_months";

// Drafts lie in SSM's folder itself. There they get its group, and a rename into the queue is one step. SSM looks only
// at names of its own kind.
constexpr std::string_view kDraftPrefix = ".gridgate-draft-";

Path draftIn(const Path& folder, const std::string& name) {
    return folder / fmt::format("{}{}", kDraftPrefix, name);
}

// SSM must read and remove these. It may run as another account of the folder's group.
void makeSharedFolder(const Path& folder) {
    if (::mkdir(folder.c_str(), 0770) == 0 ? ::chmod(folder.c_str(), 02770) != 0 : errno != EEXIST)
        failWithErrno("make", folder.native());
}

void flushFolder(const Path& folder) {
    Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)).flush(folder.native());
}

std::string monthOf(Time time) {
    return formatTime(time).substr(0, std::size("2031-03") - 1);
}

}  // namespace

AccountedSite accountedSiteOf(const Settings& settings) {
    const std::string host =
        settings.publicUrl.empty() ? describeMachine().hostName : std::string(split(settings.publicUrl, "/").at(2));
    const BenchmarkSettings& benchmark = settings.benchmark;
    return {settings.siteName, host, benchmark.perCpu ? nameOf(benchmark.type) : "", benchmark.perCpu};
}

ApelPublisher::ApelPublisher(const Settings& settings, const TimeSource& clock, Store& store)
    : settings_(settings.apel),
      site_(accountedSiteOf(settings)),
      clock_(clock),
      store_(store),
      caughtUp_(clock.time()),
      task_("writing APEL messages", {.interval = settings.apel.interval}, [this] { step(); }) {}

std::optional<Time> ApelPublisher::lastCaughtUp() const {
    return settings_.outgoing.empty() ? std::nullopt : std::optional(caughtUp_.load());
}

// A long backlog takes several steps, so that the service can stop in between.
void ApelPublisher::step() {
    if (settings_.outgoing.empty()) return;
    settleDrafts();
    for (int count = 0; count < kMessagesInAStep; ++count) {
        const std::vector<JobUsage> records = store_.unpublishedUsage(kRecordsInAMessage);
        if (!records.empty()) publishJobs(records);
        if (std::ssize(records) == kRecordsInAMessage) continue;
        for (const std::string& month : words(store_.value(kChangedMonths))) publishTotals(month);
        store_.setValue(kChangedMonths, "");
        caughtUp_ = clock_.time();
        return;
    }
    task_.wake();
}

void ApelPublisher::publishJobs(const std::vector<JobUsage>& records) {
    Strings months = words(store_.value(kChangedMonths));
    std::string text;
    for (const JobUsage& usage : records) {
        const std::string record = apel::jobRecordOf(usage, site_);
        if (!record.empty() && !isAmong(monthOf(usage.endTime), months)) months.push_back(monthOf(usage.endTime));
        if (settings_.records != ApelRecords::summaries) text += record;
    }
    publish(text.empty() ? "" : std::string(apel::kJobHeading) + text, records, {{kChangedMonths, join(months, " ")}});
}

// After a crash these may be written again, which does no harm: APEL keeps only the latest.
void ApelPublisher::publishTotals(const std::string& month) {
    const Time first = parseTime(month + "-01T00:00:00Z").value();
    UsageQuery query{first, parseTime(monthOf(first + std::chrono::days(31)) + "-01T00:00:00Z")};
    apel::Summaries summaries(site_);
    do {
        const UsagePage page = store_.usage(query, Caller::theService());
        for (const JobUsage& usage : page.records) summaries.add(usage);
        query.cursor = page.cursor;
    } while (!query.cursor.empty());

    const auto publishAll = [&](std::string_view heading, const Strings& records) {
        for (auto at = records.begin(); at != records.end();) {
            const auto end = at + std::min<int64_t>(kRecordsInAMessage, records.end() - at);
            publish(std::string(heading) + join({std::exchange(at, end), end}, ""), {}, {});
        }
    };
    if (settings_.records != ApelRecords::jobs) publishAll(apel::kSummaryHeading, summaries.records());
    publishAll(apel::kSyncHeading, summaries.syncRecords());
}

// SSM's queue has folders of 8 hexadecimal digits, with files of 14. Both start with the time.
void ApelPublisher::publish(const std::string& message, const std::vector<JobUsage>& records,
                            std::map<std::string, std::string> values) {
    if (!message.empty()) {
        const std::string name = fmt::format("{:08x}{}", clock_.time().time_since_epoch().count(), randomHex(3));
        const Path path = draftIn(settings_.outgoing, name);
        const Descriptor draft(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0660));
        if (!draft || ::fchmod(draft.get(), 0660) != 0) failWithErrno("write", path.native());
        draft.write(message, path.native());
        draft.flush(path.native());
        flushFolder(settings_.outgoing);
        values[kLastDraft] = name;
    }
    store_.markPublished(records, values);
    settleDrafts();
}

void ApelPublisher::settleDrafts() {
    const std::string committed = store_.value(kLastDraft);
    const Path draft = draftIn(settings_.outgoing, committed);
    for (const auto& entry : std::filesystem::directory_iterator(settings_.outgoing)) {
        const Path& each = entry.path();
        if (each.filename().native().starts_with(kDraftPrefix) && each != draft) std::filesystem::remove(each);
    }
    if (committed.empty() || !exists(draft)) return;
    const Path folder = settings_.outgoing / (committed.substr(0, 6) + "00");
    makeSharedFolder(folder);
    std::filesystem::rename(draft, folder / committed);
    flushFolder(settings_.outgoing);
    if (exists(folder)) flushFolder(folder);  // SSM may have emptied and removed it already
    log::info("APEL: wrote the message {}", (folder / committed).native());
}

}  // namespace gridgate::feeds
