#include "service/health/rules.h"

#include "service/health/evidence.h"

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
    evidence::Test* test;
    Seconds age{};
    Remedy remedy = Remedy::None;
};

// The first that holds decides. A job for which none does is Healthy.
constexpr Rule kRules[] = {
    {Diagnosis::StuckCompleting, kRunning | in(SubState::Cancelling), evidence::stuckCompleting, 10min},
    {Diagnosis::Yielding, kAnyState, evidence::yielding},
    {Diagnosis::SiteOutage, kAnyState, evidence::siteOutage, 5min},
    {Diagnosis::ReservationEnded, kWaiting | kHeld, evidence::reservationEnded, 1min},

    {Diagnosis::Yielded, kHeld, evidence::yielded},
    {Diagnosis::HeldBySystem, kHeld, evidence::heldBySystem, 30s, Remedy::Clear},
    {Diagnosis::HeldByPolicy, kHeld, evidence::heldByPolicy, 30s},
    {Diagnosis::WaitingForDependency, kQueued | kHeld, evidence::forDependency},
    {Diagnosis::Held, kHeld, evidence::held},

    {Diagnosis::HostDown, kRunning | kSuspended, evidence::hostDown, 2min, Remedy::Requeue},
    {Diagnosis::PastLimit, kRunning, evidence::pastLimit, 5min},
    {Diagnosis::NoCpuUse, kRunning, evidence::noCpuUse, 1h},
    {Diagnosis::RequeuedRepeatedly, kQueued | kRunning, evidence::requeuedRepeatedly},

    {Diagnosis::TooMuchTime, kWaiting, evidence::tooMuchTime, 1min},
    {Diagnosis::TooManyCpus, kWaiting, evidence::tooManyCpus, 1min},
    {Diagnosis::TooMuchMemory, kWaiting, evidence::tooMuchMemory, 1min},
    {Diagnosis::Unsatisfiable, kQueued, evidence::unsatisfiable, 1min},
    {Diagnosis::WaitingForSubmission, kUnsubmitted, evidence::forSubmission},
    {Diagnosis::WaitingForReservation, kQueued, evidence::forReservation},
    {Diagnosis::WaitingForTime, kQueued, evidence::forTime},
    {Diagnosis::HostsOffline, kQueued, evidence::hostsOffline, 10min},
    {Diagnosis::QueueClosed, kQueued, evidence::queueClosed, 10min},

    {Diagnosis::SuspendedTooLong, kSuspended, evidence::suspendedTooLong, 12h},
    {Diagnosis::Suspended, kSuspended, evidence::suspended},
    {Diagnosis::StuckStaging, kStaging, evidence::stuckStaging, 2h},

    {Diagnosis::WaitingForQuota, kQueued, evidence::forQuota},

    {Diagnosis::WaitingForMemory, kQueued, evidence::forMemory},
    {Diagnosis::WaitingForSuspendedJobs, kQueued, evidence::forSuspendedJobs},
    {Diagnosis::WaitingForPriority, kQueued, evidence::forPriority},
    {Diagnosis::WaitingForSlots, kQueued, evidence::forSlots},
    {Diagnosis::Waiting, kQueued, evidence::forAnything},
};

Seconds ageOf(const Rule& rule, const HealthSettings& settings) {
    const auto tuned = settings.ages.find(rule.diagnosis);
    return tuned == settings.ages.end() ? rule.age : tuned->second;
}

}  // namespace

Assessment assess(const Patient& patient, ClusterView& cluster) {
    const HealthSettings& settings = cluster.context.settings.health;
    for (const Rule& rule : kRules) {
        if ((rule.states & in(patient.job.subState)) == 0 || settings.off.contains(rule.diagnosis)) continue;
        MaybeFinding finding = rule.test(patient, cluster);
        const Seconds age = ageOf(rule, settings);
        if (!finding || finding->lasted.value_or(age) < age) continue;
        const Seconds patience = finding->lasted ? 0s : age;
        return {rule.diagnosis, std::move(*finding), patience, rule.remedy};
    }
    return {Diagnosis::Healthy, evidence::healthy(patient, cluster).value()};
}

Seconds ageFor(Diagnosis trouble, const HealthSettings& settings) {
    return ageOf(*std::ranges::find(kRules, trouble, &Rule::diagnosis), settings);
}

}  // namespace gridgate::health
