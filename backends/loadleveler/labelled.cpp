#include "backends/loadleveler/labelled.h"

#include <cmath>

namespace gridgate::loadleveler {

std::vector<Labelled> Labelled::parse(std::string_view text, std::string_view firstLabel, char separator) {
    std::vector<Labelled> records;
    Strings* continued = nullptr;
    for (const std::string_view line : split(text, "\n")) {
        const size_t end = line.find(separator);
        const std::string_view label = trim(line.substr(0, end));
        if (end != std::string_view::npos && !label.starts_with('+')) {
            if (label == firstLabel) records.emplace_back();
            if (records.empty()) continue;
            continued = &records.back().values_[std::string(label)];
            continued->emplace_back(trim(line.substr(end + 1)));
        } else if (continued != nullptr && line.starts_with("    ") && !label.empty()) {
            continued->emplace_back(trim(line));
        } else {
            continued = nullptr;
        }
    }
    return records;
}

Strings Labelled::lines(std::string_view label) const {
    const auto found = values_.find(label);
    return found == values_.end() ? Strings{} : found->second;
}

Strings Labelled::labelsAfter(std::string_view prefix) const {
    Strings rests;
    for (const auto& [label, values] : values_) {
        if (label.starts_with(prefix)) rests.push_back(label.substr(prefix.size()));
    }
    return rests;
}

std::string Labelled::text(std::string_view label) const {
    const Strings all = lines(label);
    return all.empty() ? "" : all.front();
}

std::optional<int64_t> Labelled::count(std::string_view label) const {
    return parseNumber<uint32_t>(text(label));
}

std::optional<Time> Labelled::time(std::string_view label, const Zone& zone) const {
    const Strings parts = words(text(label));
    if (parts.size() != 5 && parts.size() != 6) return std::nullopt;
    return zone.parse("%b %d %T %Y", join({parts[1], parts[2], parts[3], parts.back()}, " "));
}

std::optional<Seconds> Labelled::limit(std::string_view label) const {
    const std::string value = text(label);
    const std::string_view hard = std::string_view(value).substr(0, value.find_first_of(", "));
    const size_t plus = hard.find('+');
    return parseClockTime(plus == std::string_view::npos ? hard : hard.substr(plus + 1),
                          plus == std::string_view::npos ? "0" : hard.substr(0, plus));
}

std::optional<Bytes> sizeIn(std::string_view text, int64_t unit) {
    if (const std::optional<double> bare = parseNumber<double>(text)) {
        const double bytes = *bare * static_cast<double>(unit);
        return bytes >= 0 && bytes < 0x1p62 ? std::optional(Bytes{std::llround(bytes)}) : std::nullopt;
    }
    // LoadLeveler's units count in 1024s, as parseSize() does without the final letter.
    std::string lower = lowerCase(trim(text));
    if (lower.ends_with('b')) lower.pop_back();
    return parseSize(lower);
}

}  // namespace gridgate::loadleveler
