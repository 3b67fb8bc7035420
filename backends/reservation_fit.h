// Which hosts suit a reservation, and how much of them it needs. It knows nothing of time: its user says what is free.
// It is pure, and refers to the list of hosts, which must outlive it.
#pragma once

#include <functional>

#include "backends/translator.h"

namespace gridgate {

// What some hosts can give to one reservation.
struct Supply {
    int64_t slots = 0;
    int64_t gpus = 0;
    int64_t hosts = 0;

    Supply operator+(const Supply& other) const {
        return {slots + other.slots, gpus + other.gpus, hosts + other.hosts};
    }
    Supply operator-(const Supply& other) const {
        return {slots - other.slots, gpus - other.gpus, hosts - other.hosts};
    }

    bool operator==(const Supply&) const = default;
};

// The hosts that the queue has. Where no host names the queue, it is not tied to hosts, and has them all.
std::vector<const HostInfo*> hostsOfQueue(const std::vector<HostInfo>& hosts, const std::string& queue);

class ReservationFit {
public:
    using FreeCpus = std::function<int64_t(const HostInfo&)>;

    // `usualQueue` is where the scheduler puts a reservation that names neither a queue nor hosts. Throws an Error
    // that names the element if CandidateHosts or the platform leave no host.
    ReservationFit(ReservationRequest request, const std::vector<HostInfo>& hosts, const Capabilities& capabilities,
                   const std::string& usualQueue);

    // Those that are up, and suit the request.
    const std::vector<const HostInfo*>& hosts() const { return hosts_; }

    // Whether it can use any free CPU. If not, a host has to have enough of them.
    bool takesAnyCpus() const { return !isWhole_ && !request_.hostCount; }

    Supply supplyOf(const HostInfo& host, int64_t freeCpus) const;
    bool isMetBy(const Supply& supply) const;
    bool fitsIdleHosts() const;

    // If this is false, placed() would give the request as it is.
    static bool mayChange(const ReservationRequest& request) {
        return request.needsPlacing() || !request.queue.empty();
    }

    // The request as the scheduler is to get it, with hosts named for whatever the scheduler cannot be asked for.
    // Nothing if gridgate has to choose the hosts, and too few are free.
    std::optional<ReservationRequest> placed(const FreeCpus& freeCpus) const;

    // Throws a ReservationRefused Error if even idle hosts are too few.
    ReservationRequest placedOnIdleHosts() const;

private:
    bool suits(const HostInfo& host) const;
    int64_t gpusOf(const HostInfo& host) const;

    ReservationRequest request_;
    const Capabilities& capabilities_;
    ReservationAbility ability_;
    Supply need_;
    std::vector<const HostInfo*> hosts_;
    bool isQueueNarrower_ = false;  // than the cluster
    bool isWhole_ = false;
    int64_t smallest_ = INT64_MAX;  // the CPUs of the smallest host
};

}  // namespace gridgate
