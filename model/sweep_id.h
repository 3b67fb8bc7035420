// The names of a sweep's members, and of the array jobs that carry them.
#pragma once

#include <fmt/core.h>

#include "model/text.h"

namespace gridgate {

// Members count from 1.
inline std::string memberId(std::string_view sweep, int64_t number) {
    return fmt::format("{}_{}", sweep, number);
}

// The sweep that a member or an array belongs to; empty for any other id.
inline std::string sweepOf(std::string_view id) {
    const size_t mark = id.find('_');
    return std::string(mark == std::string_view::npos ? "" : id.substr(0, mark));
}

inline int64_t memberNumber(std::string_view id) {
    return parseNumber(id.substr(id.rfind('_') + 1)).value_or(0);
}

// An array has one tag for all its tasks, so the tag says which member each is.
inline std::string arrayTag(std::string_view sweep, int64_t first, int64_t step, int64_t count) {
    return fmt::format("{}_{}_{}_{}", sweep, first, step, count);
}

// The activity of a job that has this tag and, in an array, this task number, counted from 1. Empty if there is none.
inline std::string activityOfTask(std::string_view tag, std::optional<int64_t> task) {
    const std::vector<std::string_view> parts = split(tag, "_");
    if (parts.size() != 4) return std::string(tag);
    const auto number = [&](size_t at) -> int64_t { return parseNumber<int32_t>(parts[at]).value_or(0); };
    return task >= 1 && task <= number(3) ? memberId(parts[0], number(1) + (*task - 1) * number(2)) : "";
}

}  // namespace gridgate
