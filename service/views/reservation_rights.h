// How a caller stands to a reservation, which decides whether they may see, use or cancel it. Threads may share it.
#pragma once

#include "service/cluster/cluster.h"
#include "service/records/caller.h"

namespace gridgate {

enum class Standing {
    Owner,  // or an admin
    Guest,  // it is open to the caller's account, or the caller is a monitor
    Stranger,
};

// All that a stranger is told.
ReservationInfo timeAndSizeOf(const ReservationInfo& reservation);

class ReservationRights {
public:
    ReservationRights(System& system, const Cluster& cluster) : system_(system), cluster_(cluster) {}

    // Both throw Error if the reservation is open to groups, and the caller's account cannot be looked up.
    Standing standingOf(const Caller& caller, const ReservationInfo& reservation) const;

    // For a reservation that was made outside gridgate this is true, and the scheduler decides.
    bool mayNameInJob(const Caller& caller, const ReservationInfo& reservation) const;

private:
    std::string makerOf(const ReservationInfo& reservation) const;
    bool isOpenTo(const std::string& account, const ReservationInfo& reservation) const;

    System& system_;
    const Cluster& cluster_;
};

}  // namespace gridgate
