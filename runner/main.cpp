// gridgate-runner CONFIG BACKEND: the only part of a site's service that stays root. gridgated starts it, with a
// socket as its standard input, and it ends when that is closed.
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "runner/privileged.h"
#include "system/answer.h"

namespace gridgate::runner {
namespace {

// Each socket that the service sends gets a process of its own, so this one never reads a request.
void serve(const Settings& settings, Channel service) {
    std::signal(SIGCHLD, SIG_IGN);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // local jobs outlive the workers that start them
    MappedAccounts mapped;
    while (std::optional<Message> message = service.receive(0)) {
        mapped.update(settings);
        if (!message->file || ::fork() != 0) continue;
        std::signal(SIGCHLD, SIG_DFL);
        service.release();
        serveAsRoot(settings, mapped, Channel(std::move(message->file)));
        std::_Exit(0);
    }
}

}  // namespace
}  // namespace gridgate::runner

int main(int argc, char** argv) {
    using namespace gridgate;
    if (argc != 3 || ::getuid() != 0) {
        std::fputs("gridgate-runner: only gridgated starts this, in site mode\n", stderr);
        return 2;
    }
    for (const int number : {SIGPIPE, SIGHUP}) std::signal(number, SIG_IGN);  // a reload may be sent to both programs
    try {
        Channel service{Descriptor(STDIN_FILENO)};
        Settings settings;
        const auto configure = [&] {
            settings = runner::trustedSettings(argv[1], argv[2]);
            return Message{};
        };
        if (answer(service, configure)) runner::serve(settings, std::move(service));
        return 0;
    } catch (const std::exception&) {
        return 1;  // the service has gone, or has broken the protocol
    }
}
