#include "backends/gridengine/formats.h"

#include <cmath>

#include "xml/parser.h"

namespace gridgate::gridengine {

std::string tagIn(std::string_view text) {
    if (!text.starts_with(kTagPrefix)) return "";
    text.remove_prefix(kTagPrefix.size());
    return madeOf(text, "_") ? std::string(text) : "";
}

// Grid Engine escapes markup in users' text, but passes control characters and invalid UTF-8 through.
xml::Element documentIn(std::string_view output) {
    const size_t start = output.find("<?xml");
    const size_t end = output.rfind('>');
    if (start == std::string_view::npos || end == std::string_view::npos || end < start) return {};
    try {
        return xml::parse(wellFormed(output.substr(start, end + 1 - start)), xml::kNoLimits);
    } catch (const Error&) {
        return {};
    }
}

const std::vector<xml::Element>& itemsOf(const xml::Element& parent, std::string_view list) {
    static const std::vector<xml::Element> none;
    const xml::Element* child = parent.child(list);
    return child == nullptr ? none : child->children;
}

std::vector<Object> objectsIn(std::string_view output, std::string_view firstKey) {
    std::vector<Object> objects;
    std::string whole;
    for (const std::string_view line : split(output, "\n")) {
        whole += trim(line);
        if (whole.ends_with(" \\")) {
            whole.pop_back();
            continue;
        }
        const std::string key = whole.substr(0, whole.find_first_of(" \t"));
        if (key == firstKey) objects.emplace_back();
        if (!objects.empty()) objects.back().try_emplace(key, trim(std::string_view(whole).substr(key.size())));
        whole.clear();
    }
    return objects;
}

std::string valueOf(const Object& object, const std::string& key) {
    const auto found = object.find(key);
    return found == object.end() ? "" : found->second;
}

Object assignmentsIn(std::string_view list) {
    Object assignments;
    for (const std::string_view term : split(list, ",")) {
        const size_t equals = term.find('=');
        if (equals != std::string_view::npos)
            assignments.emplace(trim(term.substr(0, equals)), term.substr(equals + 1));
    }
    return assignments;
}

std::optional<double> signedAmountOf(std::string_view text) {
    constexpr std::string_view kMultipliers = "KMGTkmgt";
    text = trim(text);
    if (text.ends_with('B')) text.remove_suffix(1);
    const size_t place = text.empty() ? std::string_view::npos : kMultipliers.find(text.back());
    if (place != std::string_view::npos) text.remove_suffix(1);
    std::optional<double> amount = parseNumber<double>(text);
    if (amount && place != std::string_view::npos) *amount *= std::pow(place < 4 ? 1024 : 1000, place % 4 + 1);
    return amount && std::abs(*amount) < 0x1p62 ? amount : std::nullopt;
}

std::optional<double> amountOf(std::string_view text) {
    const std::optional<double> amount = signedAmountOf(text);
    return amount >= 0 ? amount : std::nullopt;
}

std::optional<Seconds> durationOf(std::string_view text) {
    text = trim(text);
    if (contains(text, ":")) return parseClockTime(text);
    if (text.ends_with('s')) text.remove_suffix(1);
    const double seconds = parseNumber<double>(text).value_or(-1);
    const bool plausible = seconds >= 0 && seconds <= static_cast<double>(kLongestDuration.count());
    return plausible ? std::optional(Seconds(std::llround(seconds))) : std::nullopt;
}

std::string queueOf(std::string_view instance) {
    return std::string(instance.substr(0, instance.find('@')));
}

std::string hostOf(std::string_view instance) {
    const size_t at = instance.find('@');
    return at == std::string_view::npos ? "" : std::string(instance.substr(at + 1));
}

}  // namespace gridgate::gridengine
