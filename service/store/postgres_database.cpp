#include "service/store/postgres_database.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>
#include <utf8.h>

#include <cstring>
#include <deque>
#include <utility>

#include "model/error.h"
#include "model/size.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr Oid kBigintType = 20;
constexpr Oid kTextType = 25;
constexpr int64_t kLongestPipeline = 2000;

// A plan that was made while a table was small is kept, so none may read a whole table where an index would serve.
// An acknowledged commit must be on disk, whatever the server's default is.
constexpr const char* kSessionSettings = R"sql(
SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET jit = off;
SET idle_session_timeout = 0; SET client_min_messages = warning;
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
)sql";

// The parameters in libpq's binary form.
class Arguments {
public:
    explicit Arguments(Database::Parameters parameters) {
        for (const Database::Parameter& each : parameters) {
            const auto* text = std::get_if<std::string_view>(&each);
            const std::string_view bytes = text != nullptr ? storable(*text) : bytesOf(std::get<int64_t>(each));
            values.push_back(bytes.empty() ? "" : bytes.data());  // a null pointer would mean NULL
            lengths.push_back(static_cast<int>(bytes.size()));
            formats.push_back(1);
        }
    }

    std::vector<const char*> values;
    std::vector<int> lengths;
    std::vector<int> formats;

private:
    // PostgreSQL refuses what is not text, and one caller's bytes must not fail a query or a commit.
    std::string_view storable(std::string_view text) {
        const bool isText = text.find('\0') == std::string_view::npos && utf8::is_valid(text.begin(), text.end());
        return isText ? text : made_.emplace_back(wellFormed(text));
    }

    std::string_view bytesOf(int64_t number) {
        const uint64_t ordered = htobe64(static_cast<uint64_t>(number));
        return made_.emplace_back(reinterpret_cast<const char*>(&ordered), sizeof ordered);
    }

    std::deque<std::string> made_;
};

bool isNameCharacter(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

}  // namespace

// The answer to one statement, which stands at one of its rows.
class PostgresDatabase::Result : public Row {
public:
    explicit Result(PGresult* result = nullptr) : result_(result, PQclear) {}

    explicit operator bool() const { return result_ != nullptr; }
    ExecStatusType status() const { return PQresultStatus(result_.get()); }

    // Without its details, which may quote a row.
    std::string failure() const {
        const char* message = PQresultErrorField(result_.get(), PG_DIAG_MESSAGE_PRIMARY);
        return oneLine(trim(message != nullptr ? message : PQresultErrorMessage(result_.get())));
    }

    void forEachRow(const Visit& visit) {
        for (row_ = 0; row_ < PQntuples(result_.get()); ++row_) visit(*this);
    }

    std::string_view text(int column) const override {
        return {PQgetvalue(result_.get(), row_, column), static_cast<size_t>(PQgetlength(result_.get(), row_, column))};
    }
    int64_t number(int column) const override { return parseNumber(text(column)).value_or(0); }

private:
    std::shared_ptr<PGresult> result_;
    int row_ = 0;
};

std::string forPostgres(std::string_view sql) {
    constexpr std::string_view kNoIndex = " NOT INDEXED";
    constexpr std::string_view kIndex = " INDEXED BY ";
    std::string translated;
    int parameters = 0;
    bool isQuoted = false;
    while (!sql.empty()) {
        if (!isQuoted && sql.starts_with(kNoIndex)) {
            sql.remove_prefix(kNoIndex.size());
        } else if (!isQuoted && sql.starts_with(kIndex)) {
            sql.remove_prefix(kIndex.size());
            while (!sql.empty() && isNameCharacter(sql.front())) sql.remove_prefix(1);
        } else if (!isQuoted && sql.front() == '?') {
            sql.remove_prefix(1);
            const bool isNumbered = !sql.empty() && isNameCharacter(sql.front());
            translated += isNumbered ? "$" : fmt::format("${}", ++parameters);
        } else {
            isQuoted = isQuoted != (sql.front() == '\'');
            translated += sql.front();
            sql.remove_prefix(1);
        }
    }
    return translated;
}

PostgresDatabase::PostgresDatabase(const PostgresAddress& address, Watch watch)
    : name_(address.name()), watch_(std::move(watch)), connection_(nullptr, PQfinish) {
    std::vector<const char*> keywords;
    std::vector<const char*> values;
    for (const auto& [keyword, value] : address.options()) {
        keywords.push_back(keyword.c_str());
        values.push_back(value.c_str());
    }
    keywords.push_back(nullptr);
    values.push_back(nullptr);
    connection_.reset(PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/0));
    if (PQstatus(connection_.get()) != CONNECTION_OK) {
        // A server that has only just come up also answers the ping, so it gets a second chance.
        const bool isUp = PQpingParams(keywords.data(), values.data(), 0) == PQPING_OK;
        if (isUp) connection_.reset(PQconnectdbParams(keywords.data(), values.data(), 0));
        if (PQstatus(connection_.get()) != CONNECTION_OK) {
            fail(isUp ? ErrorKind::Invalid : ErrorKind::Unavailable, "cannot connect to the database {}: {}", name_,
                 oneLine(trim(PQerrorMessage(connection_.get()))));
        }
    }
    if (PQserverVersion(connection_.get()) < 140000)
        fail(ErrorKind::Invalid, "the database {} needs PostgreSQL 14 or later", name_);
    if (const std::string encoding = PQparameterStatus(connection_.get(), "server_encoding");
        encoding != "UTF8" && encoding != "SQL_ASCII")
        fail(ErrorKind::Invalid, "the database {} has the encoding {}; make it with UTF8", name_, encoding);

    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char* notice) { log::debug("the database says: {}", trim(notice)); },
        nullptr);
    PQsetnonblocking(connection_.get(), 1);
    PostgresDatabase::script(kSessionSettings);
}

