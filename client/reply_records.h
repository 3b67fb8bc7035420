// Fills the project's records from the library's generated classes.
//
// Members are paired by their names in XML, so a new member needs only its line in members() and in the schema.
#pragma once

#include "gridgate/bes/types.h"
#include "model/error.h"
#include "model/info.h"
#include "model/record.h"

namespace gridgate::client {

template <class T>
concept GeneratedClass = requires(const T& object) {
    gridgate_wsdl::forEachMember(object, IgnoreMembers{});
};

// A std::optional or a std::shared_ptr.
template <class T>
concept MayBeAbsent = std::is_class_v<T> && requires(const T& value) {
    *value;
};

// Throws Error for a value that the record's enumeration does not have.
template <class From, class To>
void copyMember(std::string_view name, const From& from, To& to) {
    if constexpr (MayBeAbsent<From>) {
        if (from) copyMember(name, *from, to);
    } else if constexpr (Optional<To>) {
        copyMember(name, from, to.emplace());
    } else if constexpr (Repeated<From> && Repeated<To>) {
        to.reserve(from.size());
        for (const auto& item : from) copyMember(name, item, to.emplace_back());
    } else if constexpr (Repeated<From> && Mapping<To>) {
        std::vector<NamedValue> entries;
        copyMember(name, from, entries);
        for (const NamedValue& entry : entries) to[entry.name] = entry.value;
    } else if constexpr (GeneratedClass<From> && Record<To>) {
        gridgate_wsdl::forEachMember(from, [&](std::string_view sourceName, const auto& source) {
            To::members(to, [&](std::string_view targetName, auto& target) {
                if (sourceName == targetName) copyMember(sourceName, source, target);
            });
        });
    } else if constexpr (std::is_enum_v<From>) {
        copyMember(name, std::string(gridgate_wsdl::nameOf(from)), to);
    } else if constexpr (std::is_same_v<From, std::string> && Named<To>) {
        const std::optional<To> named = parseName<To>(from);
        if (!named) failElement(ErrorKind::Invalid, name, "is \"{}\", which this version does not know", excerpt(from));
        to = *named;
    } else if constexpr (std::is_same_v<From, To>) {
        to = from;
    } else if constexpr (std::is_integral_v<From> && std::is_same_v<To, Time>) {
        to = Time(Seconds(from));
    } else if constexpr (std::is_integral_v<From> &&
                         (std::is_same_v<To, int64_t> || std::is_same_v<To, Seconds> || std::is_same_v<To, Bytes>)) {
        to = To{from};
    } else {
        // Names are compared only at run time, so this is compiled for every pair of members.
        throw std::logic_error(std::string(name) + " has one type in the schema and another in its record");
    }
}

template <Record To, GeneratedClass From>
To recordFrom(const From& from) {
    To record;
    copyMember("", from, record);
    return record;
}

}  // namespace gridgate::client
