#include "service/health/host_keeper.h"

namespace gridgate::health {
namespace {

constexpr size_t kMostCommandsInAStep = 50;
constexpr int64_t kHostsForEachFailing = 10;

}  // namespace

struct HostKeeper::Round {
    const std::map<std::string, std::string>& failing;
    bool isUpToDate;       // the hosts were listed after the last command
    int64_t mayStillRest;  // how many more failing hosts may be closed
    std::vector<HostFinding> findings{};
    std::vector<Closure> toClose{};
    std::vector<Closure> toReopen{};
    Strings toForget{};

    bool mayAct() const { return isUpToDate && toClose.size() + toReopen.size() < kMostCommandsInAStep; }
};

HostKeeper::HostKeeper(const Context& context) : context_(context), closures_(context.store.loadClosures()) {
    publish();
}

void HostKeeper::publish() const {
    context_.board.update([&](Snapshot& snapshot) { snapshot.closures = std::make_shared<const Closures>(closures_); });
}

std::vector<HostFinding> HostKeeper::step(const Snapshot& snapshot, const std::map<std::string, std::string>& failing) {
    const std::vector<HostInfo>& hosts = *snapshot.hosts.value;
    std::erase_if(restsUntil_, [&](const auto& each) { return each.second <= context_.system.steadyNow(); });
    const int64_t resting = std::ranges::count_if(
        closures_, [](const auto& each) { return each.second.diagnosis == Diagnosis::FailingHost; });
    const int64_t up = std::ranges::count(hosts, HostState::up, &HostInfo::state);
    const int64_t mostResting = std::max<int64_t>(std::ssize(hosts) / kHostsForEachFailing, 1);
    Round round{failing, snapshot.hosts.steadyBegun >= lastCommand_, std::min(mostResting - resting, up - 1)};
    for (const HostInfo& host : hosts) {
        const auto closure = closures_.find(host.hostName);
        if (closure != closures_.end()) review(host, closure->second, round);
        if (closure == closures_.end() && host.state == HostState::up) consider(host, round);
    }
    send(round);
    return std::move(round.findings);
}

void HostKeeper::review(const HostInfo& host, const Closure& closure, Round& round) {
    const HealthSettings& settings = context_.settings.health;
    const bool isUnreachable = host.state == HostState::down || host.state == HostState::unknown;
    if (round.isUpToDate && !isUnreachable && !isClosedByUs(host, context_.backend.capabilities()) &&
        !restsUntil_.contains(host.hostName)) {
        log::info("host {} is no longer closed by gridgate, which leaves it alone for {}", host.hostName,
                  readable(settings.coolDown));
        restsUntil_[host.hostName] = context_.system.steadyNow() + settings.coolDown;
        // Where there are no notes, a host is closed part by part, and the person may have opened only one.
        if (!context_.backend.capabilities().notesOnHosts) return round.toReopen.push_back(closure);
        return round.toForget.push_back(host.hostName);
    }
    const Time restEnds = toTime(closure.since) + settings.hostRest;
    const bool isForMemory = closure.diagnosis == Diagnosis::MemoryFloor;
    const std::string shortage = whyBelowFloor(host, settings);
    const bool isStillWanted =
        settings.mode == HealthMode::repair && (isForMemory ? !shortage.empty() : context_.now() < restEnds);
    if (!isStillWanted && !isUnreachable && round.mayAct() && !restsUntil_.contains(host.hostName))
        return round.toReopen.push_back(closure);

    const auto failure = failures_.find(host.hostName);
    round.findings.push_back({host.hostName, nameOf(closure.diagnosis),
                              isForMemory && !shortage.empty() ? shortage : closure.evidence,
                              failure != failures_.end() ? failure->second
                              : isForMemory              ? "gridgate has closed it until memory is released"
                                                         : "gridgate has closed it until " + formatTime(restEnds)});
}

std::string HostKeeper::obstacleTo(Diagnosis diagnosis, const HostInfo& host, const Round& round) const {
    const Capabilities& capabilities = context_.backend.capabilities();
    if (capabilities.isEmbedded && diagnosis == Diagnosis::MemoryFloor) return "gridgate starts no job there";
    if (!capabilities.closesHosts)
        return fmt::format("the {} backend has no safe way to close a host", capabilities.name);
    if (!context_.settings.hasOperator()) return "gridgate cannot close it: the site has named no operator_user";
    if (diagnosis == Diagnosis::FailingHost && round.mayStillRest <= 0)
        return "gridgate will not close it: too few hosts would be left";
    if (context_.settings.health.mode != HealthMode::repair)
        return "with health.mode = \"repair\", gridgate would close it";
    if (!restsUntil_.contains(host.hostName)) return "";
    return hasTroubleWith(host.hostName) ? failures_.at(host.hostName)
                                         : "someone has reopened it, so gridgate leaves it for now";
}

void HostKeeper::consider(const HostInfo& host, Round& round) {
    const auto failing = round.failing.find(shortHostName(host.hostName));
    const Diagnosis diagnosis = failing != round.failing.end() ? Diagnosis::FailingHost : Diagnosis::MemoryFloor;
    const std::string evidence =
        failing != round.failing.end() ? failing->second : whyBelowFloor(host, context_.settings.health);
    if (evidence.empty()) return;
    const std::string obstacle = obstacleTo(diagnosis, host, round);
    round.findings.push_back(
        {host.hostName, nameOf(diagnosis), evidence, obstacle.empty() ? "gridgate is closing it" : obstacle});
    if (!obstacle.empty() || !round.mayAct()) return;
    round.toClose.push_back(
        {{host.hostName, host.queues, host.nativeState}, diagnosis, evidence, context_.system.now()});
    if (diagnosis == Diagnosis::FailingHost) --round.mayStillRest;
}

// A closure is stored before the host is closed, and until it has been reopened, so a crash strands no host.
void HostKeeper::send(const Round& round) {
    if (round.toClose.empty() && round.toReopen.empty() && round.toForget.empty()) return;
    context_.store.saveClosures(round.toClose, round.toForget);
    for (const Closure& closure : round.toClose) closures_[closure.host.name] = closure;
    for (const std::string& host : round.toForget) closures_.erase(host);
    publish();

    Strings open;
    for (const Closure& closure : round.toClose) {
        const Status result = context_.backend.closeHost(closure.host, closure.note());
        note(closure.host.name, "close", result);
        if (result.done()) log::info("closed host {}: {}", closure.host.name, closure.evidence);
        if (result.verdict == Verdict::Refused || result.verdict == Verdict::TryAgain)
            open.push_back(closure.host.name);
    }
    for (const Closure& closure : round.toReopen) {
        const Status result = context_.backend.reopenHost(closure.host);
        note(closure.host.name, "reopen", result);
        if (result.done()) log::info("reopened host {}", closure.host.name);
        if (result.done()) open.push_back(closure.host.name);
    }
    context_.store.saveClosures({}, open);
    for (const std::string& host : open) closures_.erase(host);
    lastCommand_ = context_.system.steadyNow();
    context_.surveying.refresh(kLongestRefresh);  // or a reopened host would seem offline for a moment
    publish();
}

void HostKeeper::note(const std::string& host, std::string_view deed, const Status& result) {
    failures_.erase(host);
    if (result.done()) return;
    failures_[host] = fmt::format("gridgate could not {} it: {}", deed, excerpt(result.reason, 300));
    restsUntil_[host] = context_.system.steadyNow() + context_.settings.health.coolDown;
    log::warning("host {}: {}", host, failures_[host]);
}

}  // namespace gridgate::health
