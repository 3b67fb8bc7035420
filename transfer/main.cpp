// gridgate-transfer: moves one job's files, as the job's user. Its standard input is a socket that brings orders.
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "model/json.h"
#include "system/answer.h"
#include "transfer/trees.h"

namespace {

// However a transfer is stuck, closing the socket ends it.
void exitAtHangUp() {
    pollfd socket{STDIN_FILENO, POLLRDHUP, 0};
    TEMP_FAILURE_RETRY(::poll(&socket, 1, -1));
    std::_Exit(0);
}

}  // namespace

int main() {
    using namespace gridgate;
    const Channel service{Descriptor(::dup(STDIN_FILENO))};
    if (!S_ISSOCK(service.socket().status().st_mode)) {
        std::fputs("gridgate-transfer: only gridgated starts this\n", stderr);
        return 2;
    }
    for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
    try {
        // The first process leaves at once, so that nobody need wait for this one.
        if (const pid_t child = ::fork(); child != 0) std::_Exit(child < 0 ? 1 : 0);
        std::thread(exitAtHangUp).detach();
        while (const std::optional<Message> message = service.receive(64 * kMiB)) {
            answer(service, [&] {
                try {
                    transfer::carryOut(fromJson<transfer::Order>(Json::parse(message->words.at(0))));
                    return Message{};
                } catch (const transfer::ServerBusy& busy) {
                    return Message{{busy.what(), std::to_string(busy.rest().count())}};
                }
            });
        }
    } catch (const std::exception&) {
        std::_Exit(1);  // the service has gone, or has broken the protocol
    }
    std::_Exit(0);
}
