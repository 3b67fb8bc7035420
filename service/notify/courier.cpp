#include "service/notify/courier.h"

#include "service/notify/addresses.h"
#include "system/parallel.h"

namespace gridgate::notify {
namespace {

constexpr int kLongestGathering = 10;  // times notify.gather
constexpr size_t kDeliveriesAtOnce = 8;
constexpr Seconds kLongestPause = std::chrono::hours(1);
constexpr Seconds kLongestPauseForOthers(60);
constexpr Seconds kGivenUpAfter = std::chrono::days(30);

}  // namespace

bool Courier::step() {
    const Time now = context_.now();
    const Seconds gather = context_.settings.notify.gather;
    // Times are whole seconds, so a notice may be up to one younger than it seems.
    context_.store.sealRipeNotices(now - gather - Seconds(1), now - kLongestGathering * gather - Seconds(1), now);
    std::vector<OutgoingMessage> due = context_.store.dueMessages(now);
    inParallel(due.size(), kDeliveriesAtOnce, [&](size_t i) { deliver(std::move(due[i])); });
    return !due.empty();
}

// The address's other messages wait too, but not as long: they stay behind this one through a short outage, and get
// past it if it alone is refused.
void Courier::deliver(OutgoingMessage message) const {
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
