// Reads a user's file in either of ARC's languages, ADL and xRSL, into JSDL. docs/arc-jobs.md says what each attribute
// becomes. arc_request.h does the same for what brokers send to the service.
#pragma once

#include "forms/job_draft.h"

namespace gridgate::forms {

// An input that whoever submits the job must send.
struct Upload {
    std::string name;
    std::string source;  // a path on their machine, never on the service's
};

struct ArcJob {
    std::unique_ptr<JobDraft> draft;  // the caller adds any flags, and finishes it
    std::vector<Upload> uploads;
};

bool isArcJob(std::string_view bytes);

// Throws Error if the syntax is wrong. What cannot be honoured is among the draft's problems.
ArcJob readArcJob(std::string_view bytes, DraftTerms terms);

}  // namespace gridgate::forms
