// A program to run to its end, and what came of that.
#pragma once

#include "system/spawn.h"

namespace gridgate {

struct Command {
    Strings arguments{};  // the first is sought on the PATH in `environment`
    Environment environment{};
    std::string input{};
    Milliseconds timeout{};
    std::string stopAt{};  // words on standard error with which it says that it will sleep and try again
};

struct CommandOutput {
    std::optional<int> exitCode{};  // absent if it did not end by itself
    std::string cutShort{};         // and then this says why
    std::string out{};
    std::string err{};
};

std::optional<std::string> findProgram(const std::string& name, std::string_view path);

// Kills the command's process group at the time limit, at too much output, at `stopAt`, or when `abandon` becomes
// readable.
// Throws Error if the command cannot be started.
CommandOutput runCommand(const Command& command, const Descriptor& abandon);

}  // namespace gridgate
