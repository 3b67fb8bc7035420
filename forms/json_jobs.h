// Jobs as JSON. Each becomes JSDL here, and nothing further in knows that it was JSON. docs/json.md lists the members.
#pragma once

#include "forms/form.h"
#include "jsdl/batch.h"

namespace gridgate::forms {

// In place of a job's members, this one alone may have the text of a JSDL document.
constexpr std::string_view kJsdlMember = "Jsdl";

// In place of one job, this member alone may have a list of them.
constexpr std::string_view kJobsMember = "Jobs";

const Form& jobForm();

struct JsonJobs {
    jsdl::Batch batch;
    bool isList;
};

// Reads one job, or a list. What is wrong with a single job is thrown only when the batch gets to that job. `nesting`
// is the limit for the JSON, and for any JSDL in it.
JsonJobs readJsonJobs(std::string_view text, int64_t nesting);

}  // namespace gridgate::forms
