// The worker processes that act for one account. Threads may share it.
//
// A call to a file system that has hung cannot be interrupted, and a thread that made one could even keep the service
// from exiting. So every such call is made by a worker, and the service waits for the answer only until a deadline.
// A worker that misses its deadline is remembered as hung until it answers. Meanwhile requests for the same area (a
// job's folder, or all of an account's) fail at once, so one bad folder or sweep takes up only a few workers.
#pragma once

#include <condition_variable>
#include <list>

#include "system/channel.h"
#include "system/mutex.h"
#include "system/system.h"

namespace gridgate {

class WorkerPool {
public:
    // How long a call to the file system may take, or the start of a worker.
    static constexpr Seconds kPatience{10};

    enum class Reuse { WhileFresh, Never };

    // `spawn` starts a worker, or throws Error. `stopping` becomes readable when the service stops.
    WorkerPool(std::string account, std::function<Channel()> spawn, const Descriptor& stopping,
               Reuse reuse = Reuse::WhileFresh);

    // Gives the results of a request about `area`, or throws the worker's Error. Throws an Unavailable Error if there
    // is no answer in time; the request may then still take effect later.
    Message ask(const Message& request, const Path& area, Milliseconds patience = kPatience);

    // For a request that touches no file, and is not counted against the limits. take() throws Error, and exchange()
    // does if there is no answer in time. It gives nothing if the worker has been killed.
    Channel take();
    std::optional<Message> exchange(const Channel& worker, const Message& request, Milliseconds patience);
    void giveBack(Channel worker);

    void dismissIdle();

private:
    using Clock = std::chrono::steady_clock;

    struct Call {
        Path area;
        std::string sweep;  // its folder, if the area is a member's
        std::optional<Channel> hungWorker{};
        Clock::time_point hungSince{};
    };

    std::list<Call>::iterator beginCall(const Path& area);
    bool awaitAnswer(const Channel& worker, Milliseconds patience) const;

    const std::string account_;
    const std::function<Channel()> spawn_;
    const Descriptor& stopping_;
    const Reuse reuse_;

    Mutex mutex_;
    std::condition_variable callEnded_;
    std::list<Call> calls_ GUARDED_BY(mutex_);
    std::vector<std::pair<Channel, Clock::time_point>> idle_ GUARDED_BY(mutex_);
    Clock::time_point unresponsiveUntil_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
