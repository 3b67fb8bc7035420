#include "system/spawn.h"

#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

namespace gridgate {
namespace {

std::vector<char*> pointersTo(const Strings& strings) {
    std::vector<char*> pointers;
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace

pid_t spawn(const Strings& arguments, const Environment& environment, const Descriptor& input, const Descriptor& output,
            const Descriptor& error) {
    Strings variables;
    for (const auto& [name, value] : environment) variables.push_back(join({name, value}, "="));
    const std::vector<char*> argv = pointersTo(arguments);
    const std::vector<char*> envp = pointersTo(variables);

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, error.get(), STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&files, "/");

    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

    pid_t pid = 0;
    const int failure = ::posix_spawn(&pid, argv[0], &files, &attributes, argv.data(), envp.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    errno = failure;
    if (failure != 0) failWithErrno("run", arguments[0]);
    return pid;
}

std::string programBeside(std::string_view name) {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

Descriptor watchProcess(pid_t pid) {
    Descriptor watch(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
    if (!watch && errno != ESRCH && errno != EINVAL) failWithErrno("watch process", std::to_string(pid));
    return watch;
}

}  // namespace gridgate
