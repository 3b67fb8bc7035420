#include "model/text.h"

#include <utf8.h>

namespace gridgate {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

char lowerLetter(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

template <class Visit>
void forEachCharacter(std::string_view text, Visit visit) {
    std::string valid;
    utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    for (auto at = valid.begin(); at != valid.end();) visit(utf8::unchecked::next(at));
}

}  // namespace

std::string_view trim(std::string_view text) {
    const size_t first = text.find_first_not_of(kBlanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = lowerLetter(c);
    return lower;
}

bool equalIgnoringCase(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lowerLetter, lowerLetter);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> fields;
    for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
        fields.push_back(text.substr(0, end));
        text.remove_prefix(end + separator.size());
    }
    fields.push_back(text);
    return fields;
}

Strings words(std::string_view text) {
    Strings found;
    while (!(text = trim(text)).empty()) {
        found.emplace_back(text.substr(0, text.find_first_of(kBlanks)));
        text.remove_prefix(found.back().size());
    }
    return found;
}

std::string join(const Strings& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (&part != parts.data()) text += separator;
        text += part;
    }
    return text;
}

std::string wellFormed(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
    std::string clean;
    forEachCharacter(text, [&](uint32_t c) {
        const bool allowed = c == '\t' || c == '\n' || c == '\r' || (c >= ' ' && c != 0xFFFE && c != 0xFFFF);
        utf8::append(allowed ? c : 0xFFFD, std::back_inserter(clean));
    });
    return clean;
}

std::string oneLine(std::string_view text) {
    std::string line;
    forEachCharacter(text, [&](uint32_t c) {
        const bool control = c < ' ' || (c >= 0x7F && c < 0xA0) || c == 0x2028 || c == 0x2029;
        if (!control) utf8::append(c, std::back_inserter(line));
        if (control && !line.ends_with(' ')) line += ' ';
    });
    return line;
}

std::string excerpt(std::string_view text, size_t limit) {
    std::string line = oneLine(trim(text).substr(0, 4 * limit));
    if (line.size() <= limit) return line;
    line.resize(limit - 3);
    line.erase(utf8::find_invalid(line.begin(), line.end()), line.end());
    return line + "...";
}

bool madeOf(std::string_view text, std::string_view others) {
    return !text.empty() && std::ranges::all_of(text, [&](char c) {
        return (lowerLetter(c) >= 'a' && lowerLetter(c) <= 'z') || (c >= '0' && c <= '9') || isAmong(c, others);
    });
}

}  // namespace gridgate
