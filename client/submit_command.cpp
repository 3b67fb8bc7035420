// gridgate submit.
#include <filesystem>
#include <thread>

#include "client/commands.h"
#include "client/document_files.h"
#include "client/following.h"
#include "client/inputs.h"
#include "client/names.h"
#include "client/site_choice.h"
#include "client/terminal.h"
#include "client/time_flags.h"
#include "jsdl/job_definition.h"
#include "jsdl/namespaces.h"
#include "jsdl/sweep.h"
#include "system/random.h"

namespace gridgate::client {
namespace {

struct Submitted {
    std::string id;
    bool isSweep;
};

void checkIsJob(const xml::Element& definition) {
    if (definition.name == "ReservationDefinition") definition.reject("is not JSDL, but ARDL; use gridgate reserve");
    if (!definition.is(jsdl::kJsdl, "JobDefinition")) jsdl::read(definition);  // throws, and says what it should be
}

// All are read before any is sent, so that a slip in a file's name submits nothing.
std::vector<JobSource> sourcesOf(const SubmitOptions& options, const Inputs& inputs) {
    std::vector<JobSource> sources;
    if (options.files.empty()) {
        sources.emplace_back("", "", options.job);
        warnOfUnreadDirectives(options.job.command, options.inputs);
    }
    for (const std::string& file : options.files) {
        if (file != "-" && !std::filesystem::exists(file))
            fail(ErrorKind::NotFound,
                 "cannot read {}: there is no such file; put -- before a command, or before a script's arguments",
                 file);
        sources.emplace_back(file, readInput(file), options.job);
        aboutFile(file, [&] { inputs.with(sources.back().uploads()).declaredIn(sources.back().definition()); });
    }
    return sources;
}

// What must be the same at each try of one job.
struct Attempt {
    std::string key;
    bool isUsersKey;
    JobsByName names{};
};

Submitted submitOne(Service& service, const JobSource& source, const Inputs& inputs, Attempt& attempt) {
    const auto completed = [&](const xml::Element& definition) {
        checkIsJob(definition);
        xml::Element complete = withIds(service, inputs.declaredIn(definition), attempt.names);
        if (attempt.isUsersKey && !attempt.names.empty())
            fail(ErrorKind::Invalid, "--key needs dependencies by id: a name may stand for other jobs at each try");
        return complete;
    };
    std::string id;
    source.attempt(
        [&](const xml::Element& definition) { id = service.createActivity(completed(definition), attempt.key); },
        [&](const xml::Element& definition) { service.tryActivity(completed(definition)); });
    inputs.upload(service, id, source.definition());
    return {id, jsdl::Sweep::isIn(source.definition())};
}

// All the jobs of one command go to one site, so the one that would start last stands for them.
StartEstimate estimateOfAll(Service& service, const std::vector<JobSource>& sources, const Inputs& inputs,
                            const std::string& key) {
    std::vector<StartEstimate> estimates;
    for (const JobSource& source : sources) {
        JobsByName names;
        const auto estimate = [&](const xml::Element& definition) {
            checkIsJob(definition);
            estimates.push_back(service.estimateStart(withIds(service, inputs.declaredIn(definition), names), key));
        };
        source.attempt(estimate, estimate);
    }
    return std::ranges::max(estimates, {}, [](const StartEstimate& each) { return each.start.value_or(Time::max()); });
}

// `action` must be safe to repeat.
void keepTrying(const std::string& flag, const std::function<void()>& action) {
    const Seconds patience = flag.empty() ? Seconds(0) : parseXsdDuration(durationFlag("--retry", flag)).value();
    const auto end = std::chrono::steady_clock::now() + patience;
    for (Seconds pause(1);; pause = std::min(2 * pause, Seconds(15))) {
        try {
            return action();
        } catch (const Error& error) {
            const bool mayPass = error.kind() == ErrorKind::Unavailable || error.kind() == ErrorKind::NotAccepting;
            if (!mayPass || std::chrono::steady_clock::now() + pause > end) throw;
            if (pause == Seconds(1))
                note(fmt::format("gridgate: {}; trying again for up to {}", error.what(), readable(patience)));
        }
        std::this_thread::sleep_for(pause);
    }
}

// One job's output is printed as it comes. Several jobs' would be mixed up, so each one's is printed whole.
int relayAll(Service& service, const std::vector<Submitted>& jobs, const Strings& ids) {
    if (jobs.size() == 1 && !jobs.front().isSweep) return relayLive(service, ids.front());
    const std::vector<ActivityAnswer> answers = awaitEnds(service, ids, std::nullopt);
    int exitStatus = 0;
    for (size_t i = 0; i < jobs.size(); ++i) {
        const bool hasMembers = !answers[i].error && jobs[i].isSweep;
        for (const ActivityAnswer& job : hasMembers ? service.membersOf(ids[i]) : std::vector{answers[i]}) {
            const int jobStatus = relayEnded(service, job);
            if (exitStatus == 0) exitStatus = jobStatus;
        }
    }
    return exitStatus;
}

}  // namespace

int submit(const Addresses& sites, const SubmitOptions& options) {
    if (options.files.empty() && options.job.command.empty())
        fail(ErrorKind::Invalid, "name a batch script, or give JSDL files, or a command after --");
    if (options.files.size() > 1 && !options.key.empty())
        fail(ErrorKind::Invalid, "--key names one job; give one file");
    const Inputs inputs(options.inputs, options.inputPaths);
    const std::vector<JobSource> sources = sourcesOf(options, inputs);

    ServiceAddress address = sites.front();
    const auto estimate = [&](Service& each) { return estimateOfAll(each, sources, inputs, options.key); };
    std::unique_ptr<Service> service;
    keepTrying(options.retry, [&] {
        if (sites.size() > 1) address = chooseSite(sites, estimate, !options.key.empty());
        service = std::make_unique<Service>(address);
    });
    std::vector<Submitted> jobs;
    Strings ids;
    int exitStatus = 0;
    for (const JobSource& source : sources) {
        Attempt attempt{options.key.empty() ? randomHex(16) : options.key, !options.key.empty()};
        try {
            source.printNotes();
            keepTrying(options.retry, [&] {
                if (!options.retry.empty()) service = std::make_unique<Service>(address);  // it may have moved
                jobs.push_back(submitOne(*service, source, inputs.with(source.uploads()), attempt));
            });
            ids.push_back(jobs.back().id);
            if (!options.wait) fmt::print("{}\n", address.qualified(ids.back()));
        } catch (const Error& error) {
            report(error);
            if (contains(error.what(), bes::kOutcomeIsUnknown))
                note(
                    "gridgate: the job may have been accepted; to get it exactly once, repeat the command with --key " +
                    attempt.key);
            exitStatus = 1;
        }
    }
    if (!options.wait || ids.empty()) return exitStatus;

    std::string advice = "gridgate: the job was accepted; follow it with: gridgate wait";
    for (const std::string& id : ids) advice += " " + address.qualified(id);
    noteIfInterrupted(advice);
    try {
        const int jobStatus = relayAll(*service, jobs, ids);
        return exitStatus == 0 ? jobStatus : exitStatus;
    } catch (const Error&) {
        note(advice);
        throw;
    }
}

}  // namespace gridgate::client
