// The right to be the one gateway that acts, among those that share a PostgreSQL database. Threads may share it.
//
// PostgreSQL decides. The leader is whoever's session holds an advisory lock. The server frees that lock when the
// connection closes, or when it has heard nothing on it for kLongestSilence.
//
// The leader makes all its writes in a second session, which holds a second lock. A new leader has the server end that
// session before it reads anything, and no session is ever opened again in its place. So an old leader can store
// nothing more, whatever it believes. This is the fence.
//
// A Lead is held at most once. To lead again, make a new one, and load the state afresh. Destroying it lets another
// gateway lead at once. It must outlive the connections that it has made.
#pragma once

#include <atomic>
#include <thread>

#include "model/time.h"
#include "service/store/postgres_database.h"
#include "system/mutex.h"

namespace gridgate {

class Lead {
public:
    static constexpr Seconds kLongestSilence{10};

    // Connects, but does not lead yet. Throws as PostgresDatabase does.
    explicit Lead(PostgresAddress address);

    // False if another gateway leads. After an Error this object is of no more use. For one thread.
    bool tryToTake();

    // It waits for nothing. It turns false for good before the server could have given the lead to another gateway for
    // this one's silence, and as soon as any of the connections breaks.
    bool isHeld() const;
    std::string whyLost() const;

    // Only once the lead has been taken. These connections fail as soon as it is lost.
    std::shared_ptr<Database> writer() const { return writer_; }
    std::shared_ptr<Database> newReader() const;

    // For reading, until the lead has been taken.
    Database& standbyConnection() { return *holder_; }

    const PostgresAddress& address() const { return address_; }

private:
    using Clock = std::chrono::steady_clock;

    void fenceOffPredecessor();
    void confirm();
    void keepConfirming(const std::stop_token& stop);
    void noteLoss(const std::string& why) const;
    PostgresDatabase::Watch watch() const;

    const PostgresAddress address_;
    std::atomic<Clock::time_point> trustedUntil_;
    mutable std::atomic<bool> isLost_ = false;
    mutable Mutex mutex_;
    mutable std::string whyLost_ GUARDED_BY(mutex_);
    std::unique_ptr<PostgresDatabase> holder_;
    std::shared_ptr<PostgresDatabase> writer_;
    std::jthread confirming_;
};

}  // namespace gridgate
