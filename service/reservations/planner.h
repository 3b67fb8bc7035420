// Works out when a reservation would fit, from one snapshot: the hosts, the running jobs' limits and the reservations.
// It runs no command of the scheduler's. For one thread.
//
// It would rather miss a window than offer one that the scheduler refuses. So a job without a time limit runs for
// ever, a host that is down stays down, and CPUs whose job is not known are kept until their host's last job ends.
#pragma once

#include "backends/reservation_fit.h"
#include "model/availability.h"
#include "service/cluster/cluster.h"
#include "service/jobs/job_table.h"

namespace gridgate {

// How far ahead gridgate looks for the next window, when nobody has said.
constexpr Seconds kFarthestSearch = std::chrono::days(300);

class Planner {
public:
    // The reservation named `without` is taken not to exist. Throws an Unavailable Error until the hosts are listed.
    Planner(const Settings& settings, const Cluster& cluster, const JobTable& jobs, Time now,
            const std::string& without = "");

    ReservationFit fitOf(const ReservationRequest& request) const;

    // The parts of `span` anywhere inside which a reservation of that length fits, earliest first. The request's own
    // times are not looked at. The cost is that of sorting all bookings once.
    std::vector<Window> windows(const ReservationRequest& request, Seconds length, Interval span) const;

    // See ReservationFit::placed().
    std::optional<ReservationRequest> placed(const ReservationRequest& request, Interval window) const;

    bool isStale() const { return isStale_; }
    const Snapshot& snapshot() const { return *snapshot_; }

    // What is taken of one host.
    struct Use {
        int64_t cpus = 0;
        int64_t memory = 0;
        int64_t guessedCpus = 0;  // of a reservation whose total is known, but not its share of each host
    };

    struct Booking {
        Interval time;
        Use use;
    };

private:
    std::vector<Booking>* bookingsOn(const std::string& host);
    void bookReservation(const ReservationInfo& reservation);
    void bookJobs(const JobTable& jobs);
    int64_t freeCpus(const HostInfo& host, const Use& use, const ReservationFit& fit,
                     const ReservationRequest& request) const;
    size_t placeOf(const HostInfo& host) const { return &host - hosts_.data(); }

    const Capabilities& capabilities_;
    const ReservationAbility ability_;
    const std::shared_ptr<const Snapshot> snapshot_;
    const std::vector<HostInfo>& hosts_;
    const Time now_;
    const bool isStale_;
    std::string usualQueue_;
    std::unordered_map<std::string, size_t> places_;  // in hosts_, by name with and without the domain
    std::vector<std::vector<Booking>> bookings_;      // of each host
};

}  // namespace gridgate
