// The store's tables, and the steps from each version to the next. docs/state.md describes them.
#pragma once

#include "service/store/database.h"

namespace gridgate {

// Brings a new or older file to the present version. Throws Error, and leaves the file untouched, if it is newer.
void migrate(Database& database);

// Gives the format version. Throws Error if that is too new.
int64_t checkFormat(Database& database);

// Reads the whole file, and throws Error if it is damaged. migrate() does this too, unless the file is large and needs
// no upgrade.
void checkPages(Database& database);

}  // namespace gridgate
