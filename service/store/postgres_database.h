// A connection to PostgreSQL, through libpq. Once broken it stays so, since what its session held is gone.
//
// The statements of a transaction are sent in a pipeline, so that storing many jobs costs few round trips.
#pragma once

#include <memory>

#include "service/store/database.h"
#include "service/store/postgres_address.h"

struct pg_conn;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate {

class PostgresDatabase : public Database {
public:
    // A statement has no time limit. Its owner says instead whether it is still worth waiting for.
    struct Watch {
        std::function<bool()> isWanted = [] { return true; };
        std::function<void(const std::string& why)> onBreak = [](const std::string&) {};
    };

    // Throws an Unavailable Error if no server is taking connections, and an Invalid Error if one has refused this one.
    PostgresDatabase(const PostgresAddress& address, Watch watch);

    SqlDialect dialect() const override { return SqlDialect::Postgres; }
    const std::string& name() const override { return name_; }
    void script(const std::string& sql) override;
    void forEachRow(const char* sql, Parameters parameters, const Visit& visit) override;
    void scan(const std::string& sql, const Visit& visit) override;
    bool execute(const char* sql, Parameters parameters = {}) override;
    void transaction(const std::function<void()>& work) override;
    bool isConnected() const override { return connection_ != nullptr; }

    // While no statement is under way, this becomes readable when the server ends the session.
    int socket() const;

private:
    class Result;

    const std::string& prepared(const char* sql, Parameters parameters);
    void send(const char* sql, Parameters parameters);
    Result awaitAll();
    Result nextResult();
    void checkWanted();
    void checkSent(int code);
    [[noreturn]] void breakOff(std::string_view why);

    const std::string name_;
    const Watch watch_;
    std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;     // null once it is broken
    std::map<std::string, std::string, std::less<>> statements_;  // the server's name for each
    int64_t unanswered_ = 0;
    bool isInTransaction_ = false;
};

// The statement with $N for its parameters, and without its choices of index.
std::string forPostgres(std::string_view sql);

}  // namespace gridgate
