// What the code that turns records into XML, JSON and tables needs to know about their members' types.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/boxed_optional.h"

namespace gridgate {

struct IgnoreMembers {
    void operator()(std::string_view, auto&&) const {}
};

// A type whose static members(self, visit) calls visit(name, member) for each member.
template <class T>
concept Record = requires(T& record) {
    T::members(record, IgnoreMembers{});
};

template <class T>
concept Optional = std::is_same_v<T, std::optional<typename T::value_type>> ||
    std::is_same_v<T, BoxedOptional<typename T::value_type>>;

template <class T>
concept Repeated = std::is_same_v<T, std::vector<typename T::value_type>>;

// Texts by name. In JSON it is an object, and in XML an element with a Name and a Value for each.
template <class T>
concept Mapping = std::is_same_v<T, std::map<std::string, std::string>>;

// Whether a member is unknown, and so left out.
template <class T>
bool isAbsent(const T& member) {
    if constexpr (Optional<T>) {
        return !member;
    } else if constexpr (Repeated<T> || Mapping<T> || std::is_same_v<T, std::string>) {
        return member.empty();
    } else {
        return false;
    }
}

}  // namespace gridgate
