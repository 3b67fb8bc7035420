// The answer to a request, in the form that system/runner_protocol.h gives.
#pragma once

#include <functional>

#include "system/channel.h"

namespace gridgate {

// Sends the results of `action`, or the Error that it throws. False in the second case.
bool answer(const Channel& service, const std::function<Message()>& action);

// At the other end: gives those results, or throws that Error.
Message resultsIn(std::optional<Message> answer, std::string_view program = "gridgate-runner");

}  // namespace gridgate
