#include "service/health/incident_log.h"

#include "model/batches.h"

namespace gridgate::health {

Incident IncidentLog::find(const std::string& key) const {
    const Lock lock(mutex_);
    const auto found = incidents_.find(key);
    return found == incidents_.end() ? Incident{key} : found->second;
}

void IncidentLog::save(const std::vector<IncidentChange>& changes) {
    inBatches(changes, kMostInAWrite, [&](const std::vector<IncidentChange>& chunk) {
        std::vector<Incident> incidents;
        std::vector<Notice> notices;
        for (const IncidentChange& change : chunk) {
            incidents.push_back(change.next);
            notices.insert(notices.end(), change.notices.begin(), change.notices.end());
        }
        store_.saveIncidents(incidents, {}, notices, clock_.time());
        const Lock lock(mutex_);
        for (const Incident& each : incidents) incidents_[each.key] = each;
    });
}

void IncidentLog::closeAllBut(const std::function<bool(const std::string&)>& isOpen) {
    Strings closed;
    Lock reading(mutex_);
    for (const auto& [key, each] : incidents_) {
        if (!isOpen(key)) closed.push_back(key);
    }
    reading.unlock();
    inBatches(closed, kMostInAWrite, [&](const Strings& chunk) {
        store_.saveIncidents({}, chunk, {}, clock_.time());
        const Lock lock(mutex_);
        for (const std::string& key : chunk) incidents_.erase(key);
    });
}

}  // namespace gridgate::health
