// The numbers of a sweep's members: 1 and up for a JSDL sweep, and any indices for an array.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace gridgate {

class MemberNumbers {
public:
    static constexpr int64_t kLargest = INT32_MAX;

    // From 1 to `count`, which must be 1 or more.
    static MemberNumbers upTo(int64_t count) { return MemberNumbers({{1, count, 1}}); }

    // There must be at least one.
    static MemberNumbers of(const std::set<int64_t>& numbers);

    // Numbers and ranges with steps, such as "0-9:2,15", in any order. Nothing for other text, for a number above
    // kLargest, or for over a million numbers that are out of order.
    static std::optional<MemberNumbers> parse(std::string_view text);

    // In rising order, and in the form that parse() takes.
    std::string text() const;

    int64_t size() const;
    int64_t first() const { return runs_.front().first; }
    int64_t last() const { return runs_.back().last; }
    int64_t step() const { return runs_.size() == 1 ? runs_.front().step : 1; }
    bool has(int64_t number) const;
    std::vector<int64_t> all() const;

    bool operator==(const MemberNumbers&) const = default;

private:
    struct Run {
        int64_t first;
        int64_t last;  // is itself one of the numbers
        int64_t step;

        bool operator==(const Run&) const = default;
    };

    explicit MemberNumbers(std::vector<Run> runs) : runs_(std::move(runs)) {}

    std::vector<Run> runs_;  // each starts after the one before has ended
};

}  // namespace gridgate
