// How LSF prints sizes, durations, dates and tables. What cannot be read is nothing.
#pragma once

#include <map>

#include "model/size.h"
#include "model/text.h"
#include "model/zone.h"

namespace gridgate::lsf {

// One record's values, by the names that LSF prints. An empty value and "-" are left out.
class Fields {
public:
    // The first value of a name stands.
    void add(const std::string& name, std::string_view value);

    std::string operator[](const std::string& name) const;
    const std::map<std::string, std::string>& all() const { return values_; }

private:
    std::map<std::string, std::string> values_;
};

// Pairs words with their headings. The last heading takes any further words.
Fields underHeadings(const Strings& headings, const Strings& row);

// The rows that follow a heading line which starts with HOST_NAME. Columns are not aligned once a name is long.
std::vector<Fields> hostTable(std::string_view text);

// A value that is past its threshold is marked with *.
std::optional<double> amountIn(std::string_view text);
std::optional<int64_t> countIn(std::string_view text);

// "3321M", "100 M" or "5.2 Gbytes". The unit is required, since a bare number's is the site's choice.
std::optional<Bytes> sizeIn(std::string_view text);

// "12.5 second(s)", "480.0 min of HOST" or "00:10:00"
std::optional<Seconds> durationIn(std::string_view text);

// Gives a year to dates that have none.
struct Calendar {
    const Zone& zone;
    Time now;

    // Of the years in which the text fits the strftime pattern, the one that is nearest to the bound on that side.
    std::optional<Time> latestUpTo(Time bound, const std::string& pattern, std::string_view text) const;
    std::optional<Time> earliestFrom(Time bound, const std::string& pattern, std::string_view text) const;

    // Dates of bjobs, such as "Feb  2 07:39 L".
    std::optional<Time> past(std::string_view text) const;
    std::optional<Time> expected(std::string_view text, std::optional<Time> after) const;
};

}  // namespace gridgate::lsf
