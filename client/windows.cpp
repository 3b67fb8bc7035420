#include "client/windows.h"

#include "client/table.h"

namespace gridgate::client {

Seconds lengthOf(const TimeWindow& window, Time now) {
    return window.duration ? *window.duration : window.end.value() - window.start.value_or(now);
}

Windows sharedWindows(const Windows& left, const Windows& right, Seconds length) {
    Windows shared;
    for (auto one = left.begin(), other = right.begin(); one != left.end() && other != right.end();) {
        const Window both{std::max(one->start, other->start), std::min(one->end, other->end)};
        if (both.start + length <= both.end) shared.push_back(both);
        ++(one->end < other->end ? one : other);
    }
    return shared;
}

std::string timelineOf(const std::vector<std::pair<std::string, Windows>>& rows, Time from, Seconds length,
                       size_t width) {
    constexpr size_t kFewestColumns = 36;
    size_t margin = 0;
    Time last = from;
    for (const auto& [name, windows] : rows) {
        margin = std::max(margin, name.empty() ? 0 : name.size() + 2);
        if (!windows.empty()) last = std::max(last, windows.back().start);
    }
    const auto columns = static_cast<int64_t>(std::max(width, margin + kFewestColumns) - margin);
    const Seconds each(divideRoundingUp(((last - from) * 5 / 4 + 2 * length).count(), columns));
    const auto label = [](Time time) { return localTime(time).substr(0, 16); };
    std::string text = fmt::format("{:{}}{:>{}}\n", std::string(margin, ' ') + label(from), margin + columns / 2,
                                   label(from + columns * each), columns - columns / 2);
    for (const auto& [name, windows] : rows) {
        std::string line(columns, '.');
        for (const Window& window : windows) {
            const int64_t end = std::min(divideRoundingUp((window.end - from).count(), each.count()), columns);
            for (int64_t column = std::max<int64_t>((window.start - from) / each, 0); column < end; ++column)
                line[column] = '#';
        }
        text += fmt::format("{:{}}{}\n", name, margin, line);
    }
    return text + fmt::format("{}# is free; each mark is {}\n", std::string(margin, ' '), readable(each));
}

}  // namespace gridgate::client
