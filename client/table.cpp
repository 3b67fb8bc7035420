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

std::string tableWithin(size_t width, Rows rows, const Strings& expendable) {
    constexpr size_t kWidestCell = 24;
    constexpr size_t kRoomForLast = 36;
    const size_t last = rows.front().size() - 1;
    for (Strings& row : rows) {
        for (size_t column = 1; column < last; ++column) row[column] = excerpt(row[column], kWidestCell);
    }
    const auto needed = [&] {
        size_t sum = 0;
        for (size_t column = 0; column <= last; ++column) {
            size_t widest = 0;
            for (size_t row = 1; row < rows.size(); ++row) widest = std::max(widest, widthOf(rows[row][column]));
            if (widest > 0)
                sum += std::max(column == last ? std::min(widest, kRoomForLast) : widest, rows[0][column].size()) + 2;
        }
        return sum;
    };
    for (auto heading = expendable.begin(); heading != expendable.end() && needed() > width + 2; ++heading) {
        const auto column = std::ranges::find(rows.front(), *heading) - rows.front().begin();
        for (size_t row = 1; row < rows.size(); ++row) rows[row].at(column).clear();
    }
    const std::string table = alignedTable(rows);
    std::string text;
    for (const std::string_view line : split(trim(table), "\n"))
        text += (widthOf(std::string(line)) > width ? excerpt(line, width) : std::string(line)) + "\n";
    return text;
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
    return fmt::format("{}{}{}", gpus.model.empty() ? "" : gpus.model + ":", gpus.used ? cell(gpus.used, 1) + "/" : "",
                       cell(gpus.total, 1));
}

std::string cellFor(const HostSlots& slots) {
    if (slots.hostName.empty()) return cell(slots.slots, 1);  // another person's reservation shows only its size
    return slots.slots ? fmt::format("{}:{}", slots.hostName, *slots.slots) : slots.hostName;
}

}  // namespace gridgate::client
