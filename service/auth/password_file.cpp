#include "service/auth/password_file.h"

#include <crypt.h>
#include <openssl/crypto.h>

#include "model/error.h"
#include "system/posix_system.h"

namespace gridgate {
namespace {

constexpr const char* kYescrypt = "$y$";

bool isUserName(std::string_view name) {
    return madeOf(name, "._-@") && name.size() <= 128;
}

// Empty if it cannot be hashed.
std::string hashWith(const std::string& password, const char* setting) {
    const auto work = std::make_unique<crypt_data>();
    const char* hash = ::crypt_rn(password.c_str(), setting, work.get(), sizeof *work);
    return hash != nullptr && !contains(password, std::string(1, '\0')) ? hash : "";
}

}  // namespace

PasswordHashes parsePasswordFile(std::string_view text, const Path& file) {
    PasswordHashes hashes;
    int number = 0;
    for (const std::string_view line : split(withoutByteOrderMark(text), "\n")) {
        ++number;
        if (trim(line).empty() || trim(line).starts_with('#')) continue;
        const std::vector<std::string_view> fields = split(trim(line), ":");
        const std::string hash(fields.back());
        if (fields.size() != 2 || !isUserName(fields[0]) || !hash.starts_with('$') ||
            ::crypt_checksalt(hash.c_str()) != CRYPT_SALT_OK) {
            fail(ErrorKind::Invalid, "{}:{}: it must be NAME:HASH with a strong hash; use gridgated --set-password",
                 file.native(), number);
        }
        hashes[std::string(fields[0])] = hash;
    }
    return hashes;
}

std::string hashPassword(const std::string& password) {
    char setting[CRYPT_GENSALT_OUTPUT_SIZE] = "";
    ::crypt_gensalt_rn(kYescrypt, 0, nullptr, 0, setting, sizeof setting);
    std::string hash = hashWith(password, setting);
    if (hash.empty()) fail(ErrorKind::Invalid, "the password cannot be hashed; it must be text of under 512 bytes");
    return hash;
}

bool matchesHash(const std::string& password, const std::string& hash) {
    const std::string made = hashWith(password, hash.c_str());
    return made.size() == hash.size() && CRYPTO_memcmp(made.data(), hash.data(), hash.size()) == 0;
}

void changePassword(const Path& file, const std::string& name, const std::optional<std::string>& password) {
    if (!isUserName(name)) fail(ErrorKind::Invalid, "a name has only letters, digits and . _ - @");
    if (password && (password->empty() || *password != trim(*password)))
        fail(ErrorKind::Invalid, "a password may not be empty, or start or end with a space");
    const std::string before = readFileIfAny(file).value_or("");
    std::string after;
    bool found = false;
    for (const std::string_view line : split(trim(withoutByteOrderMark(before)), "\n")) {
        const bool isTheirs = trim(line).starts_with(name + ":");
        found = found || isTheirs;
        if (!isTheirs && !line.empty()) after.append(line).append("\n");
    }
    if (!password && !found) fail(ErrorKind::NotFound, "{} has no password for {}", file.native(), name);
    if (password) after += fmt::format("{}:{}\n", name, hashPassword(*password));
    PosixSystem().write(file, after);
}

}  // namespace gridgate
