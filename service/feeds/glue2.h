// The service as a GLUE 2.0 document, in the flat XML rendering of GFD.209.
#pragma once

#include "service/core/core.h"

namespace gridgate::feeds {

// `url` is the service's public address. Throws Error if the hosts have never been read.
std::string glue2Of(Core& core, const std::string& url);

}  // namespace gridgate::feeds
