#include "service/http/feed_sender.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>
#include <span>

#include "service/http/response_writer.h"
#include "system/log.h"

namespace gridgate::http {
namespace {

constexpr uint64_t kDoorbellId = 0;

// Proxies close a connection that is silent for a minute or so, and only a write shows that a client has vanished.
constexpr Seconds kLongestSilence(15);
constexpr Milliseconds kLookEvery(1000);

}  // namespace

FeedSender::FeedSender(Milliseconds patience)
    : patience_(patience), epoll_(::epoll_create1(EPOLL_CLOEXEC)), doorbell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    epoll_event event{EPOLLIN, {.u64 = kDoorbellId}};
    if (!epoll_ || !doorbell_ || ::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, doorbell_.get(), &event) != 0)
        failWithErrno("set up", "the HTTP server");
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

FeedSender::~FeedSender() {
    thread_.request_stop();
    ::eventfd_write(doorbell_.get(), 1);
    thread_.join();
    for (const auto& [id, entry] : entries_) {
        if (entry.unsent.empty() && entry.listener.isChunked)
            entry.listener.stream->write(framed(std::nullopt, true), false);
    }
    entries_.clear();  // now, since a feed may call wake() for as long as it exists
}

void FeedSender::adopt(Listener listener) {
    const Lock lock(mutex_);
    adopted_.push_back(std::move(listener));
    ::eventfd_write(doorbell_.get(), 1);
}

void FeedSender::wake(Id id) {
    const Lock lock(mutex_);
    woken_.push_back(id);
    if (woken_.size() == 1) ::eventfd_write(doorbell_.get(), 1);
}

bool FeedSender::watch(int operation, Id id, const Entry& entry) const {
    epoll_event event{EPOLLRDHUP | entry.awaits, {.u64 = id}};
    return ::epoll_ctl(epoll_.get(), operation, entry.listener.stream->descriptor(), &event) == 0;
}

// Takes on the listeners that have been adopted. They count as woken.
std::vector<FeedSender::Id> FeedSender::takeWoken() {
    eventfd_t rings = 0;
    ::eventfd_read(doorbell_.get(), &rings);
    Lock lock(mutex_);
    std::vector<Id> woken = std::exchange(woken_, {});
    std::vector<Listener> adopted = std::exchange(adopted_, {});
    lock.unlock();
    for (Listener& listener : adopted) {
        const Id id = ++lastId_;
        Entry entry{std::move(listener)};
        if (!watch(EPOLL_CTL_ADD, id, entry)) continue;
        entries_.emplace(id, std::move(entry)).first->second.listener.feed->start([this, id] { wake(id); });
        woken.push_back(id);
    }
    std::ranges::sort(woken);
    woken.erase(std::unique(woken.begin(), woken.end()), woken.end());
    return woken;
}

// Sends at most one piece, so that listeners take turns. False once the listener is finished with.
bool FeedSender::send(Id id, Entry& entry) {
    const Listener& listener = entry.listener;
    const Clock::time_point now = Clock::now();
    if (entry.unsent.empty()) {
        const std::optional<std::string> piece = listener.feed->next(now - entry.lastSent >= kLongestSilence);
        entry.isEnding = !piece;
        entry.unsent = framed(piece, listener.isChunked);
        if (entry.unsent.empty()) return !entry.isEnding;
        entry.lastSent = now;
    }
    Stream::Progress progress;
    do {
        progress = listener.stream->write(entry.unsent, false);
        entry.unsent.erase(0, progress.count);
        if (progress.count > 0) entry.lastSent = now;
    } while (progress.count > 0 && !entry.unsent.empty());

    if (progress.hasEnded() || now - entry.lastSent >= patience_) return false;
    if (std::exchange(entry.awaits, progress.awaits) != progress.awaits && !watch(EPOLL_CTL_MOD, id, entry))
        return false;
    if (!entry.unsent.empty()) return true;
    entry.unsent.shrink_to_fit();
    wake(id);  // the feed may have more
    return !entry.isEnding;
}

void FeedSender::serve(Id id) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) return;
    try {
        if (send(id, found->second)) return;
    } catch (const std::exception& error) {
        log::error("a stream of events failed: {}", error.what());
    }
    drop(id);
}

// A child that is being started may hold the socket a moment longer, so closing it would not be enough for epoll.
void FeedSender::drop(Id id) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) return;
    watch(EPOLL_CTL_DEL, id, found->second);
    entries_.erase(found);
}

void FeedSender::run(const std::stop_token& stop) {
    std::array<epoll_event, 256> events{};
    Clock::time_point nextLook = Clock::now();
    while (!stop.stop_requested()) {
        const int count =
            ::epoll_wait(epoll_.get(), events.data(), events.size(), static_cast<int>(kLookEvery.count()));
        try {
            std::vector<Id> due = takeWoken();
            for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
                const Id id = event.data.u64;
                if ((event.events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0) drop(id);
                due.push_back(id);
            }
            if (const Clock::time_point now = Clock::now(); now >= nextLook) {
                nextLook = now + kLookEvery;
                for (const auto& [id, entry] : entries_) {
                    if (now - entry.lastSent >= std::min<Milliseconds>(kLongestSilence, patience_)) due.push_back(id);
                }
            }
            for (const Id id : due) serve(id);
        } catch (const std::exception& error) {
            log::error("sending events failed: {}", error.what());
        }
    }
}

}  // namespace gridgate::http
