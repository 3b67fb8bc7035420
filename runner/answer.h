// Answers a request in the form that system/runner_protocol.h gives.
#pragma once

#include <functional>

#include "system/channel.h"

namespace gridgate::runner {

// Sends the results of `action`, or the Error that it throws. False in the second case.
bool answer(const Channel& service, const std::function<Message()>& action);

}  // namespace gridgate::runner
