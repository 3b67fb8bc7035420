// Stores for tests. Each is an SQLite file, unless GRIDGATE_TEST_DATABASE has the URL of a PostgreSQL database. Then it
// is a schema there, which is named after the file. So the same tests run on both.
#pragma once

#include "service/store/lead.h"
#include "service/store/store.h"

namespace gridgate::test {

bool isOnPostgres();

// Of the schema for that file, which is made if it is missing.
PostgresAddress addressFor(const Path& file);

// Waits until the server has noticed that an earlier leader has gone.
std::unique_ptr<Lead> takeLead(const Path& file);

// On PostgreSQL, a file that exists is copied in first.
std::shared_ptr<Store> openStore(const Path& file, const std::string& backend,
                                 const std::optional<Sealer>& sealer = {});

// Another connection to a store, which can make its writes fail.
class Saboteur {
public:
    explicit Saboteur(const Path& file);

    // `event` is such as "INSERT ON jobs". The failure says "disk is full".
    void refuse(const std::string& event, const std::string& condition = "true") const;
    void allow(const std::string& event) const;

    std::unique_ptr<Database> database;
};

}  // namespace gridgate::test
