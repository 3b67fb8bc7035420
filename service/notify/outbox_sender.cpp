#include "service/notify/outbox_sender.h"

#include "service/notify/addresses.h"
#include "system/log.h"
#include "transfer/order.h"

namespace gridgate::notify {
namespace {

constexpr int kLongestGathering = 10;  // times notify.gather
constexpr Seconds kLongestTurn(2);
constexpr Seconds kLongestPause = std::chrono::hours(1);
constexpr Seconds kLongestPauseForOthers(60);
constexpr Seconds kGivenUpAfter = std::chrono::days(30);
constexpr int64_t kTriesAfterRefusal = 3;  // a receiver may refuse everything for a moment while it restarts

}  // namespace

void OutboxSender::step() {
    const Time now = clock_.time();
    const Seconds gather = settings_.notify.gather;
    // Times are whole seconds, so a notice may be up to one younger than it seems.
    store_.closeDueBatches(now - gather - Seconds(1), now - kLongestGathering * gather - Seconds(1), now);

    // Read first, or a turn that ends meanwhile could have its messages sent again.
    Lock lock(mutex_);
    const std::set<std::string> busy = busy_;
    lock.unlock();
    std::map<std::string, std::vector<OutgoingMessage>> due;
    for (OutgoingMessage& message : store_.dueMessages(now)) {
        const std::string server = mailboxIn(message.address).empty() ? showableAddress(message.address) : "";
        if (!busy.contains(server)) due[server].push_back(std::move(message));
    }
    lock.lock();
    for (auto& [server, messages] : due) {
        turns_[server] = std::async(std::launch::async, &OutboxSender::takeTurn, this, server, std::move(messages));
        busy_.insert(server);
    }
}

void OutboxSender::takeTurn(const std::string& server, std::vector<OutgoingMessage> messages) {
    const Moment end = clock_.steadyNow() + kLongestTurn;
    std::ranges::stable_sort(messages, {}, &OutgoingMessage::attempts);
    try {
        for (auto at = messages.begin(); at != messages.end() && clock_.steadyNow() < end; ++at) deliver(*at);
    } catch (const std::exception& error) {
        log::error("delivering messages: {}", error.what());
        std::this_thread::sleep_for(kLongestTurn);
    }
    const Lock lock(mutex_);
    busy_.erase(server);
    task_.wake();
}

// The address's other messages wait too, but not as long: they stay behind this one through a short outage, and get
// past it if it alone is refused.
void OutboxSender::deliver(OutgoingMessage& message) const {
    const std::string place = showableAddress(message.address);
    try {
        sender_.send(message);
        log::info("told {} of {}: {} in all", place, message.cause, message.items.size());
    } catch (const Error& error) {
        const Time now = clock_.time();
        message.failure = fmt::format("{}: {}", place, excerpt(error.what(), 300));
        if (message.attempts == 0) log::warning("cannot deliver a message yet to {}", message.failure);
        const auto* busy = dynamic_cast<const transfer::ServerBusy*>(&error);
        const Seconds asked = std::min(busy != nullptr ? busy->rest() : Seconds(0), kLongestPause);
        const Seconds pause =
            std::clamp(Seconds(int64_t{1} << std::min<int64_t>(++message.attempts, 20)), asked, kLongestPause);
        const bool isRefused = error.kind() == ErrorKind::Invalid && message.attempts >= kTriesAfterRefusal;
        if (!isRefused && now - message.time < kGivenUpAfter)
            return store_.postponeMessage(message, now + pause,
                                          now + std::max(std::min(pause, kLongestPauseForOthers), asked));
        log::error("gave up after {} on a message to {}", counted(message.attempts, "attempt"), message.failure);
    }
    store_.removeMessage(message.id);
}

}  // namespace gridgate::notify
