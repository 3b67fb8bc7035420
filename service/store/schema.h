// The store's tables, and the steps from each version to the next. docs/state.md describes them.
//
// SQLite and PostgreSQL have the same tables and columns, and each has its own list of steps. A new version needs a
// step in both.
#pragma once

#include "service/store/sqlite_database.h"
#include "system/system.h"

namespace gridgate {

constexpr int64_t kFormat = 9;

// Gives the format version, which is 0 where there are no tables yet. Throws Error if it is too new.
int64_t checkFormat(Database& database);

// Brings a new or older database to the present version. Throws Error, and leaves it untouched, if it is newer.
void migratePostgres(Database& database);

// The same for an SQLite file, which is made if it is missing.
std::shared_ptr<SqliteDatabase> openStoreFile(const Path& file);

// Makes a file of the present version, or replaces it. The file gets its name only once `fill` has returned.
void makeStoreFile(const Path& file, const std::function<void(SqliteDatabase&)>& fill);

// Throws Error if the file is there, but has been emptied.
bool existsWhole(const Path& file);

// Reads the whole file, and throws Error if it is damaged. Opening it does this too, unless it is large and needs no
// upgrade.
void checkPages(SqliteDatabase& database);

}  // namespace gridgate
