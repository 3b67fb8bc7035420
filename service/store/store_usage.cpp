// The store's usage records, which nothing removes.
#include "service/store/decoding.h"
#include "service/store/store.h"

namespace gridgate {

void Store::insertUsage(const JobUsage& usage) {
    writer_->execute("INSERT INTO usage (ended, job, owner, record) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                     {formatTime(usage.endTime), usage.activityId, usage.identity, toJson(usage).dump()});
}

bool Store::hasUsage(const Job& job) {
    return !read("SELECT 1 FROM usage WHERE ended = ? AND job = ?", {formatTime(job.ended.value()), job.id}).empty();
}

void Store::saveUsage(const std::vector<JobUsage>& records) {
    write([&] {
        for (const JobUsage& usage : records) insertUsage(usage);
    });
}

std::vector<JobUsage> Store::unpublishedUsage(int64_t most) {
    // Each must have the very words of its partial index.
    const char* sql = writer_->dialect() == SqlDialect::Sqlite
                          ? "SELECT record FROM usage WHERE NOT published ORDER BY ended, job LIMIT ?"
                          : "SELECT record FROM usage WHERE published = 0 ORDER BY ended, job LIMIT ?";
    return decodeAll<JobUsage>(read(sql, {most}), name());
}

void Store::markPublished(const std::vector<JobUsage>& records, const std::map<std::string, std::string>& values) {
    write([&] {
        for (const JobUsage& usage : records)
            writer_->execute("UPDATE usage SET published = 1 WHERE ended = ? AND job = ?",
                             {formatTime(usage.endTime), usage.activityId});
        for (const auto& [name, text] : values) putValue(name, text);
    });
}

std::vector<UsageTotal> Store::usageTotals(Time since, const Caller& viewer) {
    const std::string sql = fmt::format(
        "SELECT owner, coalesce({0} ->> 'Vo', ''), count(*), sum(CAST({0} ->> 'AllocatedCpuTime' AS BIGINT)), "
        "sum(CAST({0} ->> 'GpuCount' AS BIGINT) * CAST({0} ->> 'WallTime' AS BIGINT)) "
        "FROM usage INDEXED BY {1} WHERE {2} AND ended >= ?2 GROUP BY 1, 2",
        searcher_->dialect() == SqlDialect::Sqlite ? "record" : "record::json",
        viewer.seesAll() ? "usage_by_end" : "usage_by_owner", viewer.seesAll() ? "true" : "owner = ?1");
    std::vector<UsageTotal> totals;
    const Lock lock(searcherMutex_);
    searcher_->forEachRow(sql.c_str(), {viewer.identity, formatTime(since)}, [&](const Database::Row& row) {
        totals.push_back({std::string(row.text(0)), std::string(row.text(1)), row.number(2), Seconds(row.number(3)),
                          Seconds(row.number(4))});
    });
    return totals;
}

// A cursor is the end and the id of the last record.
UsagePage Store::usage(const UsageQuery& query, const Caller& viewer) {
    constexpr int64_t kLargestPage = 2000;
    const std::vector<std::string_view> last = split(query.cursor, "/");
    if (!query.cursor.empty() && (last.size() != 2 || !parseTime(last[0])))
        failElement(ErrorKind::BadCursor, "Cursor", "\"{}\" is not from this service; start without one",
                    excerpt(query.cursor));
    const std::string from =
        query.cursor.empty() ? (query.since ? formatTime(*query.since) : "") : std::string(last[0]);
    const std::string until = query.until ? formatTime(*query.until) : "~";
    const Strings records =
        viewer.seesAll()
            ? read("SELECT record FROM usage WHERE (ended, job) > (?, ?) AND ended < ? ORDER BY ended, job LIMIT ?",
                   {from, last.back(), until, kLargestPage})
            : read(
                  "SELECT record FROM usage WHERE owner = ? AND (ended, job) > (?, ?) AND ended < ? ORDER BY ended, "
                  "job LIMIT ?",
                  {viewer.identity, from, last.back(), until, kLargestPage});
    UsagePage page{decodeAll<JobUsage>(records, name())};
    if (std::ssize(records) == kLargestPage)
        page.cursor = formatTime(page.records.back().endTime) + "/" + page.records.back().activityId;
    return page;
}

}  // namespace gridgate
