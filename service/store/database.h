// A connection to an SQLite file. For one thread at a time. Failures are thrown as an Unavailable Error.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <variant>

#include "model/text.h"

struct sqlite3;       // NOLINT(readability-identifier-naming): the library's name
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace gridgate {

[[noreturn]] void failAsDamaged(const std::string& path, std::string_view how);

class Database {
public:
    using Parameters = std::initializer_list<std::variant<std::string_view, int64_t>>;

    // It is valid only while it is being visited. Columns count from 0.
    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

        std::string_view text(int column) const;
        int64_t number(int column) const;

    private:
        sqlite3_stmt* statement_;
    };

    explicit Database(std::string path);

    // Runs several statements, which take no parameters.
    void script(const std::string& sql);

    // Runs one statement, and gives the first column of each row.
    Strings run(const char* sql, Parameters parameters = {});

    // The same with all the columns, and without holding all the rows at once.
    void forEachRow(const char* sql, Parameters parameters, const std::function<void(const Row&)>& visit);

    // Commits what `work` did, or undoes it if it throws.
    void transaction(const std::function<void()>& work);

    // Inside a transaction: undoes `work` alone if it throws, and gives why. Throws if the whole transaction is lost.
    std::optional<std::string> attempt(const std::function<void()>& work);

    // Whether SQLite has found the file to be corrupt. Any thread may ask.
    bool isDamaged() const { return isDamaged_; }

    // Moves the write-ahead log into the file. False, without waiting, if a reader is in the way or the disk fails.
    bool emptyLog();

    const std::string& path() const { return path_; }

private:
    void check(int code) const;

    std::string path_;
    mutable std::atomic<bool> isDamaged_ = false;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> statements_;
};

}  // namespace gridgate
