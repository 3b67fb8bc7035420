// The store's tables, and the steps from each version to the next. docs/state.md describes them.
#pragma once

#include "service/store/database.h"

namespace gridgate {

// Brings a new or older file to the present version. Throws Error, and leaves the file untouched, if it is newer.
void migrate(Database& database);

}  // namespace gridgate
