#include "service/jobs/drains.h"

#include "system/log.h"

namespace gridgate {

Draining Drains::change(const DrainScope& scope, bool isAccepting) {
    const Lock lock(changing_);
    Draining draining = now();
    const auto apply = [&](const Strings& names, Strings& drained) {
        for (const std::string& name : names) {
            std::erase(drained, name);
            if (!isAccepting) drained.push_back(name);
        }
    };
    apply(scope.queues, draining.queues);
    apply(scope.vos, draining.vos);
    if (scope.queues.empty() && scope.vos.empty()) draining.isAccepting = isAccepting;
    store_.saveDraining(draining);
    draining_ = draining;
    const Strings parts = draining.parts();
    log::info("new activities are {}", parts.empty() ? "accepted" : "refused for " + join(parts, ", "));
    return draining;
}

void Drains::requireOpen(const std::string& vo, const Strings& queues) const {
    const std::shared_ptr<const Draining> draining = draining_.held();
    if (!draining->isAccepting)
        fail(ErrorKind::NotAccepting, "the service has been told to stop accepting new activities");
    if (isAmong(vo, draining->vos))
        fail(ErrorKind::NotAccepting, "the VO {} is drained, and takes no new work; try later", vo);
    for (const std::string& queue : queues) {
        if (isAmong(queue, draining->queues))
            fail(ErrorKind::NotAccepting, "queue {} is drained, and takes no new work; use another, or try later",
                 queue);
    }
}

}  // namespace gridgate
