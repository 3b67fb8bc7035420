// log.commands: each of the scheduler's commands and all that it printed, as a line of JSON. Threads may share it.
#pragma once

#include "system/system.h"

namespace gridgate {

class Transcript {
public:
    // Without a file it writes nothing. Throws Error if the file cannot be written.
    explicit Transcript(const Path& file);

    // A failure to write is logged, and changes nothing else.
    void add(Instant begun, Instant ended, const std::string& account, const Command& command,
             const CommandOutput& output) const;

private:
    Descriptor file_;
};

}  // namespace gridgate
