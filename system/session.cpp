#include "system/session.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "model/error.h"
#include "system/channel.h"

namespace gridgate {

namespace {

// The shell opens the log, so that a share which hangs holds up only the job.
pid_t spawnBehindGate(const std::filesystem::path& script, const Environment& environment,
                      const std::filesystem::path& log, const Descriptor& input) {
    const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    return spawn({"/bin/sh", "-c", R"(read -r go && exec /bin/sh "$0" </dev/null >>"$1" 2>&1)", script, log},
                 environment, input, nowhere, nowhere);
}

// Writes the script's pid to the gate, and later its wait status.
[[noreturn]] void watchScript(const std::filesystem::path& script, const Environment& environment,
                              const std::filesystem::path& log, const Descriptor& input) {
    try {
        const pid_t pid = spawnBehindGate(script, environment, log, input);
        ::dup2(input.get(), STDIN_FILENO);
        ::closefrom(STDIN_FILENO + 1);
        ::send(STDIN_FILENO, &pid, sizeof pid, MSG_NOSIGNAL);
        int status = 0;
        if (TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0)) == pid)
            ::send(STDIN_FILENO, &status, sizeof status, MSG_NOSIGNAL);
    } catch (const Error&) {  // the closed gate says so
    }
    std::_Exit(0);
}

}  // namespace

GatedScript startGatedScript(const std::filesystem::path& script, const Environment& environment,
                             const std::filesystem::path& log) {
    auto [gate, input] = Channel::newPair();
    return {spawnBehindGate(script, environment, log, input), std::move(gate)};
}

GatedScript startWatchedScript(const std::filesystem::path& script, const Environment& environment,
                               const std::filesystem::path& log) {
    auto [gate, input] = Channel::newPair();
    const pid_t watcher = ::fork();
    if (watcher < 0) failWithErrno("start", "a job");
    if (watcher == 0) watchScript(script, environment, log, input);
    input = Descriptor();
    pid_t pid = 0;
    if (::recv(gate.get(), &pid, sizeof pid, MSG_WAITALL) != sizeof pid)
        fail(ErrorKind::Unavailable, "cannot run /bin/sh: there are too many processes, or too little memory");
    return {pid, std::move(gate)};
}

std::optional<int> statusFromWatcher(const Descriptor& gate) {
    int status = 0;
    const bool isTold = gate && gate.becomesReadable(Milliseconds(500)) &&
                        ::recv(gate.get(), &status, sizeof status, MSG_DONTWAIT) == sizeof status;
    return isTold ? std::optional(status) : std::nullopt;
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
