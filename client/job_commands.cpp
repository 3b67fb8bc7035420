// The commands that act on jobs.
#include <filesystem>

#include "client/commands.h"
#include "client/document_files.h"
#include "client/inputs.h"
#include "client/terminal.h"
#include "jsdl/job_definition.h"
#include "jsdl/namespaces.h"
#include "jsdl/sweep.h"
#include "xml/parser.h"

namespace gridgate::client {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kTimedOutStatus = 124;  // as timeout(1) has it

std::vector<ActivityAnswer> awaitEnds(Service& service, const Strings& ids, std::optional<Seconds> timeout) {
    const ProgressLine progress;
    const Clock::time_point began = Clock::now();
    const auto elapsed = [&] { return std::chrono::floor<Seconds>(Clock::now() - began); };
    while (true) {
        const Seconds slice(progress.isVisible() ? 1 : 60);
        const Seconds left = timeout ? std::max(Seconds(0), *timeout - elapsed()) : slice;
        std::vector<ActivityAnswer> answers = service.waitFor(ids, std::min(slice, left));
        const auto waiting = std::ranges::find_if_not(answers, &ActivityAnswer::isSettled);
        if (waiting == answers.end() || (timeout && elapsed() >= *timeout)) return answers;
        const std::string count =
            fmt::format("{} of {} ended; ", std::ranges::count_if(answers, &ActivityAnswer::isSettled), ids.size());
        progress.show(fmt::format("[{}] {}{}", readable(elapsed()), ids.size() > 1 ? count : "", waiting->state()));
    }
}

// Prints what the job printed, and gives its exit code.
int relay(Service& service, const ActivityAnswer& answer) {
    if (answer.error) throw Error(*answer.error);
    bool hasErrors = false;
    for (std::FILE* stream : {stdout, stderr}) {
        try {
            service.download(streamRoute(answer.id, stream == stderr), [&](std::string_view bytes) {
                hasErrors = stream == stderr;
                writeTo(stream)(bytes);
            });
            std::fflush(stream);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            report(error);
        }
    }
    const JobInfo& status = answer.status;
    if (status.outcome == Outcome::Succeeded) return 0;
    const bool unexplained = status.exitCode >= 126 && !hasErrors;  // it may never have started
    if (status.outcome != Outcome::Failed || !status.exitCode || status.signal || unexplained)
        note("gridgate: " + answer.state());
    const int64_t code = status.exitCode.value_or(status.signal ? 128 + *status.signal : 1);
    return code == 0 ? 1 : static_cast<int>(code);
}

std::string create(Service& service, const xml::Element& definition, const std::string& key) {
    if (definition.name == "ReservationDefinition") definition.reject("is not JSDL, but ARDL; use gridgate reserve");
    if (!definition.is(jsdl::kJsdl, "JobDefinition")) jsdl::read(definition);  // throws, and says what it should be
    return service.createActivity(definition, key);
}

// Gives the exit status.
int reportErrors(const std::vector<ActivityAnswer>& answers) {
    int exitStatus = 0;
    for (const ActivityAnswer& answer : answers) {
        if (!answer.error) continue;
        report(*answer.error);
        exitStatus = 1;
    }
    return exitStatus;
}

}  // namespace

int submit(const ServiceAddress& address, const SubmitOptions& options) {
    if (options.files.empty() == options.command.empty())
        fail(ErrorKind::Invalid, "give JSDL files, or a command after --");
    if (options.files.size() > 1 && !options.key.empty())
        fail(ErrorKind::Invalid, "--key names one job; give one file");

    // All are parsed before any is sent, so that a slip in a file's name submits nothing.
    const Strings files = options.files.empty() ? Strings{""} : options.files;
    const Inputs inputs(options.inputs);
    std::vector<xml::Element> definitions;
    for (const std::string& file : files) {
        if (options.command.empty() && file != "-" && !std::filesystem::exists(file)) {
            fail(ErrorKind::NotFound, "cannot read {}: there is no such file; to run a command, put -- before it",
                 file);
        }
        aboutFile(file, [&] {
            definitions.push_back(options.command.empty() ? xml::parse(readInput(file), {.nesting = 1000})
                                                          : jobFromCommand(options.command));
        });
        applyFlags(definitions.back(), options.flags);
        if (!options.command.empty() && options.flags.cpus > 1) preferOneHost(definitions.back());
        aboutFile(file, [&] {
            inputs.declareIn(definitions.back());
            checkFlagsAreNotSwept(definitions.back(), options.flags);
        });
    }

    Service service(address);
    Strings ids;
    std::set<std::string> sweeps;
    int exitStatus = 0;
    for (size_t i = 0; i < files.size(); ++i) {
        try {
            std::string id;
            aboutFile(files[i], [&] { id = create(service, definitions[i], options.key); });
            inputs.upload(service, id, definitions[i]);
            ids.push_back(id);
            if (jsdl::Sweep::isIn(definitions[i])) sweeps.insert(id);
            if (!options.wait) fmt::print("{}\n", ids.back());
        } catch (const Error& error) {
            report(error);
            exitStatus = 1;
        }
    }
    if (!options.wait || ids.empty()) return exitStatus;
    const std::string advice =
        fmt::format("gridgate: the job was accepted; follow it with: gridgate wait {}", join(ids, " "));
    noteIfInterrupted(advice);
    try {
        for (const ActivityAnswer& answer : awaitEnds(service, ids, std::nullopt)) {
            const bool isSweep = !answer.error && sweeps.contains(answer.id);
            for (const ActivityAnswer& job : isSweep ? service.membersOf(answer.id) : std::vector{answer}) {
                const int jobStatus = relay(service, job);
                if (exitStatus == 0) exitStatus = jobStatus;
            }
        }
    } catch (const Error&) {
        note(advice);
        throw;
    }
    return exitStatus;
}

int wait(const ServiceAddress& address, const Strings& ids, std::optional<Seconds> timeout) {
    Service service(address);
    int exitStatus = 0;
    for (const ActivityAnswer& answer : awaitEnds(service, ids, timeout)) {
        if (answer.status.outcome == Outcome::Succeeded) continue;
        if (answer.error) report(*answer.error);
        if (!answer.error) note(fmt::format("gridgate: {}{}", answer.isSettled() ? "" : "timed out; ", answer.state()));
        exitStatus = std::max(exitStatus, answer.isSettled() ? 1 : kTimedOutStatus);
    }
    return exitStatus;
}

int control(const ServiceAddress& address, JobAction action, const Strings& ids) {
    return reportErrors(Service(address).control(action, ids));
}

int clean(const ServiceAddress& address, const Strings& ids) {
    const std::vector<ActivityAnswer> answers = Service(address).remove(ids);
    for (const ActivityAnswer& answer : answers) {
        if (!answer.isSettled())
            note(fmt::format("gridgate: {} is being cancelled, and goes once it has ended", answer.id));
    }
    return reportErrors(answers);
}

}  // namespace gridgate::client