int PostgresDatabase::socket() const {
    return PQsocket(connection_.get());
}

void PostgresDatabase::breakOff(std::string_view why) {
    const std::string message = fmt::format("the connection to the database {} is lost: {}", name_, oneLine(trim(why)));
    connection_.reset();
    watch_.onBreak(message);
    fail(ErrorKind::Unavailable, "{}", message);
}

void PostgresDatabase::checkWanted() {
    if (!connection_) fail(ErrorKind::Unavailable, "the connection to the database {} is lost", name_);
    if (!watch_.isWanted()) breakOff("it has not answered in time");
}

void PostgresDatabase::checkSent(int code) {
    if (code == 0) breakOff(PQerrorMessage(connection_.get()));
}

// Null after the last result of a statement.
PostgresDatabase::Result PostgresDatabase::nextResult() {
    constexpr int kPauseInMs = 100;
    pg_conn* connection = connection_.get();
    while (PQisBusy(connection) != 0) {
        const int unsent = PQflush(connection);
        if (unsent < 0) breakOff(PQerrorMessage(connection));
        if (PQisBusy(connection) == 0) break;  // flushing also reads
        pollfd watched{socket(), static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN), 0};
        if (::poll(&watched, 1, kPauseInMs) <= 0) checkWanted();
        checkSent(PQconsumeInput(connection));
    }
    Result result(PQgetResult(connection));
    if (PQstatus(connection) != CONNECTION_OK) breakOff(PQerrorMessage(connection));
    return result;
}

// Gives the answer to the last statement, or throws the first failure.
PostgresDatabase::Result PostgresDatabase::awaitAll() {
    const bool isPipeline = PQpipelineStatus(connection_.get()) != PQ_PIPELINE_OFF;
    if (isPipeline) checkSent(PQpipelineSync(connection_.get()));
    unanswered_ = 0;
    Result last;
    std::optional<std::string> failure;
    for (Result next = nextResult(); isPipeline ? !next || next.status() != PGRES_PIPELINE_SYNC : bool(next);
         next = nextResult()) {
        if (next && next.status() == PGRES_FATAL_ERROR && !failure) failure = next.failure();
        if (next) last = next;
    }
    if (failure) fail(ErrorKind::Unavailable, "the database {} failed: {}", name_, *failure);
    return last;
}

const std::string& PostgresDatabase::prepared(const char* sql, Parameters parameters) {
    if (const auto found = statements_.find(sql); found != statements_.end()) return found->second;
    std::vector<Oid> types;
    for (const Parameter& each : parameters)
        types.push_back(std::holds_alternative<int64_t>(each) ? kBigintType : kTextType);
    const std::string name = fmt::format("s{}", statements_.size());
    checkSent(PQsendPrepare(connection_.get(), name.c_str(), forPostgres(sql).c_str(), static_cast<int>(types.size()),
                            types.data()));
    awaitAll();
    return statements_.emplace(sql, name).first->second;
}

void PostgresDatabase::send(const char* sql, Parameters parameters) {
    checkWanted();
    checkSent(PQenterPipelineMode(connection_.get()));
    const std::string& statement = prepared(sql, parameters);
    const Arguments arguments(parameters);
    checkSent(PQsendQueryPrepared(connection_.get(), statement.c_str(), static_cast<int>(parameters.size()),
                                  arguments.values.data(), arguments.lengths.data(), arguments.formats.data(), 0));
    ++unanswered_;
}

// A pipeline takes only single statements.
void PostgresDatabase::script(const std::string& sql) {
    checkWanted();
    if (unanswered_ > 0) awaitAll();
    checkSent(PQexitPipelineMode(connection_.get()));
    checkSent(PQsendQuery(connection_.get(), sql.c_str()));
    awaitAll();
}

void PostgresDatabase::forEachRow(const char* sql, Parameters parameters, const Visit& visit) {
    send(sql, parameters);
    awaitAll().forEachRow(visit);
}

// The cursor outlasts a transaction, so this works inside and outside one.
void PostgresDatabase::scan(const std::string& sql, const Visit& visit) {
    script("CLOSE ALL; DECLARE scanned NO SCROLL CURSOR WITH HOLD FOR " + sql);
    for (bool hasMore = true; std::exchange(hasMore, false);) {
        checkSent(PQsendQuery(connection_.get(), "FETCH 500 FROM scanned"));
        awaitAll().forEachRow([&](const Row& row) {
            hasMore = true;
            visit(row);
        });
    }
    script("CLOSE scanned");
}

bool PostgresDatabase::execute(const char* sql, Parameters parameters) {
    send(sql, parameters);
    if (!isInTransaction_ || unanswered_ >= kLongestPipeline) awaitAll();
    return true;
}

void PostgresDatabase::transaction(const std::function<void()>& work) {
    bool hasSentCommit = false;
    try {
        isInTransaction_ = true;
        send("BEGIN", {});
        work();
        send("COMMIT", {});
        hasSentCommit = true;
        awaitAll();
        isInTransaction_ = false;
    } catch (const std::exception& error) {
        isInTransaction_ = false;
        if (!connection_ && hasSentCommit)
            fail(ErrorKind::Unavailable, "it is not known whether the change was stored: {}", error.what());
        if (!connection_) throw;
        try {
            if (unanswered_ > 0) awaitAll();
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to tell
        }
        script("ROLLBACK");
        throw;
    }
}

}  // namespace gridgate
