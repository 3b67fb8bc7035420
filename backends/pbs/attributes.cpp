#include "backends/pbs/attributes.h"

#include "model/zone.h"

namespace gridgate::pbs {
namespace {

// "b" counts bytes and "w" words, after an optional prefix that counts in 1024s.
std::optional<int64_t> bytesInUnit(std::string_view unit) {
    constexpr std::pair<std::string_view, int> kShifts[] = {{"", 0},   {"k", 10}, {"m", 20},
                                                            {"g", 30}, {"t", 40}, {"p", 50}};
    const int64_t base = unit.ends_with('w') ? 8 : 1;
    if (unit.ends_with('w') || unit.ends_with('b')) unit.remove_suffix(1);
    const std::optional<int> shift = lookUp(kShifts, unit);
    return shift ? std::optional(base << *shift) : std::nullopt;
}

bool addAttribute(std::string_view line, std::string_view indent, Attributes& object) {
    const size_t equals = line.find(" =");
    if (!line.starts_with(indent) || equals == std::string_view::npos || equals <= indent.size()) return false;
    const std::string_view name = line.substr(indent.size(), equals - indent.size());
    if (!madeOf(name, "._-")) return false;
    object.values.emplace_back(name, line.substr(std::min(line.size(), equals + 3)));
    return true;
}

}  // namespace

bool Attributes::has(std::string_view attribute) const {
    return std::ranges::any_of(values, [&](const auto& each) { return each.first == attribute; });
}

// The first counts, since a second can only be part of a value that holds a newline.
std::string Attributes::text(std::string_view attribute) const {
    const auto found = std::ranges::find_if(values, [&](const auto& each) { return each.first == attribute; });
    return found == values.end() ? "" : wellFormed(trim(found->second));
}

std::optional<int64_t> Attributes::count(std::string_view attribute) const {
    return countIn(text(attribute));
}

std::optional<Bytes> Attributes::size(std::string_view attribute) const {
    constexpr int64_t kLargestSize = int64_t{1} << 56;
    const std::string value = text(attribute);
    const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
    const std::optional<int64_t> number = parseNumber(value.substr(0, digits));
    const std::optional<int64_t> unit = bytesInUnit(lowerCase(value.substr(digits)));
    if (!number || !unit || *number > kLargestSize / *unit) return std::nullopt;
    return Bytes{*number * *unit};
}

std::optional<Seconds> Attributes::duration(std::string_view attribute) const {
    return parseClockTime(text(attribute));
}

std::optional<Time> Attributes::time(std::string_view attribute) const {
    static const Zone utc("UTC");
    return has(attribute) ? utc.parse("%a %b %d %H:%M:%S %Y", text(attribute)) : std::nullopt;
}

std::optional<bool> Attributes::flag(std::string_view attribute) const {
    constexpr std::pair<std::string_view, bool> kSpellings[] = {{"True", true}, {"False", false}};
    return lookUp(kSpellings, text(attribute));
}

Parsed<Attributes> parseListing(std::string_view output, const Layout& layout) {
    Parsed<Attributes> parsed;
    std::vector<Attributes>& objects = parsed.records;
    bool followsGap = true;
    for (const std::string_view line : split(output, "\n")) {
        const bool isInValue = !objects.empty() && !objects.back().values.empty();
        const bool mayBeHeading = (followsGap || !isInValue) && line.starts_with(layout.heading);
        followsGap = line.empty();
        if (mayBeHeading && layout.isName(line.substr(layout.heading.size()))) {
            objects.push_back({std::string(line.substr(layout.heading.size()))});
        } else if (mayBeHeading && !layout.heading.empty()) {
            // Its attributes must not fall to the object before it.
            parsed.unreadable.emplace_back(line);
            objects.emplace_back();
        } else if (!objects.empty() && !addAttribute(line, layout.indent, objects.back()) && isInValue) {
            std::string& value = objects.back().values.back().second;
            line.starts_with('\t') ? value.append(line.substr(1)) : value.append("\n").append(line);
        }
    }
    std::erase_if(objects, [](const Attributes& each) { return each.name.empty() || each.values.empty(); });
    return parsed;
}

std::optional<int64_t> countIn(std::string_view text) {
    const std::optional<int32_t> number = parseNumber<int32_t>(text);
    return number >= 0 ? std::optional<int64_t>(number) : std::nullopt;
}

Strings itemsIn(std::string_view list) {
    Strings items;
    for (const std::string_view item : split(list, ",")) {
        if (!trim(item).empty()) items.emplace_back(trim(item));
    }
    return items;
}

}  // namespace gridgate::pbs
