// What ties a gateway's own state_dir to the database that it shares with others. Failures are thrown as Error.
//
// The secrets that a lone service makes in its state_dir must be the same at every gateway: the personal token, the key
// for credentials, and the secret for webhooks. So the database holds them, and each state_dir has a copy. One that the
// site supplies in a file of its own never goes to the database.
#pragma once

#include "config/settings.h"
#include "service/store/database.h"
#include "service/store/postgres_address.h"
#include "system/system.h"

namespace gridgate {

PostgresAddress databaseOf(const Settings& settings, System& system);

// Refuses settings with which gateways cannot share a database. Gives warnings about those that are unwise.
Strings checkSharing(const Settings& settings);

// Refuses a state_dir that has a store of its own, whose jobs would be forgotten.
void checkNoOwnStore(const Settings& settings);

// For the leader. A secret that the database lacks is taken from state_dir, or else made.
void settleSecrets(Database& writer, const Settings& settings, System& system);

// For a standby. False if the leader has not stored them all yet.
bool fetchSecrets(Database& database, const Settings& settings, System& system);

// Nothing if the database has no secret of that file's name.
std::optional<std::string> sharedSecret(Database& database, std::string_view file);

// Copies the store from state_dir to the database, or back. No gateway may be leading. Gives a line for the user.
enum class CopyTo { Database, StateDir };
std::string copyState(CopyTo target, const Settings& settings, System& system);

}  // namespace gridgate
