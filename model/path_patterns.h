// The two kinds of path that stand for others: those with wildcards, which choose files, and the patterns from which a
// job's output gets its name.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gridgate {

// Whether it has *, ? or [, which mean what they do in a shell.
bool hasWildcard(std::string_view path);

// Whether one name is the pattern, or matches it. As in a shell, a wildcard does not match a leading dot.
bool matchesWildcards(const std::string& name, const std::string& pattern);

// The folders of the path that come before its first wildcard. The whole path if it has none.
std::filesystem::path beforeWildcards(const std::filesystem::path& path);

// A piece of a pattern such as "%x-%j.out". docs/scripts.md has the codes.
struct PatternPiece {
    std::string text{};  // if there is no code
    char code = 0;
    int width = 0;  // to which a number is filled with zeros
};

constexpr std::string_view kPatternCodes = "jAaxuNH";

// Nothing if it has a code that is not among those.
std::optional<std::vector<PatternPiece>> parseOutputPattern(std::string_view pattern);

}  // namespace gridgate
