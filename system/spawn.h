// Starts a program cleanly: no shell, its own process group, default signals, and nothing inherited.
#pragma once

#include <sys/types.h>

#include <map>

#include "model/text.h"
#include "system/descriptor.h"

namespace gridgate {

using Environment = std::map<std::string, std::string>;

// The first argument is the program's path. It starts in "/". Throws Error if it cannot be started.
pid_t spawn(const Strings& arguments, const Environment& environment, const Descriptor& input, const Descriptor& output,
            const Descriptor& error);

// The path of another of our programs.
std::string programBeside(std::string_view name);

// A descriptor that becomes readable when the process ends; invalid if there is no such process.
Descriptor watchProcess(pid_t pid);

}  // namespace gridgate
