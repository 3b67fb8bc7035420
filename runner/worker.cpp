#include "runner/worker.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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
        const RunnerRequest name = parseName<RunnerRequest>(words.at(0)).value();
        if (name < Run) fail(ErrorKind::Forbidden, "{} needs root", words[0]);
        switch (name) {
        case Run: return run(words);
        case StartTransfers: return startTransfers();
        case StartScript: return startScript(inFolder(words.at(1)), inFolder(words.at(2)), variablesIn(words, 3));
        case SignalSession: return signalSession(words);
        default: break;
        }
        const Path path = inFolder(words.at(1));
        // Where root is squashed, it could not make the folder. A needless mkdir would lock jobs_dir against all
        // accounts.
        if (name == MakeFolder && !hasFolder()) ::mkdir(rights_.folder.c_str(), 0700);
        if (hasFolder() || name == TryWriting) return performOnFile(name, path, words);
        if (isAmong(name, std::array{Read, ReadLink, List, ListInside, Remove})) return {};
        fail(name == FactsInside || name == RemoveInside ? ErrorKind::NotFound : ErrorKind::Unavailable,
             "{} is missing, and neither root nor its account can make it", rights_.folder.native());
    }

private:
    Message performOnFile(RunnerRequest name, const Path& path, const Strings& words) {
        using enum RunnerRequest;
        const auto inside = [&] { return ConfinedPath{path, words.at(2)}; };
        const auto number = [&](size_t at) { return parseNumber(words.at(at)).value(); };
        switch (name) {
        case Read: return wordIfAny(system_.read(path));
        case ReadLink: return wordIfAny(system_.readLink(path));
        case List: return {system_.list(path)};
        case MakeLink: return {system_.makeLink(path, words.at(2)) ? Strings{"made"} : Strings{}};
        case SpaceIn: return wordIfAny(toJson(system_.spaceIn(path)).dump());
        case FactsInside: return wordIfAny(toJson(system_.factsInside(inside())).dump());
        case ReadInside: return wordIfAny(system_.readInside(inside(), {0, words.at(3)}, number(4), number(5)));
        case ListInside: return listInside(inside());
        case WriteDraft:
            return wordIfAny(std::to_string(system_.writeDraft(inside(), words.at(3), number(4), words.at(5))));
        case MakeFolder: system_.makeFolder(path); break;
        case Write: system_.write(path, words.at(2)); break;
        case Touch: system_.touch(path); break;
        case TryWriting: system_.tryWriting(path); break;
        case CloseDraft: system_.closeDraft(inside(), words.at(3), parseName<DraftFate>(words.at(4)).value()); break;
        case RemoveInside: system_.removeInside(inside()); break;
        case Remove: system_.remove(path); break;
        default: break;
        }
        return {};
    }

    Path inFolder(const Path& path) const {
        if (rights_.folder.empty()) return path;
        const Path relative = path.lexically_normal().lexically_relative(rights_.folder);
        if (relative.empty() || *relative.begin() == "..")
            fail(ErrorKind::Forbidden, "{} is outside {}", path.native(), rights_.folder.native());
        return relative == "." ? rights_.folder : rights_.folder / relative;
    }

    // Not asked until a file is, so that a share which hangs keeps no command from running. In a jobs_dir that all may
    // write, someone else may have made the folder first.
    bool hasFolder() {
        if (ownsFolder_) return true;
        struct stat status {};
        if (::lstat(rights_.folder.c_str(), &status) != 0) {
            if (errno != ENOENT) failWithErrno("reach", rights_.folder.native());
            return false;
        }
        ownsFolder_ = S_ISDIR(status.st_mode) && status.st_uid == ::geteuid();
        if (!ownsFolder_) fail(ErrorKind::Unavailable, "{} is not a folder of that account's", rights_.folder.native());
        return true;
    }

    static Environment variablesIn(const Strings& words, size_t first) {
        Environment variables;
        for (size_t at = first; at < words.size(); at += 2) variables[words[at]] = words.at(at + 1);
        return variables;
    }

    // The words are the time limit, the input, the words to stop at, the number of arguments, those, and the
    // variables' names and values.
    Message run(const Strings& words) const {
        constexpr size_t kFirstArgument = 5;
        const size_t end = kFirstArgument + parseNumber<uint32_t>(words.at(4)).value();
        Command command{{},
                        schedulerEnvironment(settings_),
                        words.at(2),
                        Milliseconds(parseNumber(words.at(1)).value()),
                        words.at(3)};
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
        GatedScript started = startWatchedScript(script, variables, log);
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
    bool ownsFolder_ = rights_.folder.empty();
};

}  // namespace

void work(const Settings& settings, const Rights& rights, const Channel& service) {
    Worker worker(settings, rights, service);
    while (service.socket().becomesReadable(kLongestIdle)) {
        const std::optional<Message> request = service.receive(kLongestRequest);
        if (!request) return;
        answer(service, [&] { return worker.perform(request->words); });
        while (::waitpid(-1, nullptr, WNOHANG) > 0) {  // watchers of scripts that have ended
        }
    }
}

}  // namespace gridgate::runner
