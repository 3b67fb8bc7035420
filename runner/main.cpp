// gridgate-runner CONFIG BACKEND: the only part of a site's service that stays root. gridgated starts it, with a
// socket as its standard input, and it ends when that is closed. With --own-files it is instead one worker for the
// files of whoever starts it.
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "runner/privileged.h"
#include "runner/worker.h"
#include "system/answer.h"
#include "system/runner_protocol.h"

namespace gridgate::runner {
namespace {

// Each socket that the service sends gets a process of its own, so this one never reads a request.
void serve(const Settings& settings, KnownAccounts known, Channel service) {
    std::signal(SIGCHLD, SIG_IGN);
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // local jobs outlive the workers that start them
    while (std::optional<Message> message = service.receive(0)) {
        known.update(settings);
        if (!message->file || ::fork() != 0) continue;
        std::signal(SIGCHLD, SIG_DFL);
        service.release();
        serveAsRoot(settings, known, Channel(std::move(message->file)));
        std::_Exit(0);
    }
}

}  // namespace
}  // namespace gridgate::runner

int main(int argc, char** argv) {
    using namespace gridgate;
    const bool isForOwnFiles = argc == 2 && std::string_view(argv[1]) == kOwnFilesFlag;
    if (!isForOwnFiles && (argc != 3 || ::getuid() != 0)) {
        std::fputs("gridgate-runner: only gridgated starts this\n", stderr);
        return 2;
    }
    for (const int number : {SIGPIPE, SIGXFSZ, SIGHUP}) std::signal(number, SIG_IGN);  // a reload may come here too
    try {
        Channel service{Descriptor(STDIN_FILENO)};
        Settings settings;
        if (isForOwnFiles) {
            // The first process leaves at once, so that nobody need wait for one that hangs.
            if (const pid_t child = ::fork(); child != 0) std::_Exit(child < 0 ? 1 : 0);
            runner::work(settings, {}, service);
            std::_Exit(0);
        }
        runner::KnownAccounts known;
        const auto configure = [&] {
            settings = runner::trustedSettings(argv[1], argv[2]);
            known.findOperator(settings);
            return Message{};
        };
        if (answer(service, configure)) runner::serve(settings, std::move(known), std::move(service));
        return 0;
    } catch (const std::exception&) {
        return 1;  // the service has gone, or has broken the protocol
    }
}
