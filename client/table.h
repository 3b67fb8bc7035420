// Records as text for people, with readable sizes and times in this host's zone.
#pragma once

#include <fmt/core.h>

#include "model/info.h"
#include "model/record.h"

namespace gridgate::client {

using Rows = std::vector<Strings>;

// Columns are aligned, and those with nothing under their heading are left out.
std::string alignedTable(const Rows& rows);

// The same in lines of that width. To make room it cuts long cells, and leaves out the columns with those headings, in
// that order.
std::string tableWithin(size_t width, Rows rows, const Strings& expendable);

// A name and a value on each line.
std::string alignedPairs(const Rows& pairs);

std::string localTime(Time time);
std::string cellFor(const ResourceUse& use);
std::string cellFor(const NamedValue& value);
std::string cellFor(const HostSlots& slots);
std::string cellFor(const GpuUse& gpus);

// Empty for what is unknown. A list shows its first `most` items.
template <class T>
std::string cell(const T& value, size_t most) {
    if (isAbsent(value)) return "";
    if constexpr (Optional<T>) {
        return cell(*value, most);
    } else if constexpr (Repeated<T>) {
        Strings items;
        for (size_t i = 0; i < std::min(most, value.size()); ++i) items.push_back(cell(value[i], most));
        return join(items, ",") + (value.size() > most ? fmt::format(" +{}", value.size() - most) : "");
    } else if constexpr (Mapping<T>) {
        std::vector<NamedValue> entries;
        entries.reserve(value.size());
        for (const auto& [name, text] : value) entries.push_back({name, text});
        return cell(entries, most);
    } else if constexpr (Record<T>) {
        return oneLine(cellFor(value));
    } else if constexpr (Named<T>) {
        return nameOf(value);
    } else if constexpr (std::is_same_v<T, Time>) {
        return localTime(value);
    } else if constexpr (std::is_same_v<T, Seconds> || std::is_same_v<T, Bytes>) {
        return readable(value);
    } else if constexpr (std::is_same_v<T, bool>) {
        return value ? "yes" : "no";
    } else {
        return oneLine(fmt::format("{}", value));
    }
}

struct Column {
    std::string_view heading;
    std::string_view member;
};

template <Record Info>
Rows rowsOf(const std::vector<Info>& records, std::initializer_list<Column> columns) {
    Rows rows(1);
    for (const Column& column : columns) rows[0].emplace_back(column.heading);
    for (const Info& record : records) {
        Strings& row = rows.emplace_back();
        for (const Column& column : columns) {
            Info::members(record, [&](std::string_view name, const auto& member) {
                if (name == column.member) row.push_back(excerpt(cell(member, 3), 100));
            });
        }
    }
    return rows;
}

template <Record Info>
std::string tableOf(const std::vector<Info>& records, std::initializer_list<Column> columns) {
    return alignedTable(rowsOf(records, columns));
}

// The name and the value of every member that is known.
template <Record Info>
Rows detailsOf(const Info& record) {
    Rows pairs;
    Info::members(record, [&](const std::string& name, const auto& member) {
        if (!isAbsent(member)) pairs.push_back({name + ":", cell(member, SIZE_MAX)});
    });
    return pairs;
}

}  // namespace gridgate::client
