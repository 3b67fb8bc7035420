#include "backends/program_rules.h"

#include "model/error.h"

namespace gridgate {
namespace {

std::map<std::string, Launcher> launchersOf(const Settings& settings) {
    const Launcher mpich{{"mpiexec.mpich -n {processes}", "-ppn {processes_per_host}"}};
    const std::map<std::string, Launcher> usual = {
        {"MPI", {{"mpiexec -n {processes}"}}},
        {"MPICH", mpich},
        {"MPICH2", mpich},
        {"OpenMPI", {{"mpiexec.openmpi -n {processes}", "-N {processes_per_host}"}}}};
    std::map<std::string, Launcher> all = settings.launchers;
    for (const auto& each : usual) {
        const auto replacesIt = [&](const auto& own) { return equalIgnoringCase(own.first, each.first); };
        if (std::ranges::none_of(settings.launchers, replacesIt)) all.insert(each);
    }
    return all;
}

// Empty if the job has no value for one of its placeholders.
std::string filledIn(std::string item, const Spmd& spmd) {
    const std::pair<std::string_view, std::optional<int64_t>> values[] = {
        {"{processes}", spmd.processes}, {"{processes_per_host}", spmd.processesPerHost}, {"{threads}", spmd.cpusEach}};
    for (const auto& [placeholder, value] : values) {
        for (size_t at = 0; (at = item.find(placeholder)) != std::string::npos;) {
            if (!value) return "";
            item.replace(at, placeholder.size(), std::to_string(*value));
        }
    }
    return item;
}

// Null if the name only describes the job.
const Application* applicationFor(const JobRequest& request, const Settings& settings) {
    Strings names;
    Strings versions;
    for (const Application& each : settings.applications) {
        if (!isAmong(each.name, names)) names.push_back(each.name);
        if (!equalIgnoringCase(each.name, request.application)) continue;
        if (request.applicationVersion.empty() || request.applicationVersion == each.version) return &each;
        versions.push_back(each.version.empty() ? "one with no version" : each.version);
    }
    if (!versions.empty()) {
        refuse("ApplicationVersion", "\"{}\" is not mapped to a program here; of {} the site has: {}",
               excerpt(request.applicationVersion), excerpt(request.application), join(versions, ", "));
    }
    if (request.program.isGiven()) return nullptr;
    refuse("ApplicationName", "\"{}\" is not mapped to a program here; add an Executable{}{}",
           excerpt(request.application), names.empty() ? "" : ", or use one of: " + excerpt(join(names, ", "), 300),
           suggestion(request.application, names));
}

}  // namespace

void applyApplication(JobRequest& request, const Settings& settings) {
    const Application* application = request.application.empty() ? nullptr : applicationFor(request, settings);
    if (application == nullptr) return;
    Program& program = request.program;
    program.modules = application->modules;
    for (const auto& [name, value] : application->environment) program.environment.try_emplace(name, Word{value});
    if (program.isGiven()) return;
    program.executable = {application->executable};
    auto place = program.arguments.begin();
    for (const std::string& argument : application->arguments) place = program.arguments.insert(place, {argument}) + 1;
}

void applyLauncher(JobRequest& request, const Settings& settings) {
    if (!request.spmd) return;
    Spmd& spmd = *request.spmd;
    Strings names;
    for (const auto& [name, launcher] : launchersOf(settings)) {
        names.push_back(name);
        if (!equalIgnoringCase(name, spmd.variation)) continue;
        for (const std::string& item : launcher.items) {
            std::ranges::move(words(filledIn(item, spmd)), std::back_inserter(request.program.launcher));
            spmd.launcherPlaces = spmd.launcherPlaces || contains(item, "{processes_per_host}");
        }
        return;
    }
    refuse("SPMDVariation", "{} is not supported here; the site has launchers for: {}{}", excerpt(spmd.variation),
           join(names, ", "), suggestion(spmd.variation, names));
}

}  // namespace gridgate
