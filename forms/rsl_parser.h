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
};

struct RslRelation {
    std::string name;  // as it was written
    std::string comparison;
    std::vector<RslValue> values;
    int line;
};

// Gives the relations of one job, with what rsl_substitution defines filled in. Throws an Error with the line at fault.
std::vector<RslRelation> parseRsl(std::string_view text);

}  // namespace gridgate::forms
