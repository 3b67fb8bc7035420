// The syntax of xRSL, ARC's job language, without its meaning:
//
//   &(executable="fit.sh") (* a comment *) (inputFiles=(data "") ("b" $(BASE)/b))
#pragma once

#include "model/text.h"

namespace gridgate::forms {

// A text, or a list in brackets.
struct RslValue {
    std::string text{};
    std::optional<std::vector<RslValue>> items{};

    bool operator==(const RslValue&) const = default;
};

struct RslRelation {
    std::string name;  // as it was written
    std::string comparison;
    std::vector<RslValue> values;
    int line;
};

// Gives the relations of one job, with what rsl_substitution defines filled in. Throws an Error with the line at fault.
std::vector<RslRelation> parseRsl(std::string_view text);

// The text of each job that + joins, or else the whole text. It checks the syntax of all, and throws in the same way.
std::vector<std::string_view> splitRsl(std::string_view text);

}  // namespace gridgate::forms
