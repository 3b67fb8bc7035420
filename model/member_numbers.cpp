#include "model/member_numbers.h"

#include <fmt/core.h>

#include "model/text.h"

namespace gridgate {

MemberNumbers MemberNumbers::of(const std::set<int64_t>& numbers) {
    std::vector<Run> runs;
    for (const int64_t number : numbers) {
        if (runs.empty() || (runs.back().first != runs.back().last && number != runs.back().last + runs.back().step)) {
            runs.push_back({number, number, 1});
        } else {
            runs.back().step = number - runs.back().last;
            runs.back().last = number;
        }
    }
    return MemberNumbers(std::move(runs));
}

std::optional<MemberNumbers> MemberNumbers::parse(std::string_view text) {
    constexpr int64_t kMostToSort = 1'000'000;
    const auto numberIn = [](std::string_view digits) -> int64_t { return parseNumber<int32_t>(digits).value_or(-1); };
    std::vector<Run> runs;
    bool isInOrder = true;
    for (const std::string_view item : split(text, ",")) {
        const std::vector<std::string_view> parts = split(item, ":");
        const std::vector<std::string_view> ends = split(parts.front(), "-");
        Run run{numberIn(ends.front()), numberIn(ends.back()), parts.size() == 1 ? 1 : numberIn(parts.back())};
        if (ends.size() > 2 || parts.size() > ends.size() || run.first < 0 || run.last < run.first || run.step < 1)
            return std::nullopt;
        run.last -= (run.last - run.first) % run.step;
        if (run.first == run.last) run.step = 1;
        isInOrder = isInOrder && (runs.empty() || runs.back().last < run.first);
        runs.push_back(run);
    }
    MemberNumbers written(std::move(runs));
    if (isInOrder) return written;
    if (written.size() > kMostToSort) return std::nullopt;
    const std::vector<int64_t> numbers = written.all();
    return of({numbers.begin(), numbers.end()});
}

std::string MemberNumbers::text() const {
    Strings items;
    for (const auto& [first, last, step] : runs_) {
        items.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
        if (step > 1) items.back() += fmt::format(":{}", step);
    }
    return join(items, ",");
}

int64_t MemberNumbers::size() const {
    int64_t count = 0;
    for (const auto& [first, last, step] : runs_) count += (last - first) / step + 1;
    return count;
}

bool MemberNumbers::has(int64_t number) const {
    const auto run = std::ranges::lower_bound(runs_, number, {}, &Run::last);
    return run != runs_.end() && number >= run->first && (number - run->first) % run->step == 0;
}

std::vector<int64_t> MemberNumbers::all() const {
    std::vector<int64_t> numbers;
    for (const auto& [first, last, step] : runs_) {
        for (int64_t number = first; number <= last; number += step) numbers.push_back(number);
    }
    return numbers;
}

}  // namespace gridgate
