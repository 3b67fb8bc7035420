#include "model/path_patterns.h"

#include <fnmatch.h>

#include "model/text.h"

namespace gridgate {

bool hasWildcard(std::string_view path) {
    return path.find_first_of("*?[") != std::string_view::npos;
}

bool matchesWildcards(const std::string& name, const std::string& pattern) {
    return name == pattern || ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

std::filesystem::path beforeWildcards(const std::filesystem::path& path) {
    std::filesystem::path fixed;
    for (const std::filesystem::path& name : path) {
        if (hasWildcard(name.native())) break;
        fixed /= name;
    }
    return fixed;
}

std::optional<std::vector<PatternPiece>> parseOutputPattern(std::string_view pattern) {
    constexpr int kWidest = 10;
    std::vector<PatternPiece> pieces;
    while (!pattern.empty()) {
        const size_t mark = std::min(pattern.find('%'), pattern.size());
        if (mark > 0) pieces.push_back({std::string(pattern.substr(0, mark))});
        if (mark == pattern.size()) break;
        const size_t code = pattern.find_first_not_of("0123456789", mark + 1);
        if (code == std::string_view::npos) return std::nullopt;
        if (pattern[code] == '%' && code == mark + 1) {
            pieces.push_back({"%"});
        } else if (isAmong(pattern[code], kPatternCodes)) {
            const int width = parseNumber<int>(pattern.substr(mark + 1, code - mark - 1)).value_or(0);
            pieces.push_back({"", pattern[code], std::min(width, kWidest)});
        } else {
            return std::nullopt;
        }
        pattern.remove_prefix(code + 1);
    }
    return pieces;
}

}  // namespace gridgate
