#include "system/session.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "model/error.h"
#include "system/channel.h"

namespace gridgate {

GatedScript startGatedScript(const std::filesystem::path& script, const Environment& environment,
                             const std::filesystem::path& log) {
    // Without O_NONBLOCK, opening a named pipe would wait for a reader.
    const Descriptor output(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0600));
    if (!output) failWithErrno("write", log.native());
    auto [gate, input] = Channel::newPair();
    const pid_t pid = spawn({"/bin/sh", "-c", R"(read -r go && exec /bin/sh "$0" </dev/null)", script}, environment,
                            input, output, output);
    return {pid, std::move(gate)};
}

void sendToSession(pid_t leader, int signal, const std::string& variable) {
    using namespace std::string_view_literals;
    const auto hasVariable = [&](pid_t pid) {
        return ::getsid(pid) == leader && isAmong(variable, split(processFile(pid, "environ"), "\0"sv));
    };
    if (leader <= 1 || (!variable.empty() && std::ranges::none_of(allProcesses(), hasVariable))) return;
    ::kill(-leader, signal);
    for (const pid_t pid : allProcesses()) {
        if (::getsid(pid) == leader && ::getpgid(pid) != leader) ::kill(pid, signal);
    }
}

std::vector<pid_t> allProcesses() {
    std::vector<pid_t> pids;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        if (const auto pid = parseNumber<pid_t>(entry.path().filename().native())) pids.push_back(*pid);
    }
    return pids;
}

std::string processFile(int64_t pid, std::string_view name) {
    try {
        return readFile(fmt::format("/proc/{}/{}", pid, name));
    } catch (const Error&) {
        return "";
    }
}

}  // namespace gridgate
