#include "client/following.h"

#include <array>

#include "client/terminal.h"
#include "system/confined.h"

namespace gridgate::client {
namespace {

using Clock = std::chrono::steady_clock;

// A file that is printed piece by piece.
struct Tail {
    std::string route;
    std::FILE* stream;
    int64_t printed = 0;

    // Prints what has been added to the file, or all of it if it has been started again.
    void printMore(
        Service& service, const std::function<void()>& beforePrinting = [] {}) {
        const auto print = [&](std::string_view bytes) {
            if (!bytes.empty()) beforePrinting();
            writeTo(stream)(bytes);
            printed += std::ssize(bytes);
        };
        // A download that breaks off, as in a failover, goes on for as long as it gains.
        for (int64_t before = printed;; before = printed) {
            try {
                if (service.download(route, print, printed)) break;
                note("gridgate: the file has become shorter; following it from its start");
                service.download(route, print, printed = 0);
                break;
            } catch (const Error& error) {
                if (error.kind() != ErrorKind::Unavailable || printed <= before || std::ferror(stream) != 0) throw;
            }
        }
        if (std::fflush(stream) != 0) failOnFile("write", "the output");
    }
};

using Streams = std::array<Tail, 2>;

Streams streamsOf(const std::string& id) {
    return {Tail{streamRoute(id, false), stdout}, Tail{streamRoute(id, true), stderr}};
}

int relayRest(Service& service, const ActivityAnswer& answer, Streams& streams) {
    if (answer.error) throw Error(*answer.error);
    for (Tail& tail : streams) {
        try {
            tail.printMore(service);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            report(error);
        }
    }
    const JobInfo& status = answer.status;
    if (status.outcome == Outcome::Succeeded) return 0;
    const bool unexplained = status.exitCode >= 126 && streams[1].printed == 0;  // it may never have started
    if (status.outcome != Outcome::Failed || !status.exitCode || status.signal || unexplained)
        note("gridgate: " + answer.state());
    const int64_t code = status.exitCode.value_or(status.signal ? 128 + *status.signal : 1);
    return code == 0 ? 1 : static_cast<int>(code);
}

}  // namespace

std::vector<ActivityAnswer> awaitEnds(Service& service, const Strings& ids, std::optional<Seconds> timeout) {
    const ProgressLine progress;
    const Clock::time_point began = Clock::now();
    const auto elapsed = [&] { return std::chrono::floor<Seconds>(Clock::now() - began); };
    while (true) {
        const Seconds slice(progress.isVisible() ? 1 : 60);
        const Seconds left = timeout ? std::max(Seconds(0), *timeout - elapsed()) : slice;
        std::vector<ActivityAnswer> answers = service.waitFor(ids, std::min(slice, left));
        const auto waiting = std::ranges::find_if_not(answers, &ActivityAnswer::isSettled);
        if (waiting == answers.end() || (timeout && elapsed() >= *timeout)) return answers;
        const std::string count =
            fmt::format("{} of {} ended; ", std::ranges::count_if(answers, &ActivityAnswer::isSettled), ids.size());
        progress.show(fmt::format("[{}] {}{}", readable(elapsed()), ids.size() > 1 ? count : "", waiting->state()));
    }
}

void followFile(Service& service, const std::string& id, const std::string& route) {
    Tail tail{route, stdout};
    for (Seconds pause(0);; pause = Seconds(1)) {
        const ActivityAnswer answer = service.waitFor({id}, pause).at(0);
        if (answer.error) throw Error(*answer.error);
        try {
            tail.printMore(service);
        } catch (const Error& error) {
            const bool mayPass = error.kind() == ErrorKind::NotFound || error.kind() == ErrorKind::Unavailable;
            if (answer.isSettled() || !mayPass || std::ferror(stdout) != 0) throw;
        }
        if (!answer.isSettled()) continue;
        if (answer.status.outcome != Outcome::Succeeded) note("gridgate: " + answer.state());
        return;
    }
}

int relayEnded(Service& service, const ActivityAnswer& answer) {
    Streams streams = streamsOf(answer.id);
    return relayRest(service, answer, streams);
}

int relayLive(Service& service, const std::string& id) {
    Streams streams = streamsOf(id);
    std::optional<ProgressLine> progress(std::in_place);  // until the job prints
    const Clock::time_point began = Clock::now();
    while (true) {
        const ActivityAnswer answer = service.waitFor({id}, Seconds(1)).at(0);
        if (answer.isSettled()) {
            progress.reset();
            return relayRest(service, answer, streams);
        }
        if (progress)
            progress->show(
                fmt::format("[{}] {}", readable(std::chrono::floor<Seconds>(Clock::now() - began)), answer.state()));
        // A poll may be yet to show that a queued job runs.
        if (answer.status.activityState != ActivityState::Running && answer.status.subState != SubState::Queued)
            continue;
        for (Tail& tail : streams) {
            try {
                tail.printMore(service, [&] { progress.reset(); });
            } catch (const Error&) {
                if (std::ferror(tail.stream) != 0) throw;  // any other fault is met again at the end, if it lasts
            }
        }
    }
}

}  // namespace gridgate::client
