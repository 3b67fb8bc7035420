#include "config/map_file.h"

#include <array>

namespace gridgate {
namespace {

constexpr std::pair<std::string_view, std::string_view> kDnSpellings[] = {
    {"/emailaddress=", "/email="}, {"/e=", "/email="}, {"/userid=", "/uid="}};

bool isCertificateName(std::string_view name) {
    return name.starts_with('/') && contains(split(name, "/")[1], "=");
}

bool isVomsAttribute(std::string_view name) {
    return name.starts_with('/') && !isCertificateName(name);
}

std::string replaceAll(std::string_view text, std::string_view old, std::string_view fresh) {
    const std::vector<std::string_view> parts = split(text, old);
    return join(Strings(parts.begin(), parts.end()), fresh);
}

// Takes the name off the front of the line. Globus keeps a backslash before anything that it does not escape.
std::string takeName(std::string_view& line) {
    const bool quoted = line.starts_with('"');
    std::string name;
    size_t at = quoted ? 1 : 0;
    for (; at < line.size() && !contains(quoted ? "\"" : " \t", line.substr(at, 1)); ++at) {
        const std::string_view rest = line.substr(at);
        unsigned char byte = 0;
        if (rest.starts_with("\\x") && rest.size() >= 4 &&
            std::from_chars(&rest[2], &rest[2] + 2, byte, 16).ptr == &rest[2] + 2) {
            name += static_cast<char>(byte);
            at += 3;
        } else {
            if (rest.starts_with("\\\"") || rest.starts_with("\\\\")) ++at;
            name += line[at];
        }
    }
    if (quoted && at == line.size()) fail(ErrorKind::Invalid, "the name has no closing quotation mark");
    line.remove_prefix(quoted ? at + 1 : at);
    return name;
}

MapLine readLine(std::string_view line, MapKind kind) {
    const std::string name = takeName(line);
    if (!isMapName(name)) {
        fail(ErrorKind::Invalid,
             "\"{}\" must start with /, token:, group: or user:; a certificate's name is written "
             "as /O=Grid/CN=Name",
             excerpt(name));
    }
    const std::string_view rest = trim(line.substr(0, line.find('#')));
    const std::string_view account = trim(split(rest, ",").front());
    if (kind == MapKind::Accounts ? !madeOf(account, "._-@$") || account == "." : !rest.empty()) {
        fail(ErrorKind::Invalid, "the name must be followed by {}; put a name that has spaces in quotation marks",
             kind == MapKind::Accounts ? "an account" : "nothing");
    }
    return {comparableName(name), std::string(account)};
}

// OpenSSL 3 prints a backslash before a slash or plus in a value; older tools do not. Only one that could pass for
// the start of another part keeps it.
std::string withoutNeedlessEscapes(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, "\\/");
    std::string plain(parts.front());
    for (size_t i = 1; i < parts.size(); ++i) {
        plain.append(contains(split(parts[i], "/").front(), "=") ? "\\/" : "/").append(parts[i]);
    }
    return replaceAll(plain, "\\+", "+");
}

}  // namespace

MapFile parseMapFile(std::string_view text, MapKind kind) {
    MapFile file;
    int number = 0;
    for (const std::string_view line : split(withoutByteOrderMark(text), "\n")) {
        ++number;
        if (trim(line).empty() || trim(line).starts_with('#')) continue;
        try {
            file.lines.push_back(readLine(trim(line), kind));
        } catch (const Error& error) {
            file.problems.push_back({error.what(), "", number});
        }
    }
    return file;
}

std::string comparableName(std::string_view name) {
    if (isVomsAttribute(name)) return replaceAll(replaceAll(name, "/Role=NULL", ""), "/Capability=NULL", "");
    if (!isCertificateName(name)) return std::string(name);
    std::string comparable = lowerCase(withoutNeedlessEscapes(name));
    for (const auto& [spelling, usual] : kDnSpellings) comparable = replaceAll(comparable, spelling, usual);
    return comparable;
}

std::string certificateNamePart(std::string_view type, std::string_view value) {
    return fmt::format("/{}={}", type, withoutNeedlessEscapes(replaceAll(value, "/", "\\/")));
}

bool isMapName(std::string_view name) {
    const auto startsWith = [&](std::string_view prefix) { return name.starts_with(prefix); };
    return name == "*" || std::ranges::any_of(std::array{"/", "token:", "group:", "user:"}, startsWith);
}

bool isAttribute(std::string_view name) {
    return isVomsAttribute(name) || name.starts_with("group:");
}

// "/atlas/*" covers "/atlas", which is short for "/atlas/Role=NULL".
bool coversAttribute(std::string_view name, std::string_view attribute) {
    const std::string pattern = comparableName(name);
    const std::string comparable = comparableName(attribute);
    return pattern != "*" &&
           (pattern == comparable || (pattern.ends_with('*') && matchesPattern(comparable + "/", pattern)));
}

bool isIdentity(std::string_view name) {
    return !name.ends_with('*') && (isCertificateName(name) || name.starts_with("token:") || name.starts_with("user:"));
}

bool coversAccount(std::string_view mapped, std::string_view account) {
    if (!mapped.starts_with('.')) return mapped == account;
    const std::string_view number = account.substr(std::min(account.size(), mapped.size() - 1));
    return account.starts_with(mapped.substr(1)) && !number.empty() &&
           number.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace gridgate
