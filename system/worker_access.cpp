#include "system/worker_access.h"

#include "model/error.h"
#include "model/json.h"
#include "system/answer.h"

namespace gridgate {
namespace {

constexpr Seconds kPatienceForMany(600);  // files, or bytes
constexpr Seconds kPatienceForListing(60);

std::optional<std::string> firstIfAny(Message results) {
    return results.words.empty() ? std::nullopt : std::optional(std::move(results.words.front()));
}

template <Record T>
T recordIn(const std::string& word) {
    return fromJson<T>(Json::parse(word));
}

void appendVariables(Strings& words, const Environment& environment) {
    for (const auto& [name, value] : environment) words.insert(words.end(), {name, value});
}

ptrdiff_t depthOf(const Path& folder) {
    return std::ranges::count_if(folder, [](const Path& name) { return !name.empty(); });
}

}  // namespace

Message runnerRequest(RunnerRequest name, Strings words) {
    words.insert(words.begin(), nameOf(name));
    return {std::move(words)};
}

WorkerAccess::WorkerAccess(const std::string& account, const Path& jobsDir, const Descriptor& stopping)
    : depthOfJobs_(depthOf(jobsDir) + 2),
      workers_(
          account, [this] { return spawnWorker(); }, stopping) {}

Message WorkerAccess::askAbout(const Path& path, RunnerRequest name, Strings more, Milliseconds patience) {
    Path area;
    ptrdiff_t left = depthOfJobs_;
    for (auto part = path.begin(); part != path.end() && !part->empty() && left-- > 0; ++part) area /= *part;
    more.insert(more.begin(), path);
    return workers_.ask(runnerRequest(name, std::move(more)), area, patience);
}

Message WorkerAccess::ask(RunnerRequest name, Strings words) {
    Channel worker = workers_.take();
    std::optional<Message> answer =
        workers_.exchange(worker, runnerRequest(name, std::move(words)), WorkerPool::kPatience);
    if (answer) workers_.giveBack(std::move(worker));
    return resultsIn(std::move(answer));
}

// Closing the worker's socket is what makes it kill a command.
CommandOutput WorkerAccess::run(const Command& command) {
    Strings words = {std::to_string(command.timeout.count()), command.input, command.stopAt,
                     std::to_string(command.arguments.size())};
    words.insert(words.end(), command.arguments.begin(), command.arguments.end());
    appendVariables(words, command.environment);
    Channel worker = workers_.take();
    std::optional<Message> answer;
    try {
        answer = workers_.exchange(worker, runnerRequest(RunnerRequest::Run, std::move(words)),
                                   command.timeout + WorkerPool::kPatience);
    } catch (const Error& error) {
        return {.cutShort = fmt::format("was given up: {}", error.what())};  // not thrown, as it may have taken effect
    }
    if (!answer) return {.cutShort = "was given up: the process that ran it was killed"};
    workers_.giveBack(std::move(worker));
    Strings results = resultsIn(std::move(answer)).words;
    return {parseNumber<int>(results.at(0)), results.at(1), std::move(results.at(2)), std::move(results.at(3))};
}

void WorkerAccess::makeFolder(const Path& path) {
    askAbout(path, RunnerRequest::MakeFolder);
}

void WorkerAccess::write(const Path& path, std::string_view text) {
    askAbout(path, RunnerRequest::Write, {std::string(text)});
}

std::optional<std::string> WorkerAccess::read(const Path& path) {
    return firstIfAny(askAbout(path, RunnerRequest::Read));
}

std::optional<std::string> WorkerAccess::readLink(const Path& path) {
    return firstIfAny(askAbout(path, RunnerRequest::ReadLink));
}

Strings WorkerAccess::list(const Path& folder) {
    const bool mayBeLong = depthOf(folder) < depthOfJobs_;
    return askAbout(folder, RunnerRequest::List, {}, mayBeLong ? kPatienceForListing : WorkerPool::kPatience).words;
}

bool WorkerAccess::makeLink(const Path& path, const std::string& target) {
    return !askAbout(path, RunnerRequest::MakeLink, {target}).words.empty();
}

void WorkerAccess::touch(const Path& path) {
    askAbout(path, RunnerRequest::Touch);
}

void WorkerAccess::tryWriting(const Path& folder) {
    askAbout(folder, RunnerRequest::TryWriting);
}

DiskSpace WorkerAccess::spaceIn(const Path& folder) {
    return recordIn<DiskSpace>(askAbout(folder, RunnerRequest::SpaceIn).words.at(0));
}

FileFacts WorkerAccess::factsInside(const ConfinedPath& path) {
    return recordIn<FileFacts>(askAbout(path.folder, RunnerRequest::FactsInside, {path.relative}).words.at(0));
}

std::string WorkerAccess::readInside(const ConfinedPath& path, const FileFacts& file, int64_t offset, int64_t size) {
    Strings more = {path.relative, file.identity, std::to_string(offset), std::to_string(size)};
    return std::move(askAbout(path.folder, RunnerRequest::ReadInside, std::move(more)).words.at(0));
}

std::vector<FileEntry> WorkerAccess::listInside(const ConfinedPath& path) {
    const Message listed = askAbout(path.folder, RunnerRequest::ListInside, {path.relative}, kPatienceForListing);
    std::vector<FileEntry> entries;
    entries.reserve(listed.words.size());
    for (const std::string& each : listed.words) entries.push_back(recordIn<FileEntry>(each));
    return entries;
}

void WorkerAccess::removeInside(const ConfinedPath& path) {
    askAbout(path.folder, RunnerRequest::RemoveInside, {path.relative}, kPatienceForListing);
}

int64_t WorkerAccess::writeDraft(const ConfinedPath& path, const std::string& label, int64_t offset,
                                 std::string_view bytes) {
    Strings more = {path.relative, label, std::to_string(offset)};
    more.emplace_back(bytes);
    return parseNumber(askAbout(path.folder, RunnerRequest::WriteDraft, std::move(more)).words.at(0)).value();
}

void WorkerAccess::closeDraft(const ConfinedPath& path, const std::string& label, DraftFate fate) {
    askAbout(path.folder, RunnerRequest::CloseDraft, {path.relative, label, nameOf(fate)},
             fate == DraftFate::Discard ? WorkerPool::kPatience : kPatienceForMany);
}

void WorkerAccess::remove(const Path& path) {
    const bool mayBeLarge = depthOf(path) <= depthOfJobs_;
    askAbout(path, RunnerRequest::Remove, {}, mayBeLarge ? kPatienceForMany : WorkerPool::kPatience);
}

Descriptor WorkerAccess::startTransfers() {
    return ask(RunnerRequest::StartTransfers, {}).file;
}

GatedScript WorkerAccess::startScript(const Path& script, const Environment& environment, const Path& log) {
    Strings words = {script, log};
    appendVariables(words, environment);
    Message results = ask(RunnerRequest::StartScript, words);
    return {parseNumber<pid_t>(results.words.at(0)).value(), std::move(results.file)};
}

void WorkerAccess::signalSession(pid_t leader, int signal, const std::string& variable) {
    ask(RunnerRequest::SignalSession, {std::to_string(leader), std::to_string(signal), variable});
}

}  // namespace gridgate
