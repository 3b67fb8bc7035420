// What PBS's commands print about its version, server, queues and reservations.
#pragma once

#include "backends/backend.h"
#include "backends/pbs/host_parser.h"

namespace gridgate::pbs {

enum class Product { Pbs, Torque, Other };

constexpr std::string_view kNotTorque =
    "these commands are Torque's, which is not supported; the pbs backend is for OpenPBS and PBS Professional";

// From both outputs of qstat --version.
Product parseProduct(std::string_view output);

// Of qstat -B -f and qstat -Q -f.
Parsed<Attributes> parseServerListing(std::string_view output);
Parsed<Attributes> parseQueueListing(std::string_view output);

QueueInfo queueFrom(const Attributes& attributes, std::string_view defaultQueue);

// What pbs_rsub said. An id alone does not mean that anything is reserved.
struct Decision {
    std::string id;
    bool isConfirmed = false;
    bool isDenied = false;
};

std::optional<Decision> parseDecision(std::string_view output);

// Of pbs_rstat -f.
Parsed<Attributes> parseReservationListing(std::string_view output);

// Nothing for one that has not been confirmed.
std::optional<SchedulerReservation> reservationFrom(const Attributes& attributes, const HostsOfVnodes& hosts);

}  // namespace gridgate::pbs
