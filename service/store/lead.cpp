#include "service/store/lead.h"

#include <poll.h>

#include "model/error.h"

namespace gridgate {
namespace {

// The margin allows for clocks that run at different rates, and for a command that is just being started.
constexpr Seconds kTrustedFor = Lead::kLongestSilence - Seconds(2);

// An advisory lock is named by two numbers. The second is the schema's, so services in other schemas are not held up.
constexpr int64_t kLeadersLock = 0x67676c64;
constexpr int64_t kWritersLock = 0x67677772;

bool tryToLock(Database& session, int64_t lock) {
    const Strings granted = session.run(
        "SELECT pg_try_advisory_lock(?::int, oid::int) FROM pg_namespace WHERE nspname = current_schema()", {lock});
    if (granted.empty())
        fail(ErrorKind::Invalid, "the database {} has no schema that this user may use", session.name());
    return granted.front() == "t";
}

}  // namespace

Lead::Lead(PostgresAddress address)
    : address_(std::move(address)),
      trustedUntil_(Clock::now() + 3 * kTrustedFor),  // a URL may list several hosts to try
      holder_(std::make_unique<PostgresDatabase>(address_, watch())) {
    holder_->script(fmt::format("SET idle_session_timeout = '{}s'", kLongestSilence.count()));
}

bool Lead::tryToTake() {
    trustedUntil_ = Clock::now() + kTrustedFor;
    if (!tryToLock(*holder_, kLeadersLock)) return false;
    fenceOffPredecessor();
    confirm();  // whoever leads later will therefore find the writer's lock taken, and end that session
    confirming_ = std::jthread([this](const std::stop_token& stop) { keepConfirming(stop); });
    return true;
}

// The order to end the session is given by the session that holds the lead, so only a true leader can give it.
void Lead::fenceOffPredecessor() {
    writer_ = std::make_shared<PostgresDatabase>(address_, watch());
    while (!tryToLock(*writer_, kWritersLock)) {
        holder_->run(
            "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = ? "
            "AND objid = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) "
            "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
            {kWritersLock});
        std::this_thread::sleep_for(Milliseconds(20));
    }
}

// The server counts the silence from when it has answered, which is later than the question was asked.
void Lead::confirm() {
    const Clock::time_point asked = Clock::now();
    holder_->run("SELECT 1");
    trustedUntil_ = asked + kTrustedFor;
}

void Lead::keepConfirming(const std::stop_token& stop) {
    constexpr int kPauseInMs = 200;
    try {
        while (!stop.stop_requested() && isHeld()) {
            pollfd ending{holder_->socket(), POLLIN, 0};
            ::poll(&ending, 1, kPauseInMs);
            confirm();
        }
    } catch (const std::exception& error) {
        noteLoss(error.what());
    }
    holder_.reset();
}

bool Lead::isHeld() const {
    if (!isLost_ && Clock::now() >= trustedUntil_.load()) {
        noteLoss(fmt::format("the database {} has not confirmed it for {}, or this process was stopped for that long",
                             address_.name(), readable(kTrustedFor)));
    }
    return !isLost_;
}

void Lead::noteLoss(const std::string& why) const {
    const Lock lock(mutex_);
    if (!isLost_.exchange(true)) whyLost_ = why;
}

std::string Lead::whyLost() const {
    const Lock lock(mutex_);
    return whyLost_;
}

PostgresDatabase::Watch Lead::watch() const {
    return {[this] { return isHeld(); }, [this](const std::string& why) { noteLoss(why); }};
}

std::shared_ptr<Database> Lead::newReader() const {
    const auto reader = std::make_shared<PostgresDatabase>(address_, watch());
    reader->script("SET default_transaction_read_only = on");
    return reader;
}

}  // namespace gridgate
