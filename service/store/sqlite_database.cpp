#include "service/store/sqlite_database.h"

#include <sqlite3.h>

#include "model/error.h"

namespace gridgate {
namespace {

constexpr int kPatienceInMs = 5000;

class StatementRow : public Database::Row {
public:
    explicit StatementRow(sqlite3_stmt* statement) : statement_(statement) {}

    std::string_view text(int column) const override {
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
        return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
    }
    int64_t number(int column) const override { return sqlite3_column_int64(statement_, column); }

private:
    sqlite3_stmt* statement_;
};

}  // namespace

void failAsDamaged(const std::string& path, std::string_view how) {
    fail(ErrorKind::Unavailable,
         "the store {} is damaged ({}); restore it from a backup, or move it away to start with no jobs", path, how);
}

SqliteDatabase::SqliteDatabase(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
    sqlite3* connection = nullptr;
    const int code = sqlite3_open_v2(path_.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    check(code);
    sqlite3_busy_timeout(connection, kPatienceInMs);
}

void SqliteDatabase::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_DONE) return;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        isDamaged_ = true;
        failAsDamaged(path_, sqlite3_errmsg(connection_.get()));
    }
    // SQLite's own words for this, "unable to open database file", give no cause.
    if (const int cause = sqlite3_system_errno(connection_.get()); code == SQLITE_CANTOPEN && cause != 0)
        fail(ErrorKind::Unavailable, "cannot open the store {}: {}", path_, std::generic_category().message(cause));
    fail(ErrorKind::Unavailable, "the store {} failed: {}", path_, sqlite3_errmsg(connection_.get()));
}

void SqliteDatabase::script(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

bool SqliteDatabase::execute(const char* sql, Parameters parameters) {
    run(sql, parameters);
    return sqlite3_changes(connection_.get()) > 0;
}

void SqliteDatabase::forEachRow(const char* sql, Parameters parameters, const Visit& visit) {
    auto prepared = statements_.find(sql);
    if (prepared == statements_.end()) {
        sqlite3_stmt* fresh = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), sql, -1, &fresh, nullptr));
        prepared = statements_.try_emplace(sql, fresh, sqlite3_finalize).first;
    }
    sqlite3_stmt* statement = prepared->second.get();
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> resetAfterwards(statement, sqlite3_reset);

    int position = 0;
    for (const auto& parameter : parameters) {
        const auto* text = std::get_if<std::string_view>(&parameter);
        check(text != nullptr
                  ? sqlite3_bind_text64(statement, ++position, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8)
                  : sqlite3_bind_int64(statement, ++position, std::get<int64_t>(parameter)));
    }
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) visit(StatementRow(statement));
    check(code);
}

bool SqliteDatabase::emptyLog() {
    sqlite3_busy_timeout(connection_.get(), 0);
    const int code =
        sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    sqlite3_busy_timeout(connection_.get(), kPatienceInMs);
    return code == SQLITE_OK;
}

void SqliteDatabase::transaction(const std::function<void()>& work) {
    run("BEGIN IMMEDIATE");
    try {
        work();
        run("COMMIT");
    } catch (...) {
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);  // fails if SQLite has done it already
        throw;
    }
}

}  // namespace gridgate
