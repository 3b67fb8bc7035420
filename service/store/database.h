// A connection to an SQL database. For one thread at a time. Failures are thrown as an Unavailable Error.
//
// Statements are written as for SQLite, with ? or ?N for their parameters. They keep to the SQL that PostgreSQL has
// too, or else ask for the dialect. They may name their index with INDEXED BY, which PostgreSQL is not told.
#pragma once

#include <functional>
#include <span>
#include <variant>

#include "model/text.h"

namespace gridgate {

enum class SqlDialect { Sqlite, Postgres };

class Database {
public:
    using Parameter = std::variant<std::string_view, int64_t>;

    // A view, which is valid only during the call that it is written in.
    struct Parameters : std::span<const Parameter> {
        using span::span;
        Parameters(std::initializer_list<Parameter> list) : span(list.begin(), list.size()) {}
    };

    // It is valid only while it is being visited. Columns count from 0.
    class Row {
    public:
        virtual ~Row() = default;

        virtual std::string_view text(int column) const = 0;
        virtual int64_t number(int column) const = 0;
    };
    using Visit = std::function<void(const Row&)>;

    virtual ~Database() = default;

    virtual SqlDialect dialect() const = 0;

    // For messages. It holds no password.
    virtual const std::string& name() const = 0;

    // Runs several statements, which take no parameters.
    virtual void script(const std::string& sql) = 0;

    // Runs one statement, and visits its rows.
    virtual void forEachRow(const char* sql, Parameters parameters, const Visit& visit) = 0;

    // The same, but gives the first column of each row.
    Strings run(const char* sql, Parameters parameters = {}) {
        Strings column;
        forEachRow(sql, parameters, [&](const Row& row) { column.emplace_back(row.text(0)); });
        return column;
    }

    // For a query whose rows may not all fit in memory.
    virtual void scan(const std::string& sql, const Visit& visit) { forEachRow(sql.c_str(), {}, visit); }

    // Runs a statement that gives no rows. Inside a transaction it need not wait for the result, and then a later call
    // throws its failure. False if it is known to have changed nothing.
    virtual bool execute(const char* sql, Parameters parameters = {}) = 0;

    // Commits what `work` did, or undoes it if it throws. If the connection breaks, the outcome is not known, and the
    // Error says so.
    virtual void transaction(const std::function<void()>& work) = 0;

    virtual bool isConnected() const { return true; }

    // Whether the data has been found to be corrupt. Any thread may ask.
    virtual bool isDamaged() const { return false; }

    // Erases the copies of deleted rows that a log still has, where that can be done. False if it should be tried
    // again.
    virtual bool emptyLog() { return true; }
};

}  // namespace gridgate
