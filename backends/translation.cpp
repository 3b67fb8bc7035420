#include "backends/translation.h"

#include "backends/gpus.h"
#include "backends/reservation_fit.h"
#include "backends/reservation_windows.h"
#include "backends/site_defaults.h"
#include "backends/site_rules.h"
#include "model/error.h"
#include "model/sweep_id.h"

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

// A site may have names of its own, so one that is not JSDL's is a slip only once the backend has refused it.
Error withPlatformAdvice(const Error& error, const Resources& resources) {
    const auto advice = [](const std::string& name, std::string_view standard) {
        return isAmong(name, words(lowerCase(standard))) ? "" : suggestion(name, words(standard));
    };
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        if (problem.element == "OperatingSystem")
            problem.message += advice(resources.operatingSystem, "LINUX AIX Solaris FreeBSD MACOS HPUX");
        if (problem.element == "CPUArchitecture")
            problem.message += advice(resources.architecture, "x86 x86_32 x86_64 powerpc arm sparc parisc mips ia64");
    }
    return {error.kind(), problems};
}

// A launcher that is told nothing puts a process in each of the scheduler's slots.
void checkPlacement(const JobRequest& request, const Capabilities& capabilities) {
    if (!request.spmd) return;
    const Spmd& spmd = *request.spmd;
    const Resources& resources = request.resources;
    const int64_t cpusInSlot = capabilities.groupsThreads ? spmd.cpusEach : 1;
    if (cpusInSlot != spmd.cpusEach && !resources.hostCount()) {
        refuse("ThreadsPerProcess",
               "is not supported by the {} backend without ProcessesPerHost, since a process's CPUs could be on "
               "several hosts; add that",
               capabilities.name);
    }
    const int64_t slotsOnAHost = resources.totalCpus() / resources.hostCount().value_or(1) / cpusInSlot;
    if (resources.hostCount() > 1 && !spmd.launcherPlaces &&
        slotsOnAHost != spmd.processesPerHost.value_or(slotsOnAHost)) {
        refuse("ProcessesPerHost",
               "is not supported by the site's launcher for {} when a host has more CPUs than processes; use another "
               "SPMDVariation",
               spmd.variation);
    }
}

}  // namespace

Launch checkedLaunch(Launch launch, const Settings& settings, const Capabilities& capabilities) {
    refuseUndeclared(featuresOf(launch.request), capabilities.jobFeatures, capabilities.name);
    checkGpusAreAskedOnce(launch.request.resources);
    applySiteRules(launch, settings);
    applySiteDefaults(launch, settings, capabilities);
    checkPlacement(launch.request, capabilities);
    return launch;
}

Submission submissionOf(Launch launch, const Translator& translator) {
    Submission submission{std::move(launch), "", ""};
    try {
        submission.script = translator.jobScript(submission.launch);
        submission.description = translator.jobDescription(submission.launch);
    } catch (const Error& error) {
        throw withPlatformAdvice(error, submission.launch.request.resources);
    }
    return submission;
}

Submission translateJob(Launch launch, const Settings& settings, const Translator& translator) {
    return submissionOf(checkedLaunch(std::move(launch), settings, translator.capabilities()), translator);
}

std::vector<ChangeCommand> Translator::changeCommands(const Alteration& alteration) const {
    if (capabilities().isEmbedded) return {};
    const char* element = alteration.movesStart() ? "StartTime"
                          : alteration.movesEnd() ? "Duration"
                          : alteration.resizes    ? "Slots"
                                                  : "Users";
    refuse(element, "cannot be changed, since {} has no command that changes a reservation; make another",
           capabilities().name);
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

std::string sweepHeading(int64_t members) {
    return fmt::format("# A sweep of {} member{}. This is the first.\n", members, members == 1 ? "" : "s");
}

std::string previewJob(Launch launch, const Settings& settings, const Translator& translator) {
    const JobPaths paths{"/JOB_FOLDER"};
    const std::optional<ArrayShape>& array = launch.request.array;
    launch.id = array ? MemberId{kPlaceholderId, array->first}.text() : kPlaceholderId;
    launch.paths = paths;
    const auto [checked, script, description] = translateJob(std::move(launch), settings, translator);
    return description.empty() ? script : fmt::format("{}\n# {}:\n{}", description, paths.script().native(), script);
}

std::string previewJob(const JobRequest& request, const Account& account, const KnownHosts& hosts,
                       const Settings& settings, const Translator& translator) {
    return previewJob({.account = account, .request = request, .hosts = hosts}, settings, translator);
}

std::string previewReservation(const ReservationRequest& asked, const Account& account, const KnownHosts& hosts,
                               Time now, const Translator& translator) {
    const ReservationAbility& ability = checkReservation(asked, translator.capabilities());
    if (asked.needsPlacing() && !hosts)
        return "# gridgate chooses hosts for this reservation, so only a running service can show its command.\n";
    const ReservationRequest request =
        hosts && ReservationFit::mayChange(asked)
            ? ReservationFit(asked, *hosts, translator.capabilities(), "").placedOnIdleHosts()
            : asked;
    return translator.reservationText({.tag = kPlaceholderId,
                                       .account = account,
                                       .request = request,
                                       .window = windowsToTry(request.window, ability, now, {}).front(),
                                       .slots = sizesToTry(request).front(),
                                       .hosts = hosts});
}

}  // namespace gridgate
