#include "service/health/host_drainer.h"

namespace gridgate::health {
namespace {

constexpr size_t kMostCommandsInAStep = 50;
constexpr int64_t kHostsForEachFailing = 10;

}  // namespace

struct HostDrainer::Round {
    const std::map<std::string, std::string>& failing;
    bool isUpToDate;       // the hosts were listed after the last command
    int64_t mayStillRest;  // how many more failing hosts may be closed
    std::vector<HostFinding> findings{};
    std::vector<DrainedHost> toClose{};
    std::vector<DrainedHost> toReopen{};
    Strings toForget{};

    bool mayAct() const { return isUpToDate && toClose.size() + toReopen.size() < kMostCommandsInAStep; }
};

HostDrainer::HostDrainer(const Settings& settings, const TimeSource& clock, Store& store, Cluster& cluster)
    : settings_(settings), clock_(clock), store_(store), cluster_(cluster), drained_(store_.loadDrainedHosts()) {
    publish();
}

void HostDrainer::publish() const {
    cluster_.cache().update(
        [&](Snapshot& snapshot) { snapshot.drainedHosts = std::make_shared<const DrainedHosts>(drained_); });
}

std::vector<HostFinding> HostDrainer::step(const Snapshot& snapshot,
                                           const std::map<std::string, std::string>& failing) {
    const std::vector<HostInfo>& hosts = *snapshot.hosts.value;
    std::erase_if(backoffUntil_, [&](const auto& each) { return each.second <= clock_.steadyNow(); });
    const int64_t resting = std::ranges::count_if(
        drained_, [](const auto& each) { return each.second.diagnosis == Diagnosis::FailingHost; });
    const int64_t up = std::ranges::count(hosts, HostState::up, &HostInfo::state);
    const int64_t mostResting = std::max<int64_t>(std::ssize(hosts) / kHostsForEachFailing, 1);
    Round round{failing, snapshot.hosts.steadyBegun >= lastCommand_, std::min(mostResting - resting, up - 1)};
    for (const HostInfo& host : hosts) {
        const auto drained = drained_.find(host.hostName);
        if (drained != drained_.end()) review(host, drained->second, round);
        if (drained == drained_.end() && host.state == HostState::up) consider(host, round);
    }
    send(round);
    return std::move(round.findings);
}

void HostDrainer::review(const HostInfo& host, const DrainedHost& drained, Round& round) {
    const HealthSettings& settings = settings_.health;
    const bool isUnreachable = host.state == HostState::down || host.state == HostState::unknown;
    if (round.isUpToDate && !isUnreachable && !isClosedByUs(host, cluster_.capabilities()) &&
        !backoffUntil_.contains(host.hostName)) {
        log::info("host {} is no longer closed by gridgate, which leaves it alone for {}", host.hostName,
                  readable(settings.coolDown));
        backoffUntil_[host.hostName] = clock_.steadyNow() + settings.coolDown;
        // Where there are no notes, a host is closed part by part, and the person may have opened only one.
        if (!cluster_.capabilities().notesOnHosts) return round.toReopen.push_back(drained);
        return round.toForget.push_back(host.hostName);
    }
    const Time restEnds = toTime(drained.since) + settings.hostRest;
    const bool isForMemory = drained.diagnosis == Diagnosis::MemoryFloor;
    const std::optional<std::string> shortage = whyBelowFloor(host, settings);
    const bool isStillWanted =
        settings.mode == HealthMode::repair && (isForMemory ? shortage.has_value() : clock_.time() < restEnds);
    if (!isStillWanted && !isUnreachable && round.mayAct() && !backoffUntil_.contains(host.hostName))
        return round.toReopen.push_back(drained);

    const auto failure = failures_.find(host.hostName);
    round.findings.push_back({host.hostName, nameOf(drained.diagnosis),
                              isForMemory && shortage ? *shortage : drained.evidence,
                              failure != failures_.end() ? failure->second
                              : isForMemory              ? "gridgate has closed it until memory is released"
                                                         : "gridgate has closed it until " + formatTime(restEnds)});
}

std::optional<std::string> HostDrainer::obstacleTo(Diagnosis diagnosis, const HostInfo& host,
                                                   const Round& round) const {
    const Capabilities& capabilities = cluster_.capabilities();
    if (capabilities.isEmbedded && diagnosis == Diagnosis::MemoryFloor) return "gridgate starts no job there";
    if (!capabilities.closesHosts)
        return fmt::format("the {} backend has no safe way to close a host", capabilities.name);
    if (!settings_.hasOperator()) return "gridgate cannot close it: the site has named no operator_user";
    if (diagnosis == Diagnosis::FailingHost && round.mayStillRest <= 0)
        return "gridgate will not close it: too few hosts would be left";
    if (settings_.health.mode != HealthMode::repair) return "with health.mode = \"repair\", gridgate would close it";
    if (!backoffUntil_.contains(host.hostName)) return std::nullopt;
    return hasTroubleWith(host.hostName) ? failures_.at(host.hostName)
                                         : "someone has reopened it, so gridgate leaves it for now";
}

void HostDrainer::consider(const HostInfo& host, Round& round) {
    const auto failing = round.failing.find(shortHostName(host.hostName));
    const Diagnosis diagnosis = failing != round.failing.end() ? Diagnosis::FailingHost : Diagnosis::MemoryFloor;
    const std::optional<std::string> evidence =
        failing != round.failing.end() ? failing->second : whyBelowFloor(host, settings_.health);
    if (!evidence) return;
    const std::optional<std::string> obstacle = obstacleTo(diagnosis, host, round);
    round.findings.push_back(
        {host.hostName, nameOf(diagnosis), *evidence, obstacle.value_or("gridgate is closing it")});
    if (obstacle || !round.mayAct()) return;
    round.toClose.push_back({{host.hostName, host.queues, host.nativeState}, diagnosis, *evidence, clock_.now()});
    if (diagnosis == Diagnosis::FailingHost) --round.mayStillRest;
}

// A drained is stored before the host is closed, and until it has been reopened, so a crash strands no host.
void HostDrainer::send(const Round& round) {
    if (round.toClose.empty() && round.toReopen.empty() && round.toForget.empty()) return;
    store_.saveDrainedHosts(round.toClose, round.toForget);
    for (const DrainedHost& drained : round.toClose) drained_[drained.host.name] = drained;
    for (const std::string& host : round.toForget) drained_.erase(host);
    publish();

    Strings open;
    for (const DrainedHost& drained : round.toClose) {
        const Status result = cluster_.backend().closeHost(drained.host, drained.note());
        note(drained.host.name, "close", result);
        if (result.done()) log::info("closed host {}: {}", drained.host.name, drained.evidence);
        if (result.verdict == Verdict::Refused || result.verdict == Verdict::TryAgain)
            open.push_back(drained.host.name);
    }
    for (const DrainedHost& drained : round.toReopen) {
        const Status result = cluster_.backend().reopenHost(drained.host);
        note(drained.host.name, "reopen", result);
        if (result.done()) log::info("reopened host {}", drained.host.name);
        if (result.done()) open.push_back(drained.host.name);
    }
    store_.saveDrainedHosts({}, open);
    for (const std::string& host : open) drained_.erase(host);
    lastCommand_ = clock_.steadyNow();
    cluster_.pollClusterNow();  // or a reopened host would seem offline for a moment
    publish();
}

void HostDrainer::note(const std::string& host, std::string_view deed, const Status& result) {
    failures_.erase(host);
    if (result.done()) return;
    failures_[host] = fmt::format("gridgate could not {} it: {}", deed, excerpt(result.reason, 300));
    backoffUntil_[host] = clock_.steadyNow() + settings_.health.coolDown;
    log::warning("host {}: {}", host, failures_[host]);
}

}  // namespace gridgate::health
