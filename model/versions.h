// Names that end in a version, such as APPS/FIT-2.1, and the order of versions.
#pragma once

#include <compare>

#include "model/text.h"

namespace gridgate {

struct VersionedName {
    std::string name;
    std::string version;  // may be empty

    // As in ARC, the version starts at the first digit that follows a dash.
    static VersionedName of(std::string_view text);
};

// Runs of digits compare as numbers, so 2.10 comes after 2.9.
std::strong_ordering compareVersions(const std::string& left, const std::string& right);

}  // namespace gridgate
