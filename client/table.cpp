#include "client/table.h"

#include <fmt/chrono.h>

namespace gridgate::client {
namespace {

// In columns of a terminal: fmt knows which characters are wide.
size_t widthOf(const std::string& text) {
    const size_t room = 2 * text.size();
    return room - (fmt::formatted_size("{:{}}", text, room) - text.size());
}

std::string aligned(const Rows& rows, const std::vector<size_t>& columns) {
    std::vector<size_t> widths(rows.front().size(), 1);
    for (const Strings& row : rows) {
        for (const size_t column : columns) widths[column] = std::max(widths[column], widthOf(row[column]));
    }
    std::string text;
    for (const Strings& row : rows) {
        std::string line;
        for (const size_t column : columns)
            line += fmt::format("{:{}}  ", row[column].empty() ? "-" : row[column], widths[column]);
        text.append(trim(line)).append("\n");
    }
    return text;
}

}  // namespace

std::string alignedTable(const Rows& rows) {
    std::vector<size_t> columns;
    for (size_t column = 0; column < rows.front().size(); ++column) {
        const auto isFilled = [&](const Strings& row) { return !row[column].empty(); };
        if (rows.size() == 1 || std::any_of(rows.begin() + 1, rows.end(), isFilled)) columns.push_back(column);
    }
    return aligned(rows, columns);
}

std::string alignedPairs(const Rows& pairs) {
    return aligned(pairs, {0, 1});
}

std::string localTime(Time time) {
    return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(time.time_since_epoch().count()));
}

std::string cellFor(const ResourceUse& use) {
    return fmt::format("{}:{}/{}", use.name, cell(use.used, 1), cell(use.total, 1));
}

std::string cellFor(const NamedValue& value) {
    return fmt::format("{}={}", value.name, value.value);
}

std::string cellFor(const GpuUse& gpus) {
    return fmt::format("{}{}", gpus.model.empty() ? "" : gpus.model + ":", cell(gpus.total, 1));
}

std::string cellFor(const HostSlots& slots) {
    return slots.slots ? fmt::format("{}:{}", slots.hostName, *slots.slots) : slots.hostName;
}

}  // namespace gridgate::client
