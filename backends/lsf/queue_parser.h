// Reads `bqueues -l`.
#pragma once

#include "backends/command/parsed.h"
#include "model/info.h"

namespace gridgate::lsf {

Parsed<QueueInfo> parseQueues(std::string_view text);

}  // namespace gridgate::lsf
