#include "service/api/offer.h"

#include "backends/runtime_environments.h"
#include "backends/site_rules.h"
#include "jsdl/batch.h"
#include "model/url.h"
#include "service/feeds/apel_publisher.h"
#include "service/reservations/limits.h"
#include "service/views/info_queries.h"
#include "transfer/allow_list.h"

namespace gridgate::api {
namespace {

// Each is named for the operations that it opens, and is tested by one of them.
constexpr std::pair<std::string_view, Operation> kRightsShown[] = {
    {"Read", Operation::GetJobInfo},
    {"ReadFiles", Operation::ReadFile},
    {"Submit", Operation::CreateActivity},
    {"Cancel", Operation::TerminateActivities},
    {"Modify", Operation::HoldActivities},
    {"Reserve", Operation::CreateReservation},
    {"Manage", Operation::StopAcceptingNewActivities},
};

CallerLimits limitsOf(const Settings& settings, const Caller& caller) {
    const Limits& limits = settings.limits;
    const auto least = [](int64_t forAll, std::optional<int64_t> forEach) {
        return std::min(forAll, forEach.value_or(forAll));
    };
    CallerLimits own{.unfinishedJobs = least(limits.maxUnfinished.get(), limits.maxUnfinishedPerUser.get()),
                     .submittedJobs = least(limits.maxSubmitted.get(), limits.maxSubmittedPerUser.get()),
                     .jobsInRequest = jsdl::kLargestBatch,
                     .sweepSize = limits.sweepSize.get(),
                     .requestSize = limits.requestSize,
                     .stagedFiles = settings.staging.maxFiles.get(),
                     .fileSize = settings.staging.maxSize.get(),
                     .listeners = least(limits.listeners, limits.listenersPerUser.get())};
    if (const std::shared_ptr<const Vo> vo = settings.vo(caller.membership.vo)) {
        own.unfinishedJobs = least(least(own.unfinishedJobs, vo->maxUnfinished), vo->maxUnfinishedPerUser);
        own.submittedJobs = least(own.submittedJobs, vo->placesAmong(limits.maxSubmitted.get()));
    }
    if (!hasReserversLimits(settings, caller)) return own;
    own.reservations = limits.reservationsPerUser.get();
    own.reservationSlots = limits.reservationSlots.get();
    own.reservationLength = limits.reservationLength.get();
    return own;
}

void addUrls(const Settings& settings, Offer& offer) {
    const transfer::Policy staging = transfer::policyOf(settings);
    if (staging.allowsAll) offer.stagingUrls = {"*"};
    for (const std::string& url : staging.allow) offer.stagingUrls.push_back(showable(url));
    if (!settings.notify.smtp.empty()) offer.notifyUrls = {"mailto:"};
    for (const std::string& url : settings.notify.allow.get()) offer.notifyUrls.push_back(showable(url));
}

}  // namespace

void Offers::addQueues(const Caller& caller, Offer& offer) const {
    const std::vector<QueueInfo> listed = queuesOpenTo(caller.membership.vo, *cluster_.snapshot(), settings_);
    if (listed.empty()) {
        offer.queues = settings_.queuesOf(caller.membership.vo);
        const std::string usual = defaultQueue(settings_);
        offer.defaultQueue = offer.queues.empty() || isAmong(usual, offer.queues) ? usual : offer.queues.front();
        return;
    }
    const Account account = system_.as(caller.account).account();
    for (const QueueInfo& queue : listed) {
        if (!mayUse(account, queue)) continue;
        offer.queues.push_back(queue.queueName);
        if (queue.isDefault.value_or(false)) offer.defaultQueue = queue.queueName;
    }
}

Offer Offers::describe(Call& call) const {
    return call.perform(Operation::DescribeCaller, [&](const Caller& caller) {
        const Capabilities& capabilities = cluster_.capabilities();
        const Draining draining = drains_.now();
        Offer offer{.identity = caller.identity,
                    .account = caller.account,
                    .membership = caller.membership,
                    .role = caller.role,
                    .backend = capabilities.name,
                    .isAccepting = draining.isAccepting && !isAmong(caller.membership.vo, draining.vos),
                    .hasReservations = capabilities.reservations.has_value(),
                    .features = {capabilities.jobFeatures.begin(), capabilities.jobFeatures.end()},
                    .limits = limitsOf(settings_, caller),
                    .retention = std::chrono::floor<Seconds>(settings_.retention)};
        if (!settings_.siteName.empty()) offer.site = feeds::accountedSiteOf(settings_);
        for (const auto& [name, operation] : kRightsShown) {
            if (hasRightsFor(operation, caller)) offer.rights.emplace_back(name);
        }
        if (caller.withheld.contains(Right::Create)) return offer;

        addQueues(caller, offer);
        for (const auto& [name, options] : settings_.jobCategories) {
            if (!settings_.withdrawnCategories.contains(name)) offer.categories.push_back(name);
        }
        for (const Application& each : settings_.applications) offer.applications.push_back({each.name, each.version});
        offer.runtimeEnvironments = offeredEnvironments(settings_);
        addUrls(settings_, offer);
        return offer;
    });
}

}  // namespace gridgate::api
