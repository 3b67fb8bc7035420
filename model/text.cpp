#include "model/text.h"

#include <fmt/core.h>
#include <utf8.h>

#include <numeric>
#include <utility>

#include "model/url.h"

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

// The fewest characters to add, drop, replace or swap with a neighbour.
size_t editDistance(std::string_view left, std::string_view right) {
    std::vector<size_t> twoBack;
    std::vector<size_t> last(right.size() + 1);
    std::iota(last.begin(), last.end(), 0);
    for (size_t i = 1; i <= left.size(); ++i) {
        std::vector<size_t> row(last.size(), i);
        for (size_t j = 1; j <= right.size(); ++j) {
            row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
                row[j] = std::min(row[j], twoBack[j - 2] + 1);
        }
        twoBack = std::exchange(last, row);
    }
    return last.back();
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
    constexpr size_t kLongestPassword = 4096;  // one that was cut before its "@" would not be known for one
    std::string line = oneLine(withoutPasswords(std::string(trim(text).substr(0, 4 * limit + kLongestPassword))));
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

std::string percentEncoded(std::string_view text) {
    std::string encoded;
    for (const char c : text)
        encoded += madeOf({&c, 1}, "/._-") ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    return encoded;
}

std::string percentDecoded(std::string_view text) {
    std::string decoded;
    for (size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        const bool isEscape = text[i] == '%' && i + 2 < text.size() &&
                              std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != 0;
        decoded += isEscape ? static_cast<char>(byte) : text[i];
        if (isEscape) i += 2;
    }
    return decoded;
}

std::string suggestion(std::string_view name, const Strings& known) {
    constexpr size_t kLongestName = 100;
    if (name.size() > kLongestName) return "";
    size_t least = std::clamp<size_t>(name.size() / 4, 1, 3) + 1;
    std::string advice;
    for (const std::string& each : known) {
        const size_t distance = editDistance(lowerCase(name), lowerCase(each));
        if (distance >= least) continue;
        least = distance;
        advice = fmt::format("; did you mean {}?", each);
    }
    return advice;
}

}  // namespace gridgate
