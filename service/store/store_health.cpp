// The store's record of stuck jobs and closed hosts.
#include "service/store/decoding.h"
#include "service/store/store.h"

namespace gridgate {

Incidents Store::loadIncidents() {
    Incidents incidents;
    for (const Incident& each : decodeAll<Incident>(read("SELECT record FROM cases"), name()))
        incidents[each.key] = each;
    return incidents;
}

void Store::saveIncidents(const std::vector<Incident>& incidents, const Strings& closed,
                          const std::vector<Notice>& notices, Time now) {
    write([&] {
        for (const Incident& each : incidents) putRecord("cases", "key", each.key, toJson(each).dump());
        for (const std::string& key : closed) writer_->execute("DELETE FROM cases WHERE key = ?", {key});
        for (const Notice& notice : notices) insertNotice(notice, now);
    });
}

DrainedHosts Store::loadDrainedHosts() {
    DrainedHosts hosts;
    for (const DrainedHost& each : decodeAll<DrainedHost>(read("SELECT record FROM closures"), name()))
        hosts[each.host.name] = each;
    return hosts;
}

void Store::saveDrainedHosts(const std::vector<DrainedHost>& hosts, const Strings& reopened) {
    write([&] {
        for (const DrainedHost& each : hosts) putRecord("closures", "host", each.host.name, toJson(each).dump());
        for (const std::string& host : reopened) writer_->execute("DELETE FROM closures WHERE host = ?", {host});
    });
}

}  // namespace gridgate
