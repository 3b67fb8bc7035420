#include "service/auth/signing_policy.h"

#include <fnmatch.h>

#include "config/map_file.h"
#include "model/error.h"

namespace gridgate {
namespace {

// A word in `quote`s may have spaces. It ends at a quote that a space or the line's end follows, since a name may have
// an apostrophe. Nothing if it does not end.
std::optional<Strings> quotedWordsIn(std::string_view line, char quote) {
    Strings found;
    for (line = trim(line); !line.empty() && !line.starts_with('#'); line = trim(line)) {
        const bool isQuoted = line.starts_with(quote);
        size_t end = isQuoted ? line.find(quote, 1) : std::min(line.find_first_of(" \t"), line.size());
        while (isQuoted && end < line.size() - 1 && !contains(" \t", line.substr(end + 1, 1)))
            end = line.find(quote, end + 1);
        if (end == std::string_view::npos) return std::nullopt;
        found.emplace_back(isQuoted ? line.substr(1, end - 1) : line.substr(0, end));
        line.remove_prefix(isQuoted ? end + 1 : end);
    }
    return found;
}

// Only * and ? are wildcards.
std::string patternFor(const std::string& name) {
    std::string pattern;
    for (const char each : lowerCase(comparableName(name)))
        pattern.append(each == '[' || each == '\\' ? 1 : 0, '\\') += each;
    return pattern;
}

}  // namespace

SigningPolicy::SigningPolicy(std::string_view text, const std::string& authority, const std::filesystem::path& file) {
    const auto required = [&](std::optional<Strings> found) {
        if (!found) fail(ErrorKind::Invalid, "{} has a quotation mark that is not closed", file.native());
        return std::move(*found);
    };
    Strings all;
    for (const std::string_view line : split(withoutByteOrderMark(text), "\n"))
        std::ranges::move(required(quotedWordsIn(line, '\'')), std::back_inserter(all));
    if (all.empty() || all.size() % 3 != 0)
        fail(ErrorKind::Invalid, "{} is no signing policy: each entry must have three words", file.native());

    bool isOfAuthority = false;
    bool maySign = false;
    for (size_t i = 0; i < all.size(); i += 3) {
        const std::string& value = all[i + 2];
        if (all[i] == "access_id_CA") {
            isOfAuthority = comparableName(value) == comparableName(authority);
            maySign = false;
        } else if (all[i] == "pos_rights" || all[i] == "neg_rights") {
            maySign = all[i] == "pos_rights" && value == "CA:sign";
        } else if (all[i] != "cond_subjects") {
            fail(ErrorKind::Invalid, "{} has \"{}\", which a signing policy may not", file.native(), excerpt(all[i]));
        } else if (isOfAuthority && maySign) {
            for (const std::string& name : contains(value, "\"") ? required(quotedWordsIn(value, '"')) : Strings{value})
                patterns_.push_back(patternFor(name));
        }
    }
}

bool SigningPolicy::allows(const std::string& subject) const {
    const std::string name = lowerCase(comparableName(subject));
    return std::ranges::any_of(patterns_,
                               [&](const std::string& each) { return ::fnmatch(each.c_str(), name.c_str(), 0) == 0; });
}

}  // namespace gridgate
