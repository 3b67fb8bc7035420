// Opens a job's files for its owner. Failures are thrown as Error.
#pragma once

#include "service/core/context.h"

namespace gridgate {

// `path` is relative to the job's work folder, and cannot leave it.
Descriptor openJobFile(const Context& context, const Caller& caller, const std::string& id, const Path& path);

// The file that the job's document names for that stream. Invalid if the job has not made it.
Descriptor openJobStream(const Context& context, const Caller& caller, const std::string& id, Stream stream);

}  // namespace gridgate
