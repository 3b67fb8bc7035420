#include "service/health/rules.h"

#include "service/health/checks.h"

namespace gridgate::health {
namespace {

using namespace std::chrono_literals;

using States = unsigned;

constexpr States in(auto... states) {
    return ((1U << static_cast<unsigned>(states)) | ...);
}

constexpr States kUnsubmitted = in(SubState::Accepted, SubState::Submitting);
constexpr States kQueued = in(SubState::Queued);
constexpr States kWaiting = kUnsubmitted | kQueued;
constexpr States kHeld = in(SubState::Held);
constexpr States kRunning = in(SubState::Running);
constexpr States kSuspended = in(SubState::Suspended);
constexpr States kStaging = in(SubState::AwaitingFiles, SubState::StagingIn, SubState::StagingOut);
constexpr States kAnyState = ~0U;

struct Rule {
    Diagnosis diagnosis;
    States states;
    checks::Check* check;
    Seconds age{};
    Remedy remedy = Remedy::None;
};

// The first that holds decides. A job for which none does is Healthy.
constexpr Rule kRules[] = {
    {Diagnosis::StuckCompleting, kRunning | in(SubState::Cancelling), checks::stuckCompleting, 10min},
    {Diagnosis::Yielding, kAnyState, checks::yielding},
    {Diagnosis::SiteOutage, kAnyState, checks::siteOutage, 5min},
    {Diagnosis::ReservationEnded, kWaiting | kHeld, checks::reservationEnded, 1min},

    {Diagnosis::Yielded, kHeld, checks::yielded},
    {Diagnosis::HeldBySystem, kHeld, checks::heldBySystem, 30s, Remedy::Clear},
    {Diagnosis::HeldByPolicy, kHeld, checks::heldByPolicy, 30s},
    {Diagnosis::WaitingForDependency, kQueued | kHeld, checks::forDependency},
    {Diagnosis::Held, kHeld, checks::held},

    {Diagnosis::HostDown, kRunning | kSuspended, checks::hostDown, 2min, Remedy::Requeue},
    {Diagnosis::PastLimit, kRunning, checks::pastLimit, 5min},
    {Diagnosis::NoCpuUse, kRunning, checks::noCpuUse, 1h},
    {Diagnosis::RequeuedRepeatedly, kQueued | kRunning, checks::requeuedRepeatedly},

    {Diagnosis::TooMuchTime, kWaiting, checks::tooMuchTime, 1min},
    {Diagnosis::NoSuchGpuModel, kWaiting, checks::noSuchGpuModel, 1min},
    {Diagnosis::TooManyGpus, kWaiting, checks::tooManyGpus, 1min},
    {Diagnosis::TooManyCpus, kWaiting, checks::tooManyCpus, 1min},
    {Diagnosis::TooMuchMemory, kWaiting, checks::tooMuchMemory, 1min},
    {Diagnosis::Unsatisfiable, kQueued, checks::unsatisfiable, 1min},
    {Diagnosis::TooMuchTime, kQueued, checks::lacksTimeLimit, 1min},
    {Diagnosis::WaitingForDependency, kUnsubmitted, checks::forEarlierJobs},
    {Diagnosis::WaitingForSubmission, kUnsubmitted, checks::forSubmission},
    {Diagnosis::WaitingForReservation, kQueued, checks::forReservation},
    {Diagnosis::WaitingForTime, kQueued, checks::forTime},
    {Diagnosis::HostsOffline, kQueued, checks::hostsOffline, 10min},
    {Diagnosis::QueueClosed, kQueued, checks::queueClosed, 10min},

    {Diagnosis::SuspendedTooLong, kSuspended, checks::suspendedTooLong, 12h},
    {Diagnosis::Suspended, kSuspended, checks::suspended},
    {Diagnosis::CredentialExpired, kStaging, checks::credentialExpired, 1min},
    {Diagnosis::StuckStaging, kStaging, checks::stuckStaging, 2h},

    {Diagnosis::WaitingForQuota, kQueued, checks::forQuota},

    {Diagnosis::WaitingForGpus, kQueued, checks::forGpus},
    {Diagnosis::WaitingForMemory, kQueued, checks::forMemory},
    {Diagnosis::WaitingForSuspendedJobs, kQueued, checks::forSuspendedJobs},
    {Diagnosis::WaitingForPriority, kQueued, checks::forPriority},
    {Diagnosis::WaitingForSlots, kQueued, checks::forSlots},
    {Diagnosis::Waiting, kQueued, checks::forAnything},
};

Seconds ageOf(const Rule& rule, const HealthSettings& settings) {
    const auto tuned = settings.ages.find(rule.diagnosis);
    return tuned == settings.ages.end() ? rule.age : tuned->second;
}

}  // namespace

Assessment assess(const JobFacts& facts, ClusterView& cluster) {
    const HealthSettings& settings = cluster.settings.health;
    for (const Rule& rule : kRules) {
        if ((rule.states & in(facts.job.subState)) == 0 || settings.off.contains(rule.diagnosis)) continue;
        MaybeFinding finding = rule.check(facts, cluster);
        const Seconds age = ageOf(rule, settings);
        if (!finding || finding->lasted.value_or(age) < age) continue;
        const Seconds patience = finding->lasted ? 0s : age;
        return {rule.diagnosis, std::move(*finding), patience, rule.remedy};
    }
    return {Diagnosis::Healthy, checks::healthy(facts, cluster).value()};
}

std::optional<Assessment> assessRefusal(const JobFacts& facts, ClusterView& cluster) {
    if (facts.job.outcome != Outcome::Refused) return std::nullopt;
    for (const Diagnosis diagnosis : {Diagnosis::NoSuchGpuModel, Diagnosis::TooManyGpus}) {
        if (cluster.settings.health.off.contains(diagnosis)) continue;
        if (MaybeFinding finding = std::ranges::find(kRules, diagnosis, &Rule::diagnosis)->check(facts, cluster))
            return Assessment{diagnosis, std::move(*finding)};
    }
    return std::nullopt;
}

Seconds ageFor(Diagnosis trouble, const HealthSettings& settings) {
    return ageOf(*std::ranges::find(kRules, trouble, &Rule::diagnosis), settings);
}

}  // namespace gridgate::health
