#include "backends/slurm/listing.h"

#include <fmt/core.h>

namespace gridgate::slurm {
namespace {

constexpr size_t kMostHosts = 100'000;
constexpr size_t kLongestHostName = 255;

// The first number's width is that of them all.
Strings expandRanges(std::string_view ranges) {
    Strings numbers;
    for (const std::string_view range : split(ranges, ",")) {
        const Cells ends = split(range, "-");
        const auto first = parseNumber<uint32_t>(ends.front());
        const auto last = parseNumber<uint32_t>(ends.back());
        if (!first || !last || *last < *first || numbers.size() + (*last - *first) >= kMostHosts) return {};
        if (ends.front().size() > kLongestHostName) return {};
        for (uint64_t n = *first; n <= *last; ++n) numbers.push_back(fmt::format("{:0{}}", n, ends.front().size()));
    }
    return numbers;
}

// Takes one pattern, such as "rack[1-2]n[1-4]", off the front of the list.
Strings expandFirst(std::string_view& list) {
    Strings names = {""};
    while (!list.empty() && list.front() != ',') {
        const bool ranges = list.front() == '[';
        const size_t end = ranges ? list.find(']') : std::min(list.find_first_of(",["), list.size());
        if (end == std::string_view::npos) return {};
        const Strings parts =
            ranges ? expandRanges(list.substr(1, end - 1)) : Strings{std::string(list.substr(0, end))};
        if (names.size() * parts.size() > kMostHosts) return {};
        list.remove_prefix(ranges ? end + 1 : end);
        Strings longer;
        for (const std::string& name : names) {
            for (const std::string& part : parts) {
                if (name.size() + part.size() > kLongestHostName) return {};
                longer.push_back(name + part);
            }
        }
        names = std::move(longer);
    }
    if (!list.empty()) list.remove_prefix(1);
    return names;
}

}  // namespace

Table::Table(Strings columns, const std::string& secret)
    : columns_(std::move(columns)), cellEnd_("@" + secret + "|"), rowEnd_("@" + secret + ";") {}

// With a suffix and no width, a value is neither padded nor cut.
std::string Table::format() const {
    return join(columns_, ":" + cellEnd_ + ",") + ":" + rowEnd_;
}

bool Table::forEachRow(std::string_view text, Strings& unreadable,
                       const std::function<bool(const Cells&)>& read) const {
    const Cells rows = split(text, rowEnd_);
    if (rows.size() < 2 || split(rows.front(), cellEnd_).size() != columns_.size()) return false;
    if (!trim(rows.back()).empty()) return false;  // it was cut short within a row
    for (size_t i = 1; i + 1 < rows.size(); ++i) {
        Cells cells = split(rows[i], cellEnd_);
        cells.front() = trim(cells.front());
        if (cells.size() != columns_.size() || !read(cells))
            unreadable.push_back(join(Strings(cells.begin(), cells.end()), "|"));
    }
    return true;
}

std::string_view given(std::string_view value) {
    return value == "(null)" || value == "N/A" || value == "None assigned" ? "" : value;
}

std::string_view valueIn(std::string_view line, std::string_view name) {
    for (size_t at = 0; (at = line.find(name, at)) != std::string_view::npos; at += name.size()) {
        const std::string_view rest = line.substr(at + name.size());
        if ((at == 0 || line[at - 1] == ' ') && rest.starts_with('=')) return given(rest.substr(1, rest.find(' ') - 1));
    }
    return {};
}

Strings commaSeparated(std::string_view text) {
    if (text.empty()) return {};
    const Cells parts = split(text, ",");
    return {parts.begin(), parts.end()};
}

Strings expandHosts(std::string_view list) {
    Strings hosts;
    while (!list.empty()) {
        const Strings names = expandFirst(list);
        if (names.empty() || names.front().empty() || hosts.size() + names.size() > kMostHosts) return {};
        hosts.insert(hosts.end(), names.begin(), names.end());
    }
    return hosts;
}

std::optional<Time> epochTime(std::string_view text) {
    const auto seconds = parseNumber<uint32_t>(text);
    return seconds > 0U ? std::optional(Time(Seconds(*seconds))) : std::nullopt;
}

}  // namespace gridgate::slurm
