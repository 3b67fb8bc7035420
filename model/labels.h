// The names and values that a caller attaches to a job, to find it again. They mean nothing to the scheduler.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/text.h"

namespace gridgate {

using Labels = std::map<std::string, std::string>;

// Every job's labels stay in memory, so they are few and short.
constexpr size_t kMostLabels = 32;
constexpr size_t kLongestLabelName = 63;
constexpr size_t kLongestLabelValue = 255;

inline bool isLabelName(std::string_view name) {
    return name.size() <= kLongestLabelName && madeOf(name, "._-/:");
}

// A label as it is written in a flag, a filter or a JobAnnotation: NAME=VALUE, or NAME alone.
struct WrittenLabel {
    std::string name;
    std::optional<std::string> value;

    static WrittenLabel from(std::string_view text) {
        const size_t equals = text.find('=');
        if (equals == std::string_view::npos) return {std::string(text), std::nullopt};
        return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
    }
};

}  // namespace gridgate
