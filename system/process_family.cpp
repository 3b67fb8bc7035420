#include "system/process_family.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "model/error.h"

namespace gridgate {
namespace {

struct ProcessStatus {
    int64_t leader;
    int64_t startTicks;
    Usage usage;
};

const std::string& thisBoot() {
    static const std::string boot(trim(readFile("/proc/sys/kernel/random/boot_id")));
    return boot;
}

std::optional<ProcessStatus> statusOf(int64_t pid) {
    const std::string text = processFile(pid, "stat");
    if (text.empty()) return std::nullopt;
    // Numbered as in proc(5). The second field is the program's name, which may hold anything.
    const Strings fields = words(text.substr(text.rfind(')') + 1));
    const auto field = [&](size_t number) { return parseNumber(fields.at(number - 3)).value_or(0); };
    const int64_t ticks = field(14) + field(15) + field(16) + field(17);
    const Usage usage{Milliseconds(ticks * 1000 / ::sysconf(_SC_CLK_TCK)), {field(24) * ::sysconf(_SC_PAGESIZE)}};
    return ProcessStatus{field(6), field(22), usage};
}

}  // namespace

bool ProcessIdentity::isFromThisBoot() const {
    return boot == thisBoot();
}

ProcessFamily ProcessFamily::start(UserAccess& owner, const Path& script, const Environment& environment,
                                   const Path& log) {
    GatedScript started = owner.startScript(script, environment, log);
    const std::optional<ProcessStatus> status = statusOf(started.pid);
    Descriptor ending = watchProcess(started.pid);
    if (!status || !ending) fail(ErrorKind::Unavailable, "its process has gone, or /proc hides it from the service");
    ProcessFamily family(owner, {started.pid, status->startTicks, thisBoot()}, std::move(ending));
    family.gate_ = std::move(started.gate);
    return family;
}

std::optional<ProcessFamily> ProcessFamily::adopt(UserAccess& owner, const ProcessIdentity& leader) {
    if (!leader.isFromThisBoot()) return std::nullopt;
    Descriptor ending = watchProcess(static_cast<pid_t>(leader.pid));
    const std::optional<ProcessStatus> status = statusOf(leader.pid);
    if (!ending || !status || status->startTicks != leader.startTicks) return std::nullopt;
    return ProcessFamily(owner, leader, std::move(ending));
}

void ProcessFamily::killOrphans(UserAccess& owner, const ProcessIdentity& leader, const std::string& variable) {
    if (leader.isFromThisBoot()) owner.signalSession(static_cast<pid_t>(leader.pid), SIGKILL, variable);
}

std::map<int64_t, Usage> ProcessFamily::measureAll() {
    std::map<int64_t, Usage> families;
    for (const pid_t pid : allProcesses()) {
        const std::optional<ProcessStatus> status = statusOf(pid);
        if (!status) continue;
        families[status->leader].cpuTime += status->usage.cpuTime;
        families[status->leader].memory.count += status->usage.memory.count;
    }
    return families;
}

void ProcessFamily::proceed() {
    ::send(gate_.get(), "\n", 1, MSG_NOSIGNAL);
}

void ProcessFamily::signal(int number) const {
    owner_->signalSession(static_cast<pid_t>(leader_.pid), number, "");
}

std::optional<int> ProcessFamily::finish() {
    ::shutdown(gate_.get(), SHUT_WR);
    try {
        signal(SIGKILL);      // before the leader is reaped, while its pid cannot be reused
    } catch (const Error&) {  // an account that cannot be reached must not keep the job's slots
    }
    int status = 0;
    if (TEMP_FAILURE_RETRY(::waitpid(static_cast<pid_t>(leader_.pid), &status, 0)) < 0) return statusFromWatcher(gate_);
    return status;
}

}  // namespace gridgate
