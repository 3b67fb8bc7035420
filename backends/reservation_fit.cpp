#include "backends/reservation_fit.h"

#include "backends/command/directives.h"
#include "backends/gpus.h"
#include "model/error.h"

namespace gridgate {
namespace {

int64_t allCpusOf(const HostInfo& host) {
    return host.cpuCount.value_or(0);
}

bool describesHosts(const ReservationRequest& request) {
    return !request.hosts.empty() || request.memoryPerHost || !request.architecture.empty() ||
           !request.operatingSystem.empty();
}

}  // namespace

std::vector<const HostInfo*> hostsOfQueue(const std::vector<HostInfo>& hosts, const std::string& queue) {
    const auto serves = [&](const HostInfo& host) { return isAmong(queue, host.queues); };
    const bool isTied = !queue.empty() && std::ranges::any_of(hosts, serves);
    std::vector<const HostInfo*> found;
    for (const HostInfo& host : hosts) {
        if (!isTied || serves(host)) found.push_back(&host);
    }
    return found;
}

ReservationFit::ReservationFit(ReservationRequest request, const std::vector<HostInfo>& hosts,
                               const Capabilities& capabilities, const std::string& usualQueue)
    : request_(std::move(request)),
      capabilities_(capabilities),
      ability_(capabilities.reservations.value_or(ReservationAbility{})) {
    const bool takesAllNamed = !request_.slots && !request_.needsPlacing();
    need_ = {request_.slots.value_or(0), request_.gpus.value_or(0),
             takesAllNamed ? std::ssize(request_.hosts) : request_.hostCount.value_or(0)};

    const bool isOnOneHost = request_.hostCount == 1 || request_.hosts.size() == 1;
    isWhole_ = !request_.slots || request_.exclusive.value_or(false) || request_.gpus || request_.hostCount > 1 ||
               ability_.wholeHosts == WholeHosts::Always ||
               (ability_.wholeHosts == WholeHosts::IfChosen && describesHosts(request_) && !isOnOneHost);

    const bool namesThisMachine = capabilities.isEmbedded && request_.hosts.contains("localhost");
    const Strings unsuitable = unsuitableHosts(hosts, namesThisMachine ? std::set<std::string>() : request_.hosts,
                                               request_.architecture, request_.operatingSystem);
    hosts_ = hostsOfQueue(hosts, request_.queue.empty() && request_.hosts.empty() ? usualQueue : request_.queue);
    isQueueNarrower_ = !request_.queue.empty() && hosts_.size() < hosts.size();
    std::erase_if(hosts_, [&](const HostInfo* host) {
        return !suits(*host) || std::ranges::binary_search(unsuitable, host->hostName);
    });
    for (const HostInfo* host : hosts_) smallest_ = std::min(smallest_, allCpusOf(*host));
}

int64_t ReservationFit::gpusOf(const HostInfo& host) const {
    return request_.gpus ? gpusOfModel(host, request_.gpuModel, capabilities_.gpus) : 0;
}

bool ReservationFit::suits(const HostInfo& host) const {
    const auto lacks = [](const std::optional<Bytes>& has, const std::optional<MinimumSize>& needs) {
        return needs && has < needs->least();
    };
    if (host.state != HostState::up || host.isHidden || allCpusOf(host) == 0) return false;
    if (lacks(host.totalMemory, request_.memoryPerHost) || lacks(host.totalSwap, request_.swapPerHost)) return false;
    if (!request_.hostCount) return !request_.gpus || gpusOf(host) > 0;
    return allCpusOf(host) >= divideRoundingUp(need_.slots, *request_.hostCount) &&
           gpusOf(host) >= divideRoundingUp(need_.gpus, *request_.hostCount);
}

Supply ReservationFit::supplyOf(const HostInfo& host, int64_t freeCpus) const {
    if (takesAnyCpus()) return {freeCpus};
    if (freeCpus < (isWhole_ ? allCpusOf(host) : need_.slots)) return {};
    // A scheduler that counts in hosts is asked for enough of them even if it picks the smallest.
    const bool isCounted = ability_.wholeHosts == WholeHosts::Always && !request_.needsPlacing();
    return {isCounted ? smallest_ : freeCpus, gpusOf(host), 1};
}

bool ReservationFit::isMetBy(const Supply& supply) const {
    return supply.slots >= need_.slots && supply.gpus >= need_.gpus && supply.hosts >= need_.hosts;
}

bool ReservationFit::fitsIdleHosts() const {
    Supply all;
    for (const HostInfo* host : hosts_) all = all + supplyOf(*host, allCpusOf(*host));
    return isMetBy(all);
}

std::optional<ReservationRequest> ReservationFit::placed(const FreeCpus& freeCpus) const {
    ReservationRequest placed = request_;
    if (!request_.needsPlacing()) {
        if (!isQueueNarrower_ || ability_.takesQueue) return placed;
        if (!fitsIdleHosts()) return std::nullopt;
        placed.hosts.clear();
        for (const HostInfo* host : hosts_) placed.hosts.insert(host->hostName);
        return placed;
    }

    // Hosts with more of the GPUs come first, so that few are needed. After that, the smallest that will do.
    std::vector<std::pair<Supply, const HostInfo*>> offers;
    for (const HostInfo* host : hosts_) {
        if (const Supply supply = supplyOf(*host, freeCpus(*host)); supply.hosts > 0) offers.emplace_back(supply, host);
    }
    std::ranges::stable_sort(offers, {}, [&](const auto& offer) {
        const int64_t useful = request_.hostCount ? 0 : std::min(offer.first.gpus, need_.gpus);
        return std::tuple(-useful, offer.first.gpus, offer.second->gpus.size(), offer.first.slots);
    });
    placed.hosts.clear();
    Supply taken;
    for (const auto& [supply, host] : offers) {
        if (isMetBy(taken)) break;
        taken = taken + supply;
        placed.hosts.insert(host->hostName);
    }
    if (!isMetBy(taken)) return std::nullopt;
    if (isWhole_) placed.slots.reset();
    return placed;
}

ReservationRequest ReservationFit::placedOnIdleHosts() const {
    if (std::optional<ReservationRequest> request = placed(allCpusOf)) return *request;
    Strings needs;
    if (need_.slots > 0) needs.push_back(counted(need_.slots, "slot"));
    if (need_.gpus > 0) needs.push_back(countedGpus(need_.gpus, request_.gpuModel));
    if (need_.hosts > 0) needs.push_back(counted(need_.hosts, "host"));
    fail(ErrorKind::ReservationRefused,
         "the reservation was refused: it needs {}, and the hosts{} that are up lack that", join(needs, " and "),
         request_.queue.empty() ? "" : " of queue " + excerpt(request_.queue));
}

}  // namespace gridgate
