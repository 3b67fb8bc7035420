// Reads a batch script for any of five schedulers into JSDL, each by the rules of its own submit command.
#pragma once

#include "forms/job_draft.h"

namespace gridgate::forms {

// Whether a file is a script and not XML: it starts with #, as a first line of #! or a directive does.
bool isScript(std::string_view bytes);

// The first line that has a directive in any dialect. Nothing if there is none.
std::optional<int> firstDirectiveIn(std::string_view bytes);

// Gives a job of that name that runs the script, with its directives obeyed. The caller adds any flags, and finishes
// it. The dialect is told from the script unless it is given. Throws Error for what is no text, or has two dialects.
std::unique_ptr<JobDraft> readBatchScript(std::string_view bytes, const std::string& name,
                                          std::optional<ScriptDialect> dialect, DraftTerms terms);

}  // namespace gridgate::forms
