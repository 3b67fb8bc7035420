#include "system/command.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "model/error.h"
#include "model/size.h"
#include "system/mutex.h"

namespace gridgate {
namespace {

constexpr Bytes kMostOutput{512 * kMiB};
constexpr Milliseconds kBetweenSizeChecks(100);

// Unlike a pipe, it cannot fill up, and a daemon that the command leaves behind cannot keep us waiting for its end.
Descriptor memoryFile(std::string_view content = {}) {
    Descriptor file(::memfd_create("command", MFD_CLOEXEC));
    if (!file) failWithErrno("make", "a buffer for a command");
    file.write(content, "a command's input");
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

int64_t sizeOf(const Descriptor& file) {
    struct stat status {};
    return ::fstat(file.get(), &status) == 0 ? status.st_size : 0;
}

std::string contentOf(const Descriptor& file) {
    ::lseek(file.get(), 0, SEEK_SET);
    return sizeOf(file) > kMostOutput.count ? "" : file.readToEnd("a command's output");
}

std::string endOf(const Descriptor& file) {
    std::string text;
    const int64_t size = sizeOf(file);
    file.forEachBlock(std::max<int64_t>(size - 4 * kKiB, 0), size, "a command's output",
                      [&](std::string_view block) { text += block; });
    return text;
}

// Not even SIGKILL ends a process that waits for some file systems. Such a one is reaped after a later kill.
void killAndReap(pid_t pid) {
    static Mutex mutex;
    static std::vector<pid_t> unreaped;
    ::kill(-pid, SIGKILL);
    Descriptor(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))).becomesReadable(Seconds(1));
    const Lock lock(mutex);
    unreaped.push_back(pid);
    std::erase_if(unreaped, [](pid_t each) { return ::waitpid(each, nullptr, WNOHANG) != 0; });
}

// Empty if the command ended by itself.
std::string awaitEnd(pid_t pid, const Command& command, const Descriptor& abandon, const Descriptor& out,
                     const Descriptor& err) {
    const Descriptor ending = watchProcess(pid);
    const auto deadline = std::chrono::steady_clock::now() + command.timeout;
    while (true) {
        pollfd watched[] = {{ending.get(), POLLIN, 0}, {abandon.get(), POLLIN, 0}};
        ::poll(watched, std::size(watched), kBetweenSizeChecks.count());
        if (sizeOf(out) + sizeOf(err) > kMostOutput.count) return "printed more than " + readable(kMostOutput);
        if (watched[0].revents != 0) return "";
        if (!command.stopAt.empty() && contains(endOf(err), command.stopAt)) return "was not left to wait";
        // Its account's other processes can stop it, and would so hold up whatever waits for it.
        siginfo_t stop{};
        if (::waitid(P_PID, pid, &stop, WSTOPPED | WNOHANG) == 0 && stop.si_pid == pid)
            return "was stopped by a signal";
        if (watched[1].revents != 0) return "was stopped because the service is stopping";
        if (std::chrono::steady_clock::now() >= deadline) {
            return fmt::format("did not answer in {} (command_timeout)",
                               readable(std::chrono::ceil<Seconds>(command.timeout)));
        }
    }
}

}  // namespace

std::optional<std::string> findProgram(const std::string& name, std::string_view path) {
    for (const std::string_view folder : split(path, ":")) {
        std::string candidate = fmt::format("{}/{}", folder, name);
        if (folder.starts_with('/') && ::access(candidate.c_str(), X_OK) == 0) return candidate;
    }
    return std::nullopt;
}

CommandOutput runCommand(const Command& command, const Descriptor& abandon) {
    if (abandon.becomesReadable(Milliseconds(0))) fail(ErrorKind::Unavailable, "the service is stopping");
    Strings arguments = command.arguments;
    const std::string& path = command.environment.at("PATH");
    const std::optional<std::string> program = findProgram(arguments.at(0), path);
    if (!program) fail(ErrorKind::Unavailable, "there is no {} in {}; set bin_dir or PATH", arguments[0], path);
    arguments[0] = *program;
    const Descriptor out = memoryFile();
    const Descriptor err = memoryFile();
    const pid_t pid = spawn(arguments, command.environment, memoryFile(command.input), out, err);

    CommandOutput output;
    try {
        output.cutShort = awaitEnd(pid, command, abandon, out, err);
    } catch (const Error& error) {
        output.cutShort = error.what();
    }
    if (!output.cutShort.empty()) killAndReap(pid);
    int status = 0;
    if (output.cutShort.empty()) TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
    if (output.cutShort.empty() && WIFSIGNALED(status))
        output.cutShort = fmt::format("died of signal {}", WTERMSIG(status));
    if (output.cutShort.empty()) output.exitCode = WEXITSTATUS(status);
    output.out = contentOf(out);
    output.err = contentOf(err);
    return output;
}

}  // namespace gridgate
