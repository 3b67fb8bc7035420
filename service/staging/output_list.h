// A file in which a job says which of its outputs go where. It has ARC's format: a line for each output, with its name
// and then its URL. A backslash makes the next character plain, so that a name may have spaces.
#pragma once

#include "model/job_request.h"

namespace gridgate {

constexpr Bytes kLargestOutputList{kMiB};

struct ListedOutput {
    std::string name;  // relative to the job's folder
    std::string url;
    std::optional<std::string> flaw{};  // why the line cannot be honoured
};

// A line without a URL is left out, since every file stays in the job's folder anyway.
std::vector<ListedOutput> parseOutputList(std::string_view text);

}  // namespace gridgate
