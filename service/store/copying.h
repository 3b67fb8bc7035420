// Copies a whole store between an SQLite file and PostgreSQL. Each copy is complete, or leaves nothing. Failures are
// thrown as Error.
#pragma once

#include "service/store/database.h"
#include "system/system.h"

namespace gridgate {

// The file must have been opened by a Store of this version. The database must hold no job, and never have held one.
// Its secrets are dropped, and `besides` runs in the same transaction.
void copyToPostgres(const Path& file, Database& database, const std::function<void()>& besides);

// Replaces the file. The copy is of one moment, even if the leader is writing meanwhile.
void copyToFile(Database& database, const Path& file);

}  // namespace gridgate
