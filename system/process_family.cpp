#include "system/process_family.h"

#include <fcntl.h>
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

// Empty if the process has just gone, or is another user's.
std::string processFile(int64_t pid, std::string_view name) {
    try {
        return readFile(fmt::format("/proc/{}/{}", pid, name));
    } catch (const Error&) {
        return "";
    }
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

std::vector<pid_t> allProcesses() {
    std::vector<pid_t> pids;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        if (const auto pid = parseNumber<pid_t>(entry.path().filename().native())) pids.push_back(*pid);
    }
    return pids;
}

}  // namespace

bool ProcessIdentity::isFromThisBoot() const {
    return boot == thisBoot();
}

ProcessFamily ProcessFamily::start(const Path& script, const Environment& environment, const Path& log) {
    const Descriptor output(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!output) failWithErrno("write", log.native());
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) failWithErrno("start", script.native());
    Descriptor gate(ends[0]);
    const Descriptor input(ends[1]);

    const pid_t pid = spawn({"/bin/sh", "-c", R"(read -r go && exec /bin/sh "$0" </dev/null)", script}, environment,
                            input, output, output);
    ProcessFamily family({pid, statusOf(pid).value().startTicks, thisBoot()}, watchProcess(pid));
    family.gate_ = std::move(gate);
    return family;
}

std::optional<ProcessFamily> ProcessFamily::adopt(const ProcessIdentity& leader) {
    if (!leader.isFromThisBoot()) return std::nullopt;
    Descriptor ending = watchProcess(static_cast<pid_t>(leader.pid));
    const std::optional<ProcessStatus> status = statusOf(leader.pid);
    if (!ending || !status || status->startTicks != leader.startTicks) return std::nullopt;
    return ProcessFamily(leader, std::move(ending));
}

void ProcessFamily::killOrphans(const ProcessIdentity& leader, const std::string& variable) {
    const auto isOurs = [&](pid_t pid) {
        using namespace std::string_view_literals;
        return ::getsid(pid) == leader.pid && isAmong(variable, split(processFile(pid, "environ"), "\0"sv));
    };
    if (leader.isFromThisBoot() && std::ranges::any_of(allProcesses(), isOurs)) {
        ProcessFamily(leader, Descriptor()).signal(SIGKILL);
    }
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
    gate_ = Descriptor();
}

void ProcessFamily::signal(int number) const {
    const auto leader = static_cast<pid_t>(leader_.pid);
    ::kill(-leader, number);
    for (const pid_t pid : allProcesses()) {
        if (::getsid(pid) == leader && ::getpgid(pid) != leader) ::kill(pid, number);
    }
}

std::optional<int> ProcessFamily::finish() {
    signal(SIGKILL);  // before the leader is reaped, while its pid cannot be reused
    int status = 0;
    if (::waitpid(static_cast<pid_t>(leader_.pid), &status, 0) < 0) return std::nullopt;
    return status;
}

}  // namespace gridgate
