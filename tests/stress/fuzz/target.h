// Declares fuzz targets, and what they expect of any result. A target's seeds are in seeds/NAME.
#pragma once

#include <cmath>

#include "backends/backend.h"
#include "config/settings.h"
#include "model/error.h"
#include "model/record.h"

// An exception that leaves a target is a finding, as are a crash, a hang and a sanitizer's report.
#define FUZZ_TARGET(name)                                                            \
    static void name##Target(std::string_view input);                                \
    static const bool name##IsRegistered = gridgate::fuzz::add(#name, name##Target); \
    static void name##Target(std::string_view input)

namespace gridgate::fuzz {

bool add(const char* name, void (*target)(std::string_view)) noexcept;

inline void expect(bool holds, std::string_view what) {
    if (!holds) throw std::logic_error(fmt::format("unexpected: {}", what));
}

// What `action` gives, or nothing if it refuses with an Error.
template <class Action>
auto unlessRefused(Action action) -> std::optional<decltype(action())> {
    try {
        return action();
    } catch (const Error&) {
        return std::nullopt;
    }
}

// A form feed parts the outputs of two commands that are read together. Without one, both are the whole input.
inline std::pair<std::string_view, std::string_view> twoOutputs(std::string_view input) {
    const std::vector<std::string_view> parts = split(input, "\f");
    return {parts.front(), parts.back()};
}

// Translates sample jobs and reservations, for a scheduler with these settings and hosts.
void translateSamples(const Settings& settings, const std::vector<HostInfo>& hosts);

// Every figure must make sense, be safe to add up, and be readable by the client and the store once it is written.
template <class T>
void expectSound(const T& value, std::string_view name = "value") {
    constexpr int64_t kLargestCount = int64_t{1} << 48;
    if constexpr (Record<T>) {
        T::members(value, [](std::string_view inner, const auto& member) { expectSound(member, inner); });
    } else if constexpr (Repeated<T>) {
        for (const auto& item : value) expectSound(item, name);
    } else if constexpr (Optional<T>) {
        if (value) expectSound(*value, name);
    } else if constexpr (std::is_same_v<T, SchedulerJob> || std::is_same_v<T, SchedulerReservation>) {
        expectSound(value.info);
    } else if constexpr (std::is_same_v<T, Time>) {
        expect(parseTime(formatTime(value)) == value, name);
    } else if constexpr (std::is_same_v<T, Seconds>) {
        expectSound(value.count(), name);
    } else if constexpr (std::is_same_v<T, Bytes>) {
        expect(value.count >= 0, name);
    } else if constexpr (std::is_same_v<T, double>) {
        expect(std::isfinite(value) && value >= 0, name);
    } else if constexpr (std::is_same_v<T, int64_t>) {
        expect(name == "QueuePriority" || (value >= 0 && value <= kLargestCount), name);
    }
}

}  // namespace gridgate::fuzz
