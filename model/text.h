// Small operations on UTF-8 text. Letter case means ASCII letter case.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridgate {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lowerCase(std::string_view text);
bool equalIgnoringCase(std::string_view left, std::string_view right);

// Every field, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);

// The runs of characters between white space.
Strings words(std::string_view text);

std::string join(const Strings& parts, std::string_view separator);

// Replaces invalid UTF-8, and the characters that XML forbids, with U+FFFD.
std::string wellFormed(std::string_view text);

// Well-formed, with a space for each run of control characters: safe on a terminal or in a log.
std::string oneLine(std::string_view text);

// One line of at most `limit` bytes, ending in "..." if it was cut. URLs in it lose their passwords.
std::string excerpt(std::string_view text, size_t limit = 80);

// Whether the text is not empty, and has only ASCII letters, digits and characters from `others`.
bool madeOf(std::string_view text, std::string_view others);

// Bytes other than ASCII letters, digits and "/._-" become %XX, and back. %00 stays as it is.
std::string percentEncoded(std::string_view text);
std::string percentDecoded(std::string_view text);

// "; did you mean X?" if one of the known names is a slip of the hand away, and otherwise nothing.
std::string suggestion(std::string_view name, const Strings& known);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

template <class Range, class Value>
bool isAmong(const Value& value, const Range& range) {
    return std::find(range.begin(), range.end(), value) != range.end();
}

// Some editors start a UTF-8 file with one.
inline std::string_view withoutByteOrderMark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

// Equal, or, if the pattern ends in *, starting with the rest of it.
inline bool matchesPattern(std::string_view text, std::string_view pattern) {
    return pattern.ends_with('*') ? text.starts_with(pattern.substr(0, pattern.size() - 1)) : text == pattern;
}

// The value that a table of pairs has for a name, in any letter case.
template <class Value, size_t N>
std::optional<Value> lookUp(const std::pair<std::string_view, Value> (&table)[N], std::string_view name) {
    for (const auto& [known, value] : table) {
        if (equalIgnoringCase(known, name)) return value;
    }
    return std::nullopt;
}

// The same for a table whose keys are an enumeration's.
template <class Key, class Value, size_t N>
requires std::is_enum_v<Key> std::optional<Value> lookUp(const std::pair<Key, Value> (&table)[N], Key key) {
    for (const auto& [known, value] : table) {
        if (known == key) return value;
    }
    return std::nullopt;
}

// A scheduler may print a host's name with its domain in one list and without in another.
inline std::string shortHostName(std::string_view host) {
    return lowerCase(host.substr(0, host.find('.')));
}

// The number that makes up the whole text, apart from padding.
template <class Number = int64_t>
std::optional<Number> parseNumber(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return number;
}

// "1 CPU", "2 CPUs"
inline std::string counted(int64_t number, const std::string& thing) {
    return std::to_string(number) + " " + thing + (number == 1 ? "" : "s");
}

}  // namespace gridgate
