// Where a PostgreSQL database is, and how to log in to it.
#pragma once

#include <map>
#include <string>

namespace gridgate {

class PostgresAddress {
public:
    // `url` is in libpq's form. Without a `password`, libpq looks in its usual places. Throws an Invalid Error, which
    // quotes neither.
    explicit PostgresAddress(const std::string& url, const std::string& password = "");

    // For messages, such as "db.example.org:5432/gridgate". It holds no password.
    const std::string& name() const { return name_; }

    // By libpq's keywords.
    const std::map<std::string, std::string>& options() const { return options_; }

private:
    std::map<std::string, std::string> options_;
    std::string name_;
};

}  // namespace gridgate
