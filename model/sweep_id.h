// The identities of a sweep's members, and of the array jobs that carry them through a scheduler.
//
// Both are written as text in ids, folder names and scheduler tags. That text is stored and public, and this file is
// the only one that knows its form.
#pragma once

#include <fmt/core.h>

#include "model/text.h"

namespace gridgate {

// One job of a sweep. Its text is the job's activity id: SWEEP_NUMBER.
struct MemberId {
    std::string sweep;  // the sweep's activity id
    int64_t number;     // from 1 in a JSDL sweep; in an array, its index

    static bool isOne(std::string_view activityId) { return contains(activityId, "_"); }

    // How the ids of all that sweep's members start.
    static std::string prefixIn(const std::string& sweep) { return sweep + "_"; }

    // Nothing for any other id.
    static std::optional<MemberId> parse(std::string_view id) {
        const size_t mark = id.find('_');
        if (mark == std::string_view::npos) return std::nullopt;
        const std::optional<int64_t> number = parseNumber(id.substr(mark + 1));
        if (!number) return std::nullopt;
        return MemberId{std::string(id.substr(0, mark)), *number};
    }

    std::string text() const { return fmt::format("{}_{}", sweep, number); }
    bool operator==(const MemberId&) const = default;
};

// An array job: evenly spaced members of one sweep, submitted together. A scheduler keeps one tag for all the tasks of
// an array, so the tag has to say which member each task is. Its text is SWEEP_FIRST_STEP_COUNT.
//
// An array of single jobs is tagged as if it were a whole sweep of its own. The service stores which job each of that
// sweep's members stands for.
struct ArrayTag {
    std::string sweep;
    int64_t first;  // the number of the first task's member
    int64_t step;
    int64_t count;

    // Nothing for any other tag.
    static std::optional<ArrayTag> parse(std::string_view tag) {
        const std::vector<std::string_view> parts = split(tag, "_");
        if (parts.size() != 4) return std::nullopt;
        const auto number = [&](size_t at) -> int64_t { return parseNumber<int32_t>(parts[at]).value_or(0); };
        return ArrayTag{std::string(parts[0]), number(1), number(2), number(3)};
    }

    // Tasks count from 1. Nothing if the array has no such task.
    std::optional<MemberId> memberOfTask(int64_t task) const {
        if (task < 1 || task > count) return std::nullopt;
        return MemberId{sweep, first + (task - 1) * step};
    }

    std::string text() const { return fmt::format("{}_{}_{}_{}", sweep, first, step, count); }
    bool operator==(const ArrayTag&) const = default;
};

// The sweep that a member's id or an array's tag belongs to. Empty for any other text.
inline std::string sweepOf(std::string_view idOrTag) {
    if (std::optional<MemberId> member = MemberId::parse(idOrTag)) return std::move(member->sweep);
    std::optional<ArrayTag> array = contains(idOrTag, "_") ? ArrayTag::parse(idOrTag) : std::nullopt;
    return array ? std::move(array->sweep) : "";
}

// The activity id of a scheduler's job that has this tag and, in an array, this task number. Empty if the array has no
// such task.
inline std::string activityOfTask(std::string_view tag, std::optional<int64_t> task) {
    const std::optional<ArrayTag> array = ArrayTag::parse(tag);
    if (!array) return std::string(tag);
    const std::optional<MemberId> member = array->memberOfTask(task.value_or(0));
    return member ? member->text() : "";
}

}  // namespace gridgate
