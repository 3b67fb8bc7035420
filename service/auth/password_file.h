// The file of users' password hashes: lines of NAME:HASH, as crypt(3) makes them. Failures are thrown as Error.
#pragma once

#include <map>

#include "system/system.h"

namespace gridgate {

using PasswordHashes = std::map<std::string, std::string>;

PasswordHashes parsePasswordFile(std::string_view text, const Path& file);

// Salted, and slow on purpose.
std::string hashPassword(const std::string& password);
bool matchesHash(const std::string& password, const std::string& hash);

// Without a password, removes the name. Other lines stay as they are.
void changePassword(const Path& file, const std::string& name, const std::optional<std::string>& password);

}  // namespace gridgate
