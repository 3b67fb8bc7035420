#include "model/versions.h"

#include <cstring>

namespace gridgate {

VersionedName VersionedName::of(std::string_view text) {
    for (size_t dash = text.find('-'); dash != std::string_view::npos; dash = text.find('-', dash + 1)) {
        if (parseNumber(text.substr(dash + 1, 1)))
            return {std::string(text.substr(0, dash)), std::string(text.substr(dash + 1))};
    }
    return {std::string(text), ""};
}

std::strong_ordering compareVersions(const std::string& left, const std::string& right) {
    return ::strverscmp(lowerCase(left).c_str(), lowerCase(right).c_str()) <=> 0;
}

}  // namespace gridgate
