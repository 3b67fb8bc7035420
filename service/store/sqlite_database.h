// A connection to an SQLite file.
#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "service/store/database.h"

struct sqlite3;       // NOLINT(readability-identifier-naming): the library's name
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace gridgate {

[[noreturn]] void failAsDamaged(const std::string& path, std::string_view how);

class SqliteDatabase : public Database {
public:
    explicit SqliteDatabase(std::string path);

    SqlDialect dialect() const override { return SqlDialect::Sqlite; }
    const std::string& name() const override { return path_; }
    void script(const std::string& sql) override;
    void forEachRow(const char* sql, Parameters parameters, const Visit& visit) override;
    bool execute(const char* sql, Parameters parameters = {}) override;
    void transaction(const std::function<void()>& work) override;
    bool isDamaged() const override { return isDamaged_; }

    // Moves the write-ahead log into the file. False, without waiting, if a reader is in the way or the disk fails.
    bool emptyLog() override;

private:
    void check(int code) const;

    std::string path_;
    mutable std::atomic<bool> isDamaged_ = false;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> statements_;
};

}  // namespace gridgate
