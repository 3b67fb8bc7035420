// The long listings of PBS's commands: a heading for each object, then its attributes as "name = value".
#pragma once

#include "backends/command/parsed.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate::pbs {

// What is missing, or cannot be true, is empty.
struct Attributes {
    std::string name{};
    std::vector<std::pair<std::string, std::string>> values{};

    bool has(std::string_view attribute) const;
    std::string text(std::string_view attribute) const;
    std::optional<int64_t> count(std::string_view attribute) const;
    std::optional<Bytes> size(std::string_view attribute) const;
    std::optional<Seconds> duration(std::string_view attribute) const;
    std::optional<Time> time(std::string_view attribute) const;  // of a command that ran in UTC
    std::optional<bool> flag(std::string_view attribute) const;
};

struct Layout {
    std::string_view heading;  // what comes before an object's name
    std::string_view indent;
    bool (*isName)(std::string_view);
};

// Mends wrapped values. A line that is neither a heading nor an attribute belongs to the value before it.
Parsed<Attributes> parseListing(std::string_view output, const Layout& layout);

std::optional<int64_t> countIn(std::string_view text);

// The items of a list with commas, without padding or empty ones.
Strings itemsIn(std::string_view list);

}  // namespace gridgate::pbs
