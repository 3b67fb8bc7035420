// The jobs that a broker sends to ARC's interface in one request, as JSDL: ADL or xRSL, with one job or several.
//
// Each job's JSDL has ArcDetails, with the job's own text and a note on each part of it that has no effect.
#pragma once

#include "jsdl/batch.h"
#include "model/text.h"

namespace gridgate::forms {

struct ArcTerms {
    Strings ignored{};  // the site's arc.ignored
    int64_t nesting = 64;
    std::string queue{};  // these two are for the jobs that name none
    std::string delegation{};
};

// Whether the body starts as one of the two languages does.
bool isArcRequest(std::string_view body);

// Throws Error if the syntax is wrong. A job that cannot be honoured throws only when it is used, and so spoils no
// other.
jsdl::Batch readArcRequest(std::string_view body, ArcTerms terms);

}  // namespace gridgate::forms
