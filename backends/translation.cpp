#include "backends/translation.h"

#include "backends/reservation_windows.h"
#include "backends/site_rules.h"
#include "model/error.h"

namespace gridgate {
namespace {

constexpr const char* kPlaceholderId = "0000000000000000";

void refuseUndeclared(const Features& used, const Features& declared, const std::string& backend) {
    std::vector<Problem> problems;
    for (const Feature feature : used) {
        if (declared.contains(feature)) continue;
        const std::string& name = nameOf(feature);
        problems.push_back({fmt::format("{} is not supported by the {} backend; remove it", name, backend), name});
    }
    if (!problems.empty()) throw Error(ErrorKind::Unsupported, problems);
}

}  // namespace

Submission translateJob(Launch launch, const Settings& settings, const Translator& translator) {
    refuseUndeclared(featuresOf(launch.request), translator.capabilities().jobFeatures, translator.capabilities().name);
    applySiteRules(launch, settings);
    std::string script = translator.jobScript(launch);
    std::string description = translator.jobDescription(launch);
    return {std::move(launch), std::move(script), std::move(description)};
}

const ReservationAbility& reservationAbility(const Capabilities& capabilities) {
    if (!capabilities.reservations) {
        refuse("ReservationDefinition", "is not supported: the {} backend has no reservations", capabilities.name);
    }
    return *capabilities.reservations;
}

const ReservationAbility& checkReservation(const ReservationRequest& request, const Capabilities& capabilities) {
    refuseUndeclared(featuresOf(request), reservationAbility(capabilities).features, capabilities.name);
    return *capabilities.reservations;
}

std::string previewJob(const JobRequest& request, const Account& account, const KnownHosts& hosts,
                       const Settings& settings, const Translator& translator) {
    const auto [launch, script, description] =
        translateJob({kPlaceholderId, account, {"/JOB_FOLDER"}, request, hosts}, settings, translator);
    return description.empty() ? script
                               : fmt::format("{}\n# {}:\n{}", description, launch.paths.script().native(), script);
}

std::string previewReservation(const ReservationRequest& request, const Account& account, const KnownHosts& hosts,
                               Time now, const Translator& translator) {
    const ReservationAbility& ability = checkReservation(request, translator.capabilities());
    return translator.reservationText({.tag = kPlaceholderId,
                                       .account = account,
                                       .request = request,
                                       .window = windowsToTry(request.window, ability, now, {}).front(),
                                       .slots = sizesToTry(request).front(),
                                       .hosts = hosts});
}

}  // namespace gridgate
