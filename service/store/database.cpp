#include "service/store/database.h"

#include <sqlite3.h>

#include "model/error.h"

namespace gridgate {

constexpr int kPatienceInMs = 5000;

void failAsDamaged(const std::string& path, std::string_view how) {
    fail(ErrorKind::Unavailable,
         "the store {} is damaged ({}); restore it from a backup, or move it away to start with no jobs", path, how);
}

std::string_view Database::Row::text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
}

int64_t Database::Row::number(int column) const {
    return sqlite3_column_int64(statement_, column);
}

Database::Database(std::string path) : path_(std::move(path)), connection_(nullptr, sqlite3_close) {
    sqlite3* connection = nullptr;
    const int code = sqlite3_open_v2(path_.c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(connection);
    check(code);
    sqlite3_busy_timeout(connection, kPatienceInMs);
}

void Database::check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_DONE) return;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        isDamaged_ = true;
        failAsDamaged(path_, sqlite3_errmsg(connection_.get()));
    }
    fail(ErrorKind::Unavailable, "the store {} failed: {}", path_, sqlite3_errmsg(connection_.get()));
}

void Database::script(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Strings Database::run(const char* sql, Parameters parameters) {
    Strings column;
    forEachRow(sql, parameters, [&](const Row& row) { column.emplace_back(row.text(0)); });
    return column;
}

void Database::forEachRow(const char* sql, Parameters parameters, const std::function<void(const Row&)>& visit) {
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
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) visit(Row(statement));
    check(code);
}

bool Database::emptyLog() {
    sqlite3_busy_timeout(connection_.get(), 0);
    const int code =
        sqlite3_wal_checkpoint_v2(connection_.get(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
    sqlite3_busy_timeout(connection_.get(), kPatienceInMs);
    return code == SQLITE_OK;
}

std::optional<std::string> Database::attempt(const std::function<void()>& work) {
    std::optional<std::string> failure;
    run("SAVEPOINT attempt");
    try {
        work();
    } catch (const std::exception& error) {
        if (sqlite3_get_autocommit(connection_.get()) != 0) throw;
        failure = error.what();
        run("ROLLBACK TO attempt");
    }
    run("RELEASE attempt");
    return failure;
}

void Database::transaction(const std::function<void()>& work) {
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
