// Records as XML. A member that repeats in JSON is a repeated element; an absent one is left out.
#pragma once

#include "model/info.h"
#include "model/record.h"
#include "xml/reader.h"
#include "xml/writer.h"

namespace gridgate::protocol {

template <class T>
void writeMember(xml::Writer& out, std::string_view name, const T& value);

// Writes into the element that is open, in the default namespace.
template <Record T>
void writeMembers(xml::Writer& out, const T& record) {
    T::members(record, [&](std::string_view name, const auto& member) { writeMember(out, name, member); });
}

template <class T>
void writeMember(xml::Writer& out, std::string_view name, const T& value) {
    if (isAbsent(value)) return;
    if constexpr (Record<T>) {
        writeMembers(out.open(name), value);
        out.close();
    } else if constexpr (Repeated<T>) {
        for (const auto& item : value) writeMember(out, name, item);
    } else if constexpr (Mapping<T>) {
        for (const auto& [key, text] : value) out.open(name).leaf("Name", key).leaf("Value", text).close();
    } else if constexpr (Optional<T>) {
        writeMember(out, name, *value);
    } else if constexpr (Named<T>) {
        out.leaf(name, nameOf(value));
    } else if constexpr (std::is_same_v<T, Time>) {
        out.leaf(name, formatTime(value));
    } else if constexpr (std::is_same_v<T, Seconds>) {
        writeMember(out, name, value.count());
    } else if constexpr (std::is_same_v<T, Bytes>) {
        writeMember(out, name, value.count);
    } else {
        out.leaf(name, fmt::format("{}", value));
    }
}

// Passes over members that it does not know, which a newer service may send. Throws Error for a bad value.
template <class T>
void readMember(const xml::Element& element, T& value) {
    if constexpr (Record<T>) {
        for (const xml::Element& child : element.children) {
            T::members(value, [&](std::string_view name, auto& member) {
                if (name == child.name) readMember(child, member);
            });
        }
    } else if constexpr (Repeated<T>) {
        readMember(element, value.emplace_back());
    } else if constexpr (Mapping<T>) {
        NamedValue entry;
        readMember(element, entry);
        value[entry.name] = entry.value;
    } else if constexpr (Optional<T>) {
        readMember(element, value.emplace());
    } else if constexpr (Named<T>) {
        const std::optional<T> named = parseName<T>(element.text);
        if (!named) element.reject("is \"{}\", which this version does not know", excerpt(element.text));
        value = *named;
    } else if constexpr (std::is_same_v<T, std::string>) {
        value = element.text;
    } else if constexpr (std::is_same_v<T, Time>) {
        value = xml::dateTime(element);
    } else if constexpr (std::is_same_v<T, bool>) {
        value = xml::boolean(element);
    } else {
        const auto number = parseNumber<std::conditional_t<std::is_floating_point_v<T>, T, int64_t>>(element.text);
        if (!number) element.reject("is \"{}\"; it must be a number", excerpt(element.text));
        value = T{*number};
    }
}

}  // namespace gridgate::protocol
