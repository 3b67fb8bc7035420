// Records as JSON. Absent members are left out, and members that are left out keep their defaults.
#pragma once

#include <nlohmann/json.hpp>

#include "model/info.h"
#include "model/record.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate {

using Json = nlohmann::ordered_json;

template <class T>
Json toJson(const T& value) {
    if constexpr (Record<T>) {
        Json object = Json::object();
        T::members(value, [&](const char* name, const auto& member) {
            if (!isAbsent(member)) object[name] = toJson(member);
        });
        return object;
    } else if constexpr (Repeated<T>) {
        Json array = Json::array();
        for (const auto& item : value) array.push_back(toJson(item));
        return array;
    } else if constexpr (Mapping<T>) {
        Json object = Json::object();
        for (const auto& [name, text] : value) object[wellFormed(name)] = toJson(text);
        return object;
    } else if constexpr (Optional<T>) {
        return toJson(*value);
    } else if constexpr (Named<T>) {
        return nameOf(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        return wellFormed(value);
    } else if constexpr (std::is_same_v<T, Time>) {
        return formatTime(value);
    } else if constexpr (std::is_same_v<T, Instant>) {
        return value.time_since_epoch().count();
    } else if constexpr (std::is_same_v<T, Seconds>) {
        return value.count();
    } else if constexpr (std::is_same_v<T, Bytes>) {
        return value.count;
    } else {
        return value;
    }
}

// Throws std::exception if the JSON has another shape.
template <class T>
T fromJson(const Json& json) {
    if constexpr (Record<T>) {
        T record;
        T::members(record, [&]<class Member>(const char* name, Member& member) {
            if (const auto found = json.find(name); found != json.end()) member = fromJson<Member>(*found);
        });
        return record;
    } else if constexpr (Repeated<T>) {
        T items;
        for (const Json& item : json) items.push_back(fromJson<typename T::value_type>(item));
        return items;
    } else if constexpr (Optional<T>) {
        return fromJson<typename T::value_type>(json);
    } else if constexpr (Named<T>) {
        return parseName<T>(json.get<std::string>()).value();
    } else if constexpr (std::is_same_v<T, Time>) {
        return parseTime(json.get<std::string>()).value();
    } else if constexpr (std::is_same_v<T, Instant>) {
        return Instant(Milliseconds(json.get<int64_t>()));
    } else if constexpr (std::is_same_v<T, Seconds> || std::is_same_v<T, Bytes>) {
        return T{json.get<int64_t>()};
    } else {
        return json.get<T>();
    }
}

// Adds the text of toJson(value). Building no tree makes it several times as fast, which counts for jobs by the
// thousand.
template <class T>
void appendJson(std::string& text, const T& value) {
    const auto separate = [&] { text.append(text.back() == '{' || text.back() == '[' ? "" : ","); };
    if constexpr (Record<T>) {
        text += '{';
        T::members(value, [&](const char* name, const auto& member) {
            if (isAbsent(member)) return;
            separate();
            appendJson(text.append("\"").append(name).append("\":"), member);
        });
        text += '}';
    } else if constexpr (Repeated<T>) {
        text += '[';
        for (const auto& item : value) {
            separate();
            appendJson(text, item);
        }
        text += ']';
    } else if constexpr (Optional<T>) {
        appendJson(text, *value);
    } else if constexpr (Named<T>) {
        appendJson(text, nameOf(value));
    } else if constexpr (std::is_same_v<T, Time>) {
        appendJson(text, formatTime(value));
    } else if constexpr (std::is_same_v<T, bool>) {
        text += value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
        text += std::to_string(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        const auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
        if (std::ranges::all_of(value, isPlain)) {
            text.append("\"").append(value).append("\"");
        } else {
            text += toJson(value).dump();
        }
    } else {
        text += toJson(value).dump();
    }
}

template <class T>
std::string jsonTextOf(const T& value) {
    std::string text;
    appendJson(text, value);
    return text;
}

// Unlike other members, a reply's lists are there even when they are empty.
template <Record Reply>
std::string toJsonText(const Reply& reply) {
    std::string text;
    Reply::members(reply, [&]<class Member>(const char* name, const Member& member) {
        if (!Repeated<Member> && isAbsent(member)) return;
        appendJson(text.append(text.empty() ? "{\"" : ",\"").append(name).append("\":"), member);
    });
    text += "}\n";
    return text;
}

}  // namespace gridgate
