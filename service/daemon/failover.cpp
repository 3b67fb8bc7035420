#include "service/daemon/failover.h"

#include "service/auth/site_authenticator.h"
#include "service/daemon/gateway.h"
#include "service/daemon/roles.h"
#include "service/daemon/shared_state.h"
#include "service/store/schema.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr Milliseconds kPauseBetweenConnections(500);

// A gateway that could not load the state gives the others this long to try.
constexpr Seconds kPauseAfterFailure(5);

// How long a new standby waits for a new leader to store the token, before it says that it has started.
constexpr Seconds kLongestWaitForSecrets(10);

class Failover {
public:
    explicit Failover(Process& process) : process_(process), settings_(process.settings), system_(process.system) {}

    void run() {
        // A mistake in these should show now, and not on the day when this gateway is needed.
        if (settings_.isSite()) SiteFiles{settings_, system_};
        sealerOf(settings_, system_);
        databaseOf(settings_, system_);

        server_ = serveAsStandby();
        while (process_.runWhile([&] { return !tryToLead(); }, nullptr, [&] { process_.reloader.reload(nullptr); })) {
            if (!lead()) return;
            lead_.reset();
        }
        process_.beginToStop();
    }

private:
    std::unique_ptr<http::Server> serveAsStandby() {
        return process_.serve(asStandby([this] {
            const Lock lock(mutex_);
            return "this gateway is a standby: " + whyStandby_;
        }));
    }

    // Callers have not proved who they are, so only the log gets the details.
    void noteStandby(const std::string& why, const std::string& details = "") {
        Lock lock(mutex_);
        whyStandby_ = why;
        lock.unlock();
        const std::string line = details.empty() ? why : details;
        if (std::exchange(lastLogged_, line) == line) return;
        details.empty() ? log::info("standing by: {}", line) : log::warning("standing by: {}", line);
        tellSystemd("STATUS=standing by: " + line);
    }

    // Makes a new connection if one is due. Throws Error if it cannot.
    bool connect() {
        if (system_.steadyNow() < nextConnection_) return false;
        nextConnection_ = system_.steadyNow() + kPauseBetweenConnections;
        candidate_ = std::make_unique<Lead>(databaseOf(settings_, system_));
        return true;
    }

    bool tryToLead() {
        try {
            if (!candidate_ && !connect()) return false;
            if (candidate_->tryToTake()) {
                lead_ = std::move(candidate_);
                return true;
            }
            noteStandby("another gateway leads");
            hasSecrets_ = hasSecrets_ || fetchSecrets(candidate_->standbyConnection(), settings_, system_);
            if (hasSecrets_ || system_.steadyNow() > began_ + kLongestWaitForSecrets) announce();
        } catch (const Error& error) {
            if (!hasStarted_ && error.kind() == ErrorKind::Invalid) throw;
            candidate_.reset();
            noteStandby("it cannot use the database", error.what());
            announce();
        }
        return false;
    }

    void announce() {
        hasStarted_ = true;
        process_.announce();
    }

    // False if the process must stop.
    bool lead() {
        noteStandby("it is loading the jobs, and will lead shortly");
        std::optional<Store> store;
        std::optional<Gateway> gateway;
        try {
            system_.allowCommands();
            migratePostgres(*lead_->writer());
            settleSecrets(*lead_->writer(), settings_, system_);
            const std::optional<Sealer> sealer = sealerOf(settings_, system_);
            store.emplace(*lead_, settings_.backend,
                          sealer ? *sealer : Sealer::withOwnKey(settings_.stateDir / kCredentialKeyFile));
            gateway.emplace(process_, *store);
        } catch (const Error& error) {
            if (lead_->isHeld() && !hasStarted_) throw;
            noteStandby("it could not take over", error.what());
            nextConnection_ = system_.steadyNow() + (lead_->isHeld() ? kPauseAfterFailure : Seconds(0));
            return true;
        }
        return serve(*gateway);
    }

    bool serve(Gateway& gateway) {
        std::unique_ptr<http::Server> leader =
            process_.serve(asLeader(*lead_, isHandingOver_, std::bind_front(&Gateway::open, &gateway)));
        server_.reset();
        announce();
        log::info("leading, on the database {}", lead_->address().name());
        tellSystemd("STATUS=leading");
        lastLogged_.clear();

        bool goesOn = gateway.runWhile([&] { return lead_->isHeld(); });
        if (goesOn) {
            log::error("this gateway has lost the lead, and gives no more orders: {}", lead_->whyLost());
            tellSystemd("STATUS=cut off from the database");
            gateway.halt();
            goesOn = gateway.runWhile([&] { return !canReachDatabase(); });
        }
        if (goesOn) {
            noteStandby("it has lost the lead");
            server_ = serveAsStandby();
        } else {
            isHandingOver_ = true;
            process_.beginToStop();
        }
        leader.reset();  // first, so that a handover fails none of the requests that are under way
        gateway.interrupt();
        return goesOn;
    }

    // The connection is not kept, since stopping the old server may take longer than it may be silent.
    bool canReachDatabase() {
        try {
            if (!connect()) return false;
            candidate_.reset();
            nextConnection_ = {};
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    Process& process_;
    const Settings& settings_;
    PosixSystem& system_;
    const Moment began_ = system_.steadyNow();
    Moment nextConnection_{};
    bool hasStarted_ = false;
    bool hasSecrets_ = false;
    std::atomic<bool> isHandingOver_ = false;
    std::string lastLogged_;
    std::unique_ptr<Lead> candidate_;  // connected, and not yet taken
    std::unique_ptr<Lead> lead_;

    Mutex mutex_;
    std::string whyStandby_ GUARDED_BY(mutex_) = "it has just started";
    std::unique_ptr<http::Server> server_;  // the standby's
};

}  // namespace

void serveWithStandbys(Process& process) {
    Failover(process).run();
}

}  // namespace gridgate
