#include "system/worker_pool.h"

#include <poll.h>

#include <climits>

#include "model/error.h"
#include "model/sweep_id.h"
#include "system/answer.h"

namespace gridgate {
namespace {

constexpr size_t kLongestAnswer = 1100 * kMiB;  // both outputs of a command
constexpr size_t kMostCalls = 64;
constexpr int64_t kMostCallsInAnArea = 4;
constexpr int64_t kMostCallsInASweep = 16;

// After this, an area that has hung is tried again, in case only that one call is stuck.
constexpr Seconds kHungFor(30);

// A worker that has been idle for longer may be about to leave, and its account's groups may have changed.
constexpr Seconds kWorkerReusedWithin(8);

bool liesIn(const Path& inner, const Path& outer) {
    return (inner.native() + "/").starts_with(outer.native() + "/");
}

// The folder of the sweep that a member's folder belongs to. Empty for any other.
std::string sweepAreaOf(const Path& area) {
    const std::string sweep = sweepOf(area.filename().native());
    return sweep.empty() ? "" : (area.parent_path() / sweep).native();
}

[[noreturn]] void failHung(const Path& area) {
    fail(ErrorKind::Unavailable, "{} does not answer; its file system hangs", area.native());
}

}  // namespace

WorkerPool::WorkerPool(std::string account, std::function<Channel()> spawn, const Descriptor& stopping, Reuse reuse)
    : account_(std::move(account)), spawn_(std::move(spawn)), stopping_(stopping), reuse_(reuse) {}

Message WorkerPool::ask(const Message& request, const Path& area, Milliseconds patience) {
    const auto call = beginCall(area);
    const auto endCall = [&](std::optional<Channel> hungWorker) {
        const Lock lock(mutex_);
        call->hungWorker = std::move(hungWorker);
        call->hungSince = Clock::now();
        if (!call->hungWorker) calls_.erase(call);
        callEnded_.notify_all();
    };
    std::optional<Channel> worker;
    std::optional<Message> answer;
    bool isAnswered = false;
    try {
        worker = take();
        worker->send(request);
        isAnswered = awaitAnswer(*worker, patience);
        if (isAnswered) answer = worker->receive(kLongestAnswer);
    } catch (...) {
        endCall(std::nullopt);
        throw;
    }
    if (!isAnswered) {
        endCall(std::move(worker));
        failHung(area);
    }
    if (answer) giveBack(std::move(*worker));
    endCall(std::nullopt);
    return resultsIn(std::move(answer));
}

std::list<WorkerPool::Call>::iterator WorkerPool::beginCall(const Path& area) {
    const Clock::time_point deadline = Clock::now() + kPatience;
    const std::string sweep = sweepAreaOf(area);
    Lock lock(mutex_);
    while (true) {
        calls_.remove_if([](const Call& each) {
            return each.hungWorker && each.hungWorker->socket().becomesReadable(Milliseconds(0));
        });
        int64_t inArea = 0;
        int64_t hungInArea = 0;
        int64_t inSweep = 0;
        int64_t hungInSweep = 0;
        for (const Call& each : calls_) {
            if (each.hungWorker && liesIn(area, each.area) && Clock::now() - each.hungSince < kHungFor)
                failHung(each.area);
            if (!sweep.empty() && each.sweep == sweep) ++(each.hungWorker ? hungInSweep : inSweep);
            if (each.area.native() != area.native()) continue;
            ++inArea;
            if (each.hungWorker) ++hungInArea;
        }
        if (hungInArea >= kMostCallsInAnArea) failHung(area);
        if (hungInSweep >= kMostCallsInASweep) failHung(sweep);
        if (inArea < kMostCallsInAnArea && inSweep + hungInSweep < kMostCallsInASweep && calls_.size() < kMostCalls)
            return calls_.insert(calls_.end(), {area, sweep});
        const bool allHang = std::ranges::all_of(calls_, [](const Call& each) { return each.hungWorker.has_value(); });
        if (allHang || callEnded_.wait_until(lock, deadline) == std::cv_status::timeout)
            fail(ErrorKind::Unavailable, "too many calls to the files of {} are waiting for an answer", account_);
    }
}

bool WorkerPool::awaitAnswer(const Channel& worker, Milliseconds patience) const {
    pollfd watched[] = {{worker.socket().get(), POLLIN, 0}, {stopping_.get(), POLLIN, 0}};
    const int timeout = static_cast<int>(std::min<int64_t>(patience.count(), INT_MAX));
    TEMP_FAILURE_RETRY(::poll(watched, std::size(watched), timeout));
    if (watched[0].revents == 0 && watched[1].revents != 0) fail(ErrorKind::Unavailable, "the service is stopping");
    return watched[0].revents != 0;
}

// A worker runs as its user, who may stop it; and becoming that user may wait for the user directory.
std::optional<Message> WorkerPool::exchange(const Channel& worker, const Message& request, Milliseconds patience) {
    worker.send(request);
    if (awaitAnswer(worker, patience)) return worker.receive(kLongestAnswer);
    const Lock lock(mutex_);
    unresponsiveUntil_ = Clock::now() + kPatience;
    fail(ErrorKind::Unavailable, "the process that acts for {} does not answer", account_);
}

Channel WorkerPool::take() {
    if (stopping_.becomesReadable(Milliseconds(0))) fail(ErrorKind::Unavailable, "the service is stopping");
    dismissIdle();
    Lock lock(mutex_);
    if (Clock::now() < unresponsiveUntil_)
        fail(ErrorKind::Unavailable, "the process that acts for {} does not answer", account_);
    while (!idle_.empty()) {
        Channel worker = std::move(idle_.back().first);
        idle_.pop_back();
        if (!worker.socket().becomesReadable(Milliseconds(0))) return worker;  // or it has been killed
    }
    lock.unlock();
    return spawn_();
}

void WorkerPool::giveBack(Channel worker) {
    const Lock lock(mutex_);
    if (reuse_ == Reuse::WhileFresh) idle_.emplace_back(std::move(worker), Clock::now());
}

void WorkerPool::dismissIdle() {
    const Lock lock(mutex_);
    std::erase_if(idle_, [](const auto& each) { return Clock::now() - each.second > kWorkerReusedWithin; });
}

}  // namespace gridgate
