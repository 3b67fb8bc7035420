// The forms in which jobs' texts are indexed, for the code that writes them and the code that searches. Private to this
// folder.
#pragma once

#include "model/text.h"
#include "model/time.h"

namespace gridgate {

inline std::string indexedName(std::string_view name) {
    return excerpt(name, 100);
}

// Without a value, the start of the text for any value.
inline std::string indexedLabel(const std::string& name, const std::optional<std::string>& value) {
    return name + "=" + (value ? indexedName(*value) + "\n" : "");
}

inline int64_t indexedTime(Time time) {
    return time.time_since_epoch().count();
}

}  // namespace gridgate
