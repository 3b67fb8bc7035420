// Finding and counting jobs. Each statement names its index, so that none can come to read the whole table unnoticed.
#include "service/store/decoding.h"
#include "service/store/job_columns.h"
#include "service/store/store.h"

namespace gridgate {
namespace {

// How each dialect says what has no common form. A list is given as one parameter, which is a JSON array.
class Phrases {
public:
    explicit Phrases(const Database& database) : isSqlite_(database.dialect() == SqlDialect::Sqlite) {}

    // Each is a query with the one column `value`.
    std::string texts(std::string_view list) const {
        return isSqlite_ ? fmt::format("SELECT value FROM json_each({})", list)
                         : fmt::format("SELECT value FROM json_array_elements_text({}::json)", list);
    }
    std::string numbers(std::string_view list) const {
        return isSqlite_ ? texts(list)
                         : fmt::format("SELECT value::bigint FROM json_array_elements_text({}::json)", list);
    }

    // A condition for which the query runs first, and the column's index is then searched.
    std::string among(std::string_view column, std::string_view query) const {
        return isSqlite_ ? fmt::format("{} IN ({})", column, query) : fmt::format("{} = ANY(ARRAY({}))", column, query);
    }

    // A part of a union that has this ending as a whole. SQLite merges the parts; PostgreSQL would read each to its
    // end.
    std::string partOfUnion(const std::string& query, std::string_view ending) const {
        return isSqlite_ ? query : fmt::format("({} {})", query, ending);
    }

