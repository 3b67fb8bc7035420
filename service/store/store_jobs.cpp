// Writing jobs, with their documents and logs.
#include "service/store/decoding.h"
#include "service/store/job_columns.h"
#include "service/store/store.h"

namespace gridgate {
namespace {

constexpr size_t kMostInACommit = 2000;

// The time from which its retention counts. Below zero for a job that cannot be removed, or only with its sweep.
int64_t removableSince(const Job& job) {
    if (!job.isEnded() || job.isMember()) return -1;
    return job.isDeleting ? 0 : indexedTime(job.finished().value_or(job.accepted));
}

}  // namespace

// Before format 8 a job had only its record. The step to that format leaves each with the revision 0.
void Store::fillJobColumns() {
    const char* unfilled = "SELECT record FROM jobs WHERE ended = 0 AND revision = 0 AND shelf IS NULL LIMIT 2000";
    for (Strings records; !(records = read(unfilled)).empty();) {
        const std::vector<Job> jobs = decodeAll<Job>(records, name());
        write([&] {
            for (size_t i = 0; i < jobs.size(); ++i) insertJob(jobs[i], records[i]);
        });
    }
}

void Store::insertJob(const Job& job, const std::string& record) {
    writer_->execute(
        "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16) "
        "ON CONFLICT (sequence) DO UPDATE SET (revision, ended, shelf, owner, account, key, name, native, accepted, "
        "removable, rerun_of, first_run, is_old) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
        {job.sequence, job.id, job.revision, int64_t{job.isEnded()}, shelfOf(job), job.owner, job.account, job.key,
         indexedName(job.name), job.nativeId, indexedTime(job.accepted), removableSince(job), job.rerunOf(),
         job.ties ? job.ties->firstRun : "", int64_t{!job.demand}, record});
    for (const auto& [name, value] : job.labels)
        writer_->execute("INSERT INTO labels VALUES (?, ?) ON CONFLICT DO NOTHING",
                         {job.sequence, indexedLabel(name, value)});
}

void Store::insertDocument(const std::string& id, const StoredDocument& document) {
    writer_->execute("INSERT INTO documents VALUES (?, ?)", {id, document.xml});
    if (!document.withCredentials.empty())
        writer_->execute("INSERT INTO credentials VALUES (?, ?)", {id, sealer_.seal(document.withCredentials, id)});
}

std::string Store::jobDocument(const std::string& id) {
    Strings documents = read(
        "SELECT coalesce(credentials.xml, documents.xml) FROM documents LEFT JOIN credentials USING (job) WHERE job = "
        "?",
        {id});
    if (documents.empty()) fail(ErrorKind::UnknownActivity, "activity {} has been removed", id);
    return documents.front().starts_with('<') ? std::move(documents.front()) : sealer_.open(documents.front(), id);
}

void Store::putJob(const JobWrite& write, const std::string& record, const std::string& time, Time now) {
    const auto& [job, event, document, notices, notes] = write;
    if (document != nullptr) {
        insertJob(*job, record);
        if (!job->isMember()) insertDocument(job->id, *document);
    } else {
        writer_->execute(
            "UPDATE jobs SET revision = ?, ended = ?, shelf = ?, native = ?, removable = ?, record = ? "
            "WHERE sequence = ?",
            {job->revision, int64_t{job->isEnded()}, shelfOf(*job), job->nativeId, removableSince(*job), record,
             job->sequence});
    }
    if (!event.empty()) writer_->execute("INSERT INTO events VALUES (?, ?, ?)", {job->id, time, oneLine(event)});
    for (const std::string& note : notes)
        writer_->execute("INSERT INTO events VALUES (?, ?, ?)", {job->id, time, oneLine(note)});
    for (const Notice& notice : notices) insertNotice(notice, now);
    if (job->isEnded() && !job->isSweep() && job->demand) insertUsage(usageOf(*job));
}

void Store::saveJobs(std::span<const JobWrite> writes, Time now, const GroupCommit::Work& besides) {
    Strings records;
    records.reserve(writes.size());
    for (const JobWrite& each : writes) records.push_back(jsonTextOf(*each.job));
    const std::string time = formatTime(now);
    bool erased = false;
    write([&] {
        for (size_t i = 0; i < writes.size(); ++i) {
            putJob(writes[i], records[i], time, now);
            if (const Job& job = *writes[i].job; job.isEnded() && !job.isMember())
                erased |= writer_->execute("DELETE FROM credentials WHERE job = ?", {job.id});
        }
        besides();
    });
    if (erased) logHasCredentials_ = true;
}

void Store::saveJobs(const std::vector<JobWrite>& writes, Time now) {
    saveJobs(writes, now, [] {});
}

// A row in `arrivals` marks the jobs as incomplete, from the first commit until the last.
void Store::addJobs(const std::vector<JobWrite>& writes, Time now) {
    const int64_t first = writes.front().job->sequence;
    for (size_t done = 0; done < writes.size(); done += kMostInACommit) {
        const std::span some = std::span(writes).subspan(done, std::min(kMostInACommit, writes.size() - done));
        const bool isLast = done + some.size() == writes.size();
        saveJobs(some, now, [&] {
            if (done == 0 && !isLast)
                writer_->execute("INSERT INTO arrivals VALUES (?, ?)", {first, writes.back().job->sequence});
            if (done > 0 && isLast) writer_->execute("DELETE FROM arrivals WHERE first = ?", {first});
        });
    }
}

void Store::dropArrival(int64_t firstSequence) {
    for (const std::string& text : read("SELECT last FROM arrivals WHERE first = ?", {firstSequence})) {
        const int64_t last = parseNumber(text).value();
        for (int64_t from = firstSequence; from <= last; from += kMostInACommit) {
            const int64_t to = std::min(from + int64_t{kMostInACommit} - 1, last);
            write([&] { writer_->execute("DELETE FROM jobs WHERE sequence BETWEEN ? AND ?", {from, to}); });
        }
        write([&] { writer_->execute("DELETE FROM arrivals WHERE first = ?", {firstSequence}); });
        logHasCredentials_ = true;
    }
}

std::vector<LoggedEvent> Store::eventsOf(const std::string& id) {
    constexpr int64_t kFromEachEnd = 500;
    std::vector<LoggedEvent> events;
    const Lock lock(readerMutex_);
    reader_->forEachRow(
        "SELECT * FROM (SELECT rowid, time, text FROM events WHERE job = ?1 ORDER BY rowid LIMIT ?2) AS first UNION "
        "SELECT * FROM (SELECT rowid, time, text FROM events WHERE job = ?1 ORDER BY rowid DESC LIMIT ?2) AS last "
        "ORDER BY 1",
        {id, kFromEachEnd}, [&](const Database::Row& row) {
            events.push_back({parseTime(row.text(1)).value_or(Time{}), std::string(row.text(2))});
        });
    return events;
}

void Store::removeJobs(const std::vector<Removal>& removals, const std::vector<Tombstone>& tombstones, Time now) {
    write([&] {
        for (const Tombstone& each : tombstones) putRecord("tombstones", "id", each.id, toJson(each).dump());
        for (const Removal& removal : removals) {
            writer_->execute("DELETE FROM jobs WHERE id = ?", {removal.job.activityId});
            insertRemoval(removal, now);
        }
    });
}

}  // namespace gridgate
