#include "service/store/copying.h"

#include "model/error.h"
#include "service/store/schema.h"

namespace gridgate {
namespace {

struct Table {
    std::string name;
    Strings columns{};
    std::vector<bool> isNumber{};  // for each column

    // In these three the order of the rows has a meaning.
    bool isOrdered() const { return name == "events" || name == "notices" || name == "messages"; }
};

// They are read from the file, so a new table or column needs no change here. Other tables refer to the first.
std::vector<Table> tablesOf(SqliteDatabase& file) {
    std::vector<Table> tables;
    for (const std::string& name : file.run("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE "
                                            "'sqlite%' ORDER BY name != 'jobs'")) {
        Table& table = tables.emplace_back(Table{name});
        file.forEachRow("SELECT name, type FROM pragma_table_info(?)", {name}, [&](const Database::Row& column) {
            table.columns.emplace_back(column.text(0));
            table.isNumber.push_back(column.text(1) == "INTEGER");
        });
    }
    return tables;
}

void copyTable(const Table& table, Database& from, Database& to) {
    const std::string columns = join(table.columns, ", ");
    const std::string insert = fmt::format("INSERT INTO {} ({}) VALUES ({})", table.name, columns,
                                           join(Strings(table.columns.size(), "?"), ", "));
    to.script("DELETE FROM " + table.name);
    std::vector<Database::Parameter> values(table.columns.size());
    from.scan(fmt::format("SELECT {} FROM {}{}", columns, table.name, table.isOrdered() ? " ORDER BY rowid" : ""),
              [&](const Database::Row& row) {
                  for (int i = 0; i < std::ssize(values); ++i)
                      values[i] = table.isNumber[i] ? Database::Parameter(row.number(i)) : row.text(i);
                  to.execute(insert.c_str(), values);
              });
}

}  // namespace

void copyToPostgres(const Path& file, Database& database, const std::function<void()>& besides) {
    migratePostgres(database);
    for (const char* table : {"jobs", "usage", "reservations", "leases", "bans", "delegations"}) {
        if (database.run(fmt::format("SELECT 1 FROM {} LIMIT 1", table).c_str()).empty()) continue;
        fail(ErrorKind::Invalid, "the database {} is in use, since it has {}; copy into a new, empty one",
             database.name(), table);
    }
    SqliteDatabase source(file);
    database.transaction([&] {
        database.script("DELETE FROM secrets");
        for (const Table& table : tablesOf(source)) copyTable(table, source, database);
        besides();
    });
    database.script("ANALYZE jobs, labels, events, usage");
}

void copyToFile(Database& database, const Path& file) {
    makeStoreFile(file, [&](SqliteDatabase& target) {
        database.transaction([&] {
            database.script("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
            target.transaction([&] {
                for (const Table& table : tablesOf(target)) copyTable(table, database, target);
            });
        });
    });
}

}  // namespace gridgate
