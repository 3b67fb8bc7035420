#include "system/task_pool.h"

#include <utility>

#include "system/log.h"

namespace gridgate {
namespace {

constexpr Seconds kLongestIdle(5);

// While tasks wait, an idle thread looks this often for a running one that has outlasted the patience.
constexpr Milliseconds kLookEvery(100);

// The entry after the one with that key, going round.
template <class Map>
auto nextInTurn(Map& map, const std::string& last) {
    const auto next = map.upper_bound(last);
    return next == map.end() ? map.begin() : next;
}

}  // namespace

void TaskPool::start() {
    const Lock lock(mutex_);
    started_ = true;
    addThread();
}

void TaskPool::stop() {
    Lock lock(mutex_);
    stopped_ = true;
    byAccount_.clear();
    posted_.notify_all();
    threadEnded_.wait(lock, [&]() REQUIRES(mutex_) { return threads_.empty(); });
    for (std::thread& thread : std::exchange(ended_, {})) thread.join();
}

void TaskPool::post(const std::string& account, const std::string& group, std::function<void()> task) {
    Lock lock(mutex_);
    if (stopped_) return;
    if (!started_) {
        lock.unlock();
        return run(task);
    }
    Queues& queues = byAccount_[account];
    queues.byGroup[group].push_back(std::move(task));
    ++queues.waiting;
    if (threads_.size() == running_.size()) addThread();
    posted_.notify_one();
}

// If no thread can be made, the task waits for one that there is. The last one never ends.
void TaskPool::addThread() {
    for (std::thread& thread : std::exchange(ended_, {})) thread.join();
    const auto self = threads_.emplace(threads_.end());
    try {
        *self = std::thread([this, self] { work(self); });
    } catch (const std::system_error&) {
        threads_.erase(self);
    }
}

std::map<std::string, TaskPool::Queues>::iterator TaskPool::nextAccount() {
    const Clock::time_point overdue = Clock::now() - limits_.patience;
    const auto isFresh = [&](const Running& each) { return each.began > overdue; };
    if (std::ranges::count_if(running_, isFresh) >= limits_.width) return byAccount_.end();
    std::string last = lastAccount_;
    for (size_t visited = 0; visited < byAccount_.size(); ++visited) {
        const auto account = nextInTurn(byAccount_, last);
        last = account->first;
        int64_t all = 0;
        int64_t fresh = 0;
        for (const Running& each : running_) {
            if (each.account != last) continue;
            ++all;
            if (isFresh(each)) ++fresh;
        }
        const bool keepsOrder = account->second.waiting + all < limits_.backlog && fresh == all;
        if (fresh < (keepsOrder ? 1 : limits_.widthPerAccount) &&
            all < std::max(limits_.mostPerAccount, limits_.widthPerAccount))
            return account;
    }
    return byAccount_.end();
}

TaskPool::Task TaskPool::takeFrom(std::map<std::string, Queues>::iterator account) {
    Queues& queues = account->second;
    const auto group = nextInTurn(queues.byGroup, queues.lastGroup);
    Task task = std::move(group->second.front());
    group->second.pop_front();
    lastAccount_ = account->first;
    queues.lastGroup = group->first;
    if (group->second.empty()) queues.byGroup.erase(group);
    if (--queues.waiting == 0) byAccount_.erase(account);
    return task;
}

void TaskPool::work(std::list<std::thread>::iterator self) {
    Lock lock(mutex_);
    Clock::time_point lastBusy = Clock::now();
    while (!stopped_) {
        const auto account = nextAccount();
        if (account == byAccount_.end()) {
            const bool anotherIsIdle = threads_.size() > running_.size() + 1;
            if (anotherIsIdle && Clock::now() - lastBusy >= kLongestIdle) break;
            posted_.wait_for(lock, byAccount_.empty() ? Milliseconds(kLongestIdle) : kLookEvery);
            continue;
        }
        const auto running = running_.insert(running_.end(), {account->first, Clock::now()});
        Task task = takeFrom(account);
        if (!byAccount_.empty()) {
            if (threads_.size() == running_.size()) addThread();
            posted_.notify_one();
        }
        lock.unlock();
        run(std::exchange(task, {}));
        lock.lock();
        running_.erase(running);
        lastBusy = Clock::now();
    }
    ended_.splice(ended_.end(), threads_, self);
    posted_.notify_one();  // this may have been the thread that watched the waiting tasks
    threadEnded_.notify_all();
}

void TaskPool::run(const Task& task) const {
    try {
        task();
    } catch (const std::exception& error) {
        log::error("{}: {}", name_, error.what());
    }
}

}  // namespace gridgate
