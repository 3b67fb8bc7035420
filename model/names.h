// Conversion between an enumeration and the names that users see.
#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "model/text.h"

// Declares an enumeration whose members are spelt as they are in documents.
#define GRIDGATE_NAMED_ENUM(Type, ...)                               \
    enum class Type { __VA_ARGS__ };                                 \
    inline const Strings& namesOf(Type) {                            \
        static const Strings names = gridgate::listed(#__VA_ARGS__); \
        return names;                                                \
    }

namespace gridgate {

inline Strings listed(std::string_view commaSeparated) {
    Strings names;
    for (const std::string_view name : split(commaSeparated, ",")) names.emplace_back(trim(name));
    return names;
}

template <class Enum>
concept Named = std::is_enum_v<Enum> && requires(Enum value) {
    namesOf(value);
};

template <Named Enum>
const std::string& nameOf(Enum value) {
    return namesOf(value).at(static_cast<size_t>(value));
}

// Letter case does not matter.
template <Named Enum>
std::optional<Enum> parseName(std::string_view name) {
    const Strings& names = namesOf(Enum{});
    for (size_t i = 0; i < names.size(); ++i) {
        if (equalIgnoringCase(names[i], name)) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

}  // namespace gridgate
