#include "service/notify/courier.h"

#include "service/notify/addresses.h"

namespace gridgate::notify {
namespace {

constexpr int kLongestGathering = 10;  // times notify.gather
constexpr Seconds kLongestTurn(2);
constexpr Seconds kLongestPause = std::chrono::hours(1);
constexpr Seconds kLongestPauseForOthers(60);
constexpr Seconds kGivenUpAfter = std::chrono::days(30);

}  // namespace

void Courier::step() {
    const Time now = context_.now();
    const Seconds gather = context_.settings.notify.gather;
    // Times are whole seconds, so a notice may be up to one younger than it seems.
    context_.store.sealRipeNotices(now - gather - Seconds(1), now - kLongestGathering * gather - Seconds(1), now);

    // Read first, or a turn that ends meanwhile could have its messages sent again.
    std::unique_lock lock(mutex_);
    const std::set<std::string> busy = busy_;
    lock.unlock();
    std::map<std::string, std::vector<OutgoingMessage>> due;
    for (OutgoingMessage& message : context_.store.dueMessages(now)) {
        const std::string server = mailboxIn(message.address).empty() ? showableAddress(message.address) : "";
        if (!busy.contains(server)) due[server].push_back(std::move(message));
    }
    lock.lock();
    for (auto& [server, messages] : due) {
        turns_[server] = std::async(std::launch::async, &Courier::takeTurn, this, server, std::move(messages));
        busy_.insert(server);
    }
}

void Courier::takeTurn(const std::string& server, std::vector<OutgoingMessage> messages) {
    const Moment end = context_.system.steadyNow() + kLongestTurn;
    std::ranges::stable_sort(messages, {}, &OutgoingMessage::attempts);
    try {
        for (auto at = messages.begin(); at != messages.end() && context_.system.steadyNow() < end; ++at) deliver(*at);
    } catch (const std::exception& error) {
        log::error("delivering messages: {}", error.what());
        std::this_thread::sleep_for(kLongestTurn);
    }
    const std::lock_guard lock(mutex_);
    busy_.erase(server);
    routine_.nudge();
}

// The address's other messages wait too, but not as long: they stay behind this one through a short outage, and get
// past it if it alone is refused.
void Courier::deliver(OutgoingMessage& message) const {
    const std::string place = showableAddress(message.address);
    try {
        sender_.send(message);
        log::info("told {} of {}: {} in all", place, message.cause, message.items.size());
    } catch (const Error& error) {
        const Time now = context_.now();
        message.failure = fmt::format("{}: {}", place, excerpt(error.what(), 300));
        if (message.attempts == 0) log::warning("cannot deliver a message yet to {}", message.failure);
        const Seconds pause = std::min(Seconds(int64_t{1} << std::min<int64_t>(++message.attempts, 20)), kLongestPause);
        if (now - message.time < kGivenUpAfter)
            return context_.store.postponeMessage(message, now + pause, now + std::min(pause, kLongestPauseForOthers));
        log::error("gave up after {} on a message to {}", readable(kGivenUpAfter), message.failure);
    }
    context_.store.removeMessage(message.id);
}

}  // namespace gridgate::notify
