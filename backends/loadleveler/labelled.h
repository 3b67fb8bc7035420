// The long listings of llq, llclass, llqres and llstatus: a label and a value on each line. Which labels there are
// depends on the version, so each is looked up, and whatever else is printed does no harm.
#pragma once

#include <map>

#include "model/size.h"
#include "model/text.h"
#include "model/zone.h"

namespace gridgate::loadleveler {

class Labelled {
public:
    // A record starts at each `firstLabel`.
    static std::vector<Labelled> parse(std::string_view text, std::string_view firstLabel, char separator = ':');

    // The first value with that label, or empty text.
    std::string text(std::string_view label) const;

    // Every value with that label, and the indented lines that continue them.
    Strings lines(std::string_view label) const;

    // The rest of each label that starts with the prefix.
    Strings labelsAfter(std::string_view prefix) const;

    // Nothing for -1, which means no limit.
    std::optional<int64_t> count(std::string_view label) const;

    // "Thu Sep  8 00:09:02 2016", perhaps with a zone's abbreviation before the year.
    std::optional<Time> time(std::string_view label, const Zone& zone) const;

    // The hard one of "1+00:00:10, 1+00:00:00 (86410 seconds, 86400 seconds)".
    std::optional<Seconds> limit(std::string_view label) const;

private:
    std::map<std::string, Strings, std::less<>> values_;
};

// "7.764 gb". A bare number counts in `unit`.
std::optional<Bytes> sizeIn(std::string_view text, int64_t unit);

}  // namespace gridgate::loadleveler
