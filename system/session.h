// Starts and signals a POSIX session, with this process's own rights. Failures are thrown as Error.
#pragma once

#include "system/spawn.h"

namespace gridgate {

// The script begins when a line is written to the gate, and never if that is closed first.
struct GatedScript {
    pid_t pid = 0;
    Descriptor gate;
};

GatedScript startGatedScript(const std::filesystem::path& script, const Environment& environment,
                             const std::filesystem::path& log);

// The same for a script that will not be the service's child. A small process stays as its parent, and writes its wait
// status to the gate. The calling process must have one thread.
GatedScript startWatchedScript(const std::filesystem::path& script, const Environment& environment,
                               const std::filesystem::path& log);

// For a script that has ended. Nothing if its watcher has been killed.
std::optional<int> statusFromWatcher(const Descriptor& gate);

// With a `variable` (NAME=value), only if one of the processes has that in its environment.
void sendToSession(pid_t leader, int signal, const std::string& variable);

std::vector<pid_t> allProcesses();

// A file under /proc/PID. Empty if the process has just gone, or is another user's.
std::string processFile(int64_t pid, std::string_view name);

}  // namespace gridgate
