// How a caller stands to a reservation, which decides whether they may see, use or cancel it. Threads may share it.
#pragma once

#include "service/cluster/cluster.h"
#include "service/records/caller.h"

namespace gridgate {

enum class Standing {
    Owner,  // or an admin
    Guest,  // it is open to the caller or their account, or the caller is a monitor
    Stranger,
};

class ReservationRights {
public:
    ReservationRights(System& system, const Cluster& cluster) : system_(system), cluster_(cluster) {}

    // These throw Error if the reservation is open to groups, and the caller's account cannot be looked up.
    Standing standingOf(const Caller& caller, const ReservationInfo& reservation) const;

    // Takes out what the caller may not know. A stranger is told only its time and size.
    ReservationInfo shown(const Caller& caller, ReservationInfo reservation) const;

    // For a reservation that was made outside gridgate this is true, and the scheduler decides.
    bool mayNameInJob(const Caller& caller, const ReservationInfo& reservation) const;

private:
    std::string makerOf(const ReservationInfo& reservation) const;
    bool isOpenTo(const std::string& account, const ReservationInfo& reservation) const;

    System& system_;
    const Cluster& cluster_;
};

}  // namespace gridgate
