// log.commands: each of the scheduler's commands and all that it printed, as a line of JSON. Threads may share it.
#pragma once

#include "system/system.h"

namespace gridgate {

class Transcript {
public:
    // Without a file it writes nothing. It never writes the values of `secretVariables`. Throws Error if the file
    // cannot be written.
    Transcript(const Path& file, Strings secretVariables);

    // A failure to write is logged, and changes nothing else.
    void add(Instant begun, Instant ended, const std::string& account, const Command& command,
             const CommandOutput& output) const;

private:
    Descriptor file_;
    Strings secretVariables_;
};

}  // namespace gridgate