    const char* like() const { return isSqlite_ ? "LIKE" : "ILIKE"; }

private:
    bool isSqlite_;
};

// A query for the sequence numbers of some jobs. ?1 is the list of values.
struct Candidates {
    std::string sql;
    std::string values;
};

// PostgreSQL cannot read a NUL even as an escape.
std::string listOf(Strings texts) {
    for (std::string& text : texts) text = wellFormed(text);
    return jsonTextOf(texts);
}

std::optional<Candidates> candidatesOf(const JobSearch& search, const Phrases& say) {
    const auto with = [&](std::string_view column, std::string_view index, bool isPartial = true) {
        return fmt::format("SELECT sequence FROM jobs INDEXED BY {} WHERE {}{}", index,
                           isPartial ? fmt::format("{} != '' AND ", column) : "", say.among(column, say.texts("?1")));
    };
    if (!search.names.empty()) {
        Strings names = search.names;
        for (const std::string& name : search.names) names.push_back(indexedName(name));
        const std::string withId = "SELECT sequence FROM jobs WHERE " + say.among("id", say.texts("?1"));
        return {{join({withId, with("native", "jobs_by_native"), with("name", "jobs_by_name")}, " UNION ALL "),
                 listOf(names)}};
    }
    if (!search.idPrefixes.empty()) {
        return {
            {fmt::format("SELECT sequence FROM ({}) AS wanted CROSS JOIN jobs WHERE id >= value AND id < value || '~'",
                         say.texts("?1")),
             listOf(search.idPrefixes)}};
    }
    if (!search.labels.empty()) {
        Strings starts;
        for (const auto& [name, value] : search.labels) starts.push_back(indexedLabel(name, value));
        return {{fmt::format("SELECT job FROM ({}) AS wanted CROSS JOIN labels INDEXED BY labels_by_text "
                             "WHERE label >= value AND label < value || '\U0010FFFF'",
                             say.texts("?1")),
                 listOf(starts)}};
    }
    if (!search.rerunOf.empty()) return {{with("rerun_of", "jobs_by_rerun"), listOf({search.rerunOf})}};
    if (!search.firstRun.empty()) return {{with("first_run", "jobs_by_first_run"), listOf({search.firstRun})}};
    const auto extreme = [&](std::string_view which) {
        return fmt::format("(SELECT {}(value) FROM ({}) AS bounds)", which, say.numbers("?1"));
    };
    if (search.removableBy) {
        return {{"SELECT sequence FROM jobs INDEXED BY jobs_to_remove WHERE removable >= 0 AND removable <= " +
                     extreme("max"),
                 fmt::format("[{}]", std::max<int64_t>(indexedTime(*search.removableBy), 0))}};
    }
    if (search.isOld) return {{"SELECT sequence FROM jobs INDEXED BY old_jobs WHERE is_old = 1", "[]"}};
    if (search.accepted) {  // a span that ends before it starts matches loosely
        return {{fmt::format("SELECT sequence FROM jobs INDEXED BY jobs_by_acceptance WHERE accepted BETWEEN {} AND {}",
                             extreme("min"), extreme("max")),
                 fmt::format("[{},{}]", indexedTime(search.accepted->start), indexedTime(search.accepted->end))}};
    }
    if (search.ownersOrAccounts.empty()) return std::nullopt;
    return {{with("owner", "jobs_by_owner", false) + " UNION ALL " + with("account", "jobs_by_account", false),
             listOf(search.ownersOrAccounts)}};
}

// A condition on the state, with the index that serves it best. ?2 is a JSON array of the outcomes' shelves.
struct Part {
    std::string condition;
    const char* index;
};

// The unfinished jobs and the ended ones are apart in the indexes, so that neither need be read to find the others.
std::vector<Part> statesOf(const JobSearch& search, const Phrases& say) {
    std::vector<Part> parts;
    if (search.withDormant) {
        parts.push_back({search.withActive ? "ended = 0" : "ended = 0 AND shelf > 0", "jobs_by_revision"});
    } else if (search.withActive) {
        parts.push_back({"ended = 0 AND shelf = 0", "jobs_by_shelf"});
    }
    if (!search.outcomes) {
        parts.push_back({"ended = 1", "jobs_by_revision"});
    } else if (!search.outcomes->empty()) {
        const bool isMost = search.outcomes->contains(Outcome::Succeeded);
        parts.push_back(
            {"ended = 1 AND " + say.among("shelf", say.numbers("?2")), isMost ? "jobs_by_revision" : "jobs_by_shelf"});
    }
    return parts;
}

// How many of the newest jobs are simply read in their order, before an index is tried.
constexpr int64_t kGlance = 20'000;

// ?3 is the owner, ?4 the place to go on from, ?5 the pattern for the text, and ?6 the limit. Empty if no job can
// match.
std::string statementFor(const JobSearch& search, JobOrder order, const std::optional<Candidates>& candidates,
                         const Phrases& say, bool isGlance) {
    const bool isReversed = order == JobOrder::Newest;
    const std::string_view ending = isReversed ? "ORDER BY 1 DESC LIMIT ?6" : "ORDER BY 1 LIMIT ?6";
    const std::vector<Part> parts = statesOf(search, say);
    if (parts.empty()) return "";
    const auto select = [&](const std::string& access, const std::string& condition) {
        return fmt::format("SELECT {0}, sequence FROM jobs {1} WHERE {0} {4} ?4 AND ({2}){3}{5}",
                           order == JobOrder::Change ? "revision" : "sequence", access, condition,
                           search.owner ? " AND owner = ?3" : "", isReversed ? "<" : ">",
                           search.text.empty() ? "" : fmt::format(" AND record {} ?5", say.like()));
    };
    Strings conditions;
    Strings selects;
    for (const Part& part : parts) {
        conditions.push_back(fmt::format("({})", part.condition));
        selects.push_back(
            select(fmt::format("INDEXED BY {}", search.owner ? "jobs_by_owner" : part.index), part.condition));
    }
    const bool isEverything = !search.owner && search.withActive && search.withDormant && !search.outcomes;
    if (candidates) {
        selects = {select("NOT INDEXED", fmt::format("{} AND ({})", say.among("sequence", candidates->sql),
                                                     join(conditions, " OR ")))};
    } else if (isEverything && order != JobOrder::Change) {
        selects = {select("NOT INDEXED", "true")};
    } else if (isGlance) {
        selects = {
            select("NOT INDEXED", fmt::format("sequence >= ?4 - {} AND ({})", kGlance, join(conditions, " OR ")))};
    }
    if (selects.size() > 1) {
        for (std::string& each : selects) each = say.partOfUnion(each, ending);
    }
    return fmt::format("{} {}", join(selects, " UNION ALL "), ending);
}

}  // namespace

// To find the newest by an index, all that it has must be sorted. That is slow just where many jobs fit, and there a
// glance finds enough.
std::vector<JobPlace> Store::search(const JobSearch& search, JobOrder order, int64_t after, int64_t most) {
    if (order == JobOrder::Newest && search.text.empty() && !candidatesOf(search, Phrases(*reader_))) {
        std::vector<JobPlace> places = find(search, order, std::min(after, lastPlace().sequence + 1), most, true);
        if (std::ssize(places) == most) return places;
    }
    return find(search, order, after, most, false);
}

// A search without candidates, in the order of change, reads no more than it gives. So it need not queue behind others.
std::vector<JobPlace> Store::find(const JobSearch& search, JobOrder order, int64_t after, int64_t most, bool isGlance) {
    const Phrases say(*reader_);
    const std::optional<Candidates> candidates = candidatesOf(search, say);
    const std::string sql = statementFor(search, order, candidates, say, isGlance);
    if (sql.empty()) return {};
    std::vector<int64_t> shelves;
    for (const Outcome outcome : search.outcomes.value_or(std::set<Outcome>())) shelves.push_back(shelfOf(outcome));
    const bool isQuick =
        !candidates && search.text.empty() && order == JobOrder::Change && !search.outcomes && most <= 10'000;

    std::vector<JobPlace> places;
    const Lock lock(isQuick ? readerMutex_ : searcherMutex_);
    (isQuick ? reader_ : searcher_)
        ->forEachRow(sql.c_str(),
                     {candidates ? candidates->values : "[]", jsonTextOf(shelves), search.owner.value_or(""), after,
                      "%" + search.text + "%", most},
                     [&](const Database::Row& row) {
                         places.push_back({row.number(1), order == JobOrder::Change ? row.number(0) : 0});
                     });
    return places;
}

std::vector<JobPtr> Store::jobsAt(std::span<const JobPlace> places, const Known& known) {
    struct Found {
        int64_t sequence;
        std::string id;
        int64_t revision;
        std::string record;
    };
    if (places.empty()) return {};
    std::vector<int64_t> sequences;
    for (const JobPlace& place : places) sequences.push_back(place.sequence);
    const Phrases say(*reader_);
    const std::string sql =
        "SELECT sequence, id, revision, record FROM jobs WHERE " + say.among("sequence", say.numbers("?"));
    std::vector<Found> rows;
    Lock lock(readerMutex_);
    reader_->forEachRow(sql.c_str(), {jsonTextOf(sequences)}, [&](const Database::Row& row) {
        rows.push_back({row.number(0), std::string(row.text(1)), row.number(2), std::string(row.text(3))});
    });
    lock.unlock();

    std::ranges::sort(rows, {}, &Found::sequence);
    std::vector<JobPtr> jobs;
    for (const int64_t sequence : sequences) {
        JobPtr& job = jobs.emplace_back();
        const auto row = std::ranges::lower_bound(rows, sequence, {}, &Found::sequence);
        if (row == rows.end() || row->sequence != sequence) continue;
        if (known) job = known(row->id, row->revision);
        if (!job) job = std::make_shared<const Job>(decode<Job>(row->record, name()));
    }
    return jobs;
}

std::vector<JobPtr> Store::jobsNamed(const Strings& ids) {
    std::vector<JobPtr> jobs;
    jobs.reserve(ids.size());
    for (const std::string& id : ids) {
        const Strings record = read("SELECT record FROM jobs WHERE id = ?", {id});
        jobs.push_back(record.empty() ? nullptr : std::make_shared<const Job>(decode<Job>(record[0], name())));
    }
    return jobs;
}

std::vector<JobPlace> Store::jobsWithKey(const std::string& owner, const std::string& key) {
    std::vector<JobPlace> places;
    const Lock lock(readerMutex_);
    reader_->forEachRow(
        "SELECT sequence FROM jobs INDEXED BY jobs_by_key WHERE key != '' AND owner = ? AND key = ? ORDER BY sequence",
        {owner, key}, [&](const Database::Row& row) { places.push_back({row.number(0)}); });
    return places;
}

std::map<int64_t, std::string> Store::idsOnShelf(int64_t shelf, int64_t from, int64_t most) {
    std::map<int64_t, std::string> ids;
    const Lock lock(readerMutex_);
    reader_->forEachRow(
        "SELECT sequence, id FROM jobs INDEXED BY jobs_by_shelf WHERE shelf = ? AND sequence >= ? "
        "ORDER BY sequence LIMIT ?",
        {shelf, from, most}, [&](const Database::Row& row) { ids.emplace(row.number(0), row.text(1)); });
    return ids;
}

std::vector<JobsAlike> Store::countAlike(const char* sql, Database::Parameters parameters) {
    std::vector<JobPlace> newest;
    std::vector<JobsAlike> groups;
    Lock lock(searcherMutex_);
    searcher_->forEachRow(sql, parameters, [&](const Database::Row& row) {
        newest.push_back({row.number(0)});
        groups.push_back({nullptr, row.number(1)});
    });
    lock.unlock();
    const std::vector<JobPtr> jobs = jobsAt(newest);
    for (size_t i = 0; i < groups.size(); ++i) groups[i].job = jobs[i];
    return groups;
}

std::vector<JobsAlike> Store::countDormant() {
    return countAlike(
        "SELECT max(sequence), count(*) FROM jobs INDEXED BY jobs_by_shelf WHERE shelf > 0 GROUP BY shelf", {});
}

// A sweep's members have the sequence numbers that follow its own.
std::vector<JobsAlike> Store::countMembers(const Job& sweep, const std::vector<int64_t>& shelves) {
    const Phrases say(*searcher_);
    const std::string sql = fmt::format(
        "SELECT max(sequence), count(*) FROM jobs INDEXED BY jobs_by_shelf "
        "WHERE {} AND sequence BETWEEN ? AND ? GROUP BY shelf",
        say.among("shelf", say.numbers("?")));
    return countAlike(sql.c_str(), {jsonTextOf(shelves), sweep.sequence + 1, sweep.sequence + sweep.size});
}

int64_t Store::jobCount() {
    return parseNumber(read("SELECT count(*) FROM jobs").at(0)).value();
}

JobPlace Store::lastPlace() {
    const auto highest = [&](const char* sql) { return parseNumber(read(sql).at(0)).value_or(0); };
    return {highest("SELECT max(sequence) FROM jobs"),
            std::max(highest("SELECT max(revision) FROM jobs WHERE ended = 0"),
                     highest("SELECT max(revision) FROM jobs WHERE ended = 1"))};
}

int64_t Store::revisionBeforeEndings(int64_t count) {
    const Strings found =
        read("SELECT revision FROM jobs WHERE ended = 1 ORDER BY revision DESC LIMIT 1 OFFSET ?", {count});
    return found.empty() ? 0 : parseNumber(found[0]).value();
}

}  // namespace gridgate
