#include "backends/htcondor/class_ad.h"

#include "model/json.h"

namespace gridgate::htcondor {
namespace {

constexpr double kLargestNumber = 1e12;
constexpr Time kLatestTime{2 * kLongestDuration};

}  // namespace

std::optional<ClassAd> ClassAd::fromJson(std::string_view json) {
    // HTCondor prints bytes that are not UTF-8 as they are.
    const Json object = Json::parse(wellFormed(json), nullptr, false);
    if (!object.is_object()) return std::nullopt;
    ClassAd ad;
    for (auto at = object.begin(); at != object.end(); ++at) {
        const std::string name = lowerCase(at.key());
        if (at->is_boolean()) ad.values_[name] = at->get<bool>();
        if (at->is_number()) ad.values_[name] = at->get<double>();
        if (at->is_string() && !at->get<std::string>().starts_with("/Expr(")) ad.values_[name] = at->get<std::string>();
    }
    return ad;
}

// Each ad is read apart from the others. Only its own braces start a line: nested ads are indented, and a newline in a
// string is escaped.
Parsed<ClassAd> ClassAd::parse(std::string_view listing) {
    Parsed<ClassAd> parsed;
    const char* start = nullptr;
    bool opened = false;
    bool closed = false;
    for (const std::string_view line : split(listing, "\n")) {
        opened = opened || line == "[";
        closed = closed || line == "]";
        if (line == "{") start = line.data();
        if (start == nullptr || !line.starts_with('}')) continue;
        const std::string_view json(start, line.data() + 1);
        start = nullptr;
        if (std::optional<ClassAd> ad = fromJson(json)) {
            parsed.records.push_back(std::move(*ad));
        } else {
            parsed.unreadable.emplace_back(json);
        }
    }
    // The jobs that are missing from half a listing would seem to have ended.
    if (!opened || !closed) return {.saysEmpty = trim(listing).empty()};
    parsed.saysEmpty = parsed.records.empty();
    return parsed;
}

template <class T>
std::optional<T> ClassAd::value(std::string_view name) const {
    const auto found = values_.find(lowerCase(name));
    if (found == values_.end() || !std::holds_alternative<T>(found->second)) return std::nullopt;
    return std::get<T>(found->second);
}

std::string ClassAd::text(std::string_view name) const {
    return value<std::string>(name).value_or("");
}

std::optional<bool> ClassAd::flag(std::string_view name) const {
    return value<bool>(name);
}

std::optional<double> ClassAd::number(std::string_view name) const {
    const std::optional<double> found = value<double>(name);
    return found && *found >= 0 && *found <= kLargestNumber ? found : std::nullopt;
}

std::optional<int64_t> ClassAd::count(std::string_view name) const {
    const std::optional<double> found = number(name);
    return found ? std::optional(static_cast<int64_t>(*found)) : std::nullopt;
}

std::optional<Bytes> ClassAd::size(std::string_view name, int64_t unit) const {
    const std::optional<int64_t> units = count(name);
    return units ? std::optional(Bytes{*units * unit}) : std::nullopt;
}

// Zero means "not yet".
std::optional<Time> ClassAd::time(std::string_view name) const {
    const Time moment{Seconds(count(name).value_or(0))};
    return moment > Time() && moment < kLatestTime ? std::optional(moment) : std::nullopt;
}

bool isJobId(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ".");
    return madeOf(text, ".") && parts.size() == 2 && parseNumber(parts[0]) && parseNumber(parts[1]);
}

std::string amongJobs(const Strings& ids) {
    Strings literals;
    for (const std::string& id : ids) {
        if (isJobId(id)) literals.push_back('"' + id + '"');
    }
    return R"(member(strcat(ClusterId, ".", ProcId), {)" + join(literals, ",") + "})";
}

}  // namespace gridgate::htcondor
