#include "client/joined_lists.h"

namespace gridgate::client {

void qualify(const ServiceAddress& address, JobInfo& job) {
    if (job.activityId.empty()) job.jobId = address.qualified(job.jobId);
    for (std::string* id : {&job.activityId, &job.reservationId, &job.rerunOf}) *id = address.qualified(*id);
    for (Strings* ids : {&job.after, &job.afterAny}) {
        for (std::string& id : *ids) id = address.qualified(id);
    }
}

void qualify(const ServiceAddress& address, ReservationInfo& reservation) {
    reservation.reservationName = address.qualified(reservation.reservationName);
}

void noteStaleList(const ServiceAddress& address, Time timestamp) {
    note(fmt::format("gridgate: {}the scheduler is not answering; this is as of {}",
                     address.name.empty() ? "" : address.name + ": ", localTime(timestamp)));
}

std::string withSites(const std::string& json, const char* member, const Strings& sites) {
    Json document = Json::parse(json);
    for (size_t i = 0; i < sites.size(); ++i) {
        if (!sites[i].empty()) document.at(member).at(i)["Site"] = sites[i];
    }
    return document.dump(2) + "\n";
}

}  // namespace gridgate::client
