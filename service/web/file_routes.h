// The routes under /v1/jobs/ID that reach a job's files. Failures are thrown as Error.
#pragma once

#include "service/core/core.h"
#include "service/http/message.h"

namespace gridgate {

// `path` is relative to the job's work folder. It names a folder if it is empty or ends in a slash.
http::Response getJobFile(const Context& context, const Caller& caller, const std::string& id, const std::string& path);
http::Response putJobFile(Core& core, const Caller& caller, const std::string& id, const std::string& path,
                          const http::Request& request);

// The file that the job's document names for that stream; empty until the job has made it.
http::Response getJobStream(const Context& context, const Caller& caller, const std::string& id, Stream stream);

// What was submitted; or for a job that has no script of its own, what it translates to.
http::Response getJobScript(const Context& context, const Caller& caller, const std::string& id);

http::Response errorResponse(int status, const std::string& message);

}  // namespace gridgate
