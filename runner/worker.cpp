#include "runner/worker.h"

#include <sys/wait.h>

#include "config/schedulers.h"
#include "model/error.h"
#include "model/json.h"
#include "system/answer.h"
#include "system/posix_system.h"
#include "system/runner_protocol.h"

namespace gridgate::runner {
namespace {

constexpr size_t kLongestRequest = 256 * kMiB;
constexpr Seconds kLongestIdle(15);

Message wordIfAny(std::optional<std::string> word) {
    return {word ? Strings{std::move(*word)} : Strings{}};
}

class Worker {
public:
    Worker(const Settings& settings, const Rights& rights, const Channel& service)
        : settings_(settings), rights_(rights), service_(service) {}

    Message perform(const Strings& words) {
        using enum RunnerRequest;
        const auto path = [&](size_t at = 1) { return inFolder(words.at(at)); };
        const auto inside = [&] { return ConfinedPath{path(), words.at(2)}; };
        switch (parseName<RunnerRequest>(words.at(0)).value()) {
        case Run: return run(words);
        case MakeFolder: return system_.makeFolder(path()), Message{};
        case Write: return system_.write(path(), words.at(2)), Message{};
        case Read: return wordIfAny(system_.read(path()));
        case ReadLink: return wordIfAny(system_.readLink(path()));
        case List: return {system_.list(path())};
        case MakeLink: return {system_.makeLink(path(), words.at(2)) ? Strings{"made"} : Strings{}};
        case OpenInside: return {.file = system_.openInside(inside())};
        case ListInside: return listInside(inside());
        case OpenDraft: return {.file = system_.openDraft(inside(), words.at(3))};
        case CloseDraft:
            return system_.closeDraft(inside(), words.at(3), parseName<DraftFate>(words.at(4)).value()), Message{};
        case StartTransfers: return startTransfers();
        case Remove: return system_.remove(path()), Message{};
        case StartScript: return startScript(path(1), path(2), variablesIn(words, 3));
        case SignalSession: return signalSession(words);
        default: fail(ErrorKind::Forbidden, "{} needs root", words[0]);
        }
    }

private:
    Path inFolder(const Path& path) const {
        if (!rights_.ownsFolder) {
            fail(ErrorKind::Unavailable, "{} cannot be made, or is not a folder of that account's",
                 rights_.folder.native());
        }
        const Path relative = path.lexically_normal().lexically_relative(rights_.folder);
        if (relative.empty() || *relative.begin() == "..")
            fail(ErrorKind::Forbidden, "{} is outside {}", path.native(), rights_.folder.native());
        return rights_.folder / relative;
    }

    static Environment variablesIn(const Strings& words, size_t first) {
        Environment variables;
        for (size_t at = first; at < words.size(); at += 2) variables[words[at]] = words.at(at + 1);
        return variables;
    }

    // The words are the time limit, the input, the number of arguments, those, and the variables' names and values.
    Message run(const Strings& words) const {
        constexpr size_t kFirstArgument = 4;
        const size_t end = kFirstArgument + parseNumber<uint32_t>(words.at(3)).value();
        Command command{
            {}, schedulerEnvironment(settings_), words.at(2), Milliseconds(parseNumber(words.at(1)).value())};
        for (size_t at = kFirstArgument; at < end; ++at) command.arguments.push_back(words.at(at));
        if (!isAmong(command.arguments.at(0), rights_.programs)) {
            fail(ErrorKind::Forbidden, "gridgate-runner does not run {} for this account",
                 excerpt(command.arguments[0]));
        }
        const Strings settable = programsOf(settings_.backend).settable;
        for (const auto& [name, value] : variablesIn(words, end)) {
            if (name == "TZ" || isAmong(name, settable)) command.environment[name] = value;
        }
        CommandOutput output = runCommand(command, service_.socket());
        return {{output.exitCode ? std::to_string(*output.exitCode) : "", output.cutShort, std::move(output.out),
                 std::move(output.err)}};
    }

    Message listInside(const ConfinedPath& path) {
        Message entries;
        for (const FileEntry& each : system_.listInside(path)) entries.words.push_back(toJson(each).dump());
        return entries;
    }

    Message startTransfers() {
        if (!rights_.startsTransfers) fail(ErrorKind::Forbidden, "only a job's account moves files");
        return {.file = system_.startTransfers()};
    }

    void checkStartsScripts() const {
        if (!rights_.startsScripts) fail(ErrorKind::Forbidden, "only the local backend's jobs are started here");
    }

    Message startScript(const Path& script, const Path& log, Environment variables) {
        checkStartsScripts();
        std::erase_if(variables, [](const auto& variable) { return !variable.first.starts_with("GRIDGATE_"); });
        GatedScript started = system_.startScript(script, variables, log);
        return {{std::to_string(started.pid)}, std::move(started.gate)};
    }

    Message signalSession(const Strings& words) {
        checkStartsScripts();
        system_.signalSession(parseNumber<pid_t>(words.at(1)).value(), parseNumber<int>(words.at(2)).value(),
                              words.at(3));
        return {};
    }

    const Settings& settings_;
    const Rights& rights_;
    const Channel& service_;
    PosixSystem system_;
};

}  // namespace

void work(const Settings& settings, const Rights& rights, const Channel& service) {
    Worker worker(settings, rights, service);
    while (service.socket().becomesReadable(kLongestIdle)) {
        const std::optional<Message> request = service.receive(kLongestRequest);
        if (!request) return;
        answer(service, [&] { return worker.perform(request->words); });
        while (::waitpid(-1, nullptr, WNOHANG) > 0) {  // scripts that have ended
        }
    }
}

}  // namespace gridgate::runner
