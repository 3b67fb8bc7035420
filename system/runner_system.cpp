#include "system/runner_system.h"

#include <poll.h>
#include <unistd.h>

#include "config/schedulers.h"
#include "model/error.h"
#include "model/json.h"
#include "system/answer.h"
#include "system/runner_protocol.h"

namespace gridgate {
namespace {

using Steady = std::chrono::steady_clock;

constexpr size_t kLongestAnswer = 1100 * kMiB;  // both outputs of a command

// A worker runs as its user, who may stop it, and a share may hang. Neither may hold up other users for long.
constexpr Seconds kPatience(10);
constexpr Seconds kPatienceForMany(600);  // files, or bytes
constexpr Seconds kShunnedFor(30);

// A worker that has been idle for longer may be about to leave, and its account's groups may have changed.
constexpr Seconds kWorkerReusedWithin(5);

Message request(RunnerRequest name, Strings words) {
    words.insert(words.begin(), nameOf(name));
    return {std::move(words)};
}

std::optional<std::string> firstIfAny(Message results) {
    return results.words.empty() ? std::nullopt : std::optional(std::move(results.words.front()));
}

void appendVariables(Strings& words, const Environment& environment) {
    for (const auto& [name, value] : environment) words.insert(words.end(), {name, value});
}

}  // namespace

// One account's workers: a process of the runner's for each request that is under way.
class RunnerSystem::Delegate : public Actor {
public:
    Delegate(RunnerSystem& system, RunnerRequest become, std::string name)
        : system_(system), become_(become), name_(std::move(name)) {}

    Account account() override {
        std::unique_lock lock(mutex_);
        if (!account_) {
            lock.unlock();
            giveBack(hire());
            lock.lock();
        }
        return account_.value();
    }

    CommandOutput run(const Command& command) override {
        Strings words = {std::to_string(command.timeout.count()), command.input,
                         std::to_string(command.arguments.size())};
        words.insert(words.end(), command.arguments.begin(), command.arguments.end());
        appendVariables(words, command.environment);
        if (system_.abandonment().becomesReadable(Milliseconds(0)))
            fail(ErrorKind::Unavailable, "the service is stopping");
        Channel worker = take();
        std::optional<Message> answer;
        try {
            answer = exchange(worker, request(RunnerRequest::Run, words), command.timeout + kPatience);
        } catch (const Error& error) {
            return {.cutShort =
                        fmt::format("was given up: {}", error.what())};  // not thrown, as it may have taken effect
        }
        if (!answer) return {.cutShort = "was given up: the process that ran it was killed"};
        giveBack(std::move(worker));
        Strings results = resultsIn(std::move(answer)).words;
        return {parseNumber<int>(results.at(0)), results.at(1), std::move(results.at(2)), std::move(results.at(3))};
    }

    void makeFolder(const Path& path) override { ask(RunnerRequest::MakeFolder, {path}); }
    void write(const Path& path, std::string_view text) override {
        ask(RunnerRequest::Write, {path, std::string(text)});
    }
    std::optional<std::string> read(const Path& path) override { return firstIfAny(ask(RunnerRequest::Read, {path})); }
    std::optional<std::string> readLink(const Path& path) override {
        return firstIfAny(ask(RunnerRequest::ReadLink, {path}));
    }
    Strings list(const Path& folder) override { return ask(RunnerRequest::List, {folder}).words; }
    void remove(const Path& path) override { ask(RunnerRequest::Remove, {path}, kPatienceForMany); }

    bool makeLink(const Path& path, const std::string& target) override {
        return !ask(RunnerRequest::MakeLink, {path, target}).words.empty();
    }

    Descriptor openInside(const ConfinedPath& path) override {
        return ask(RunnerRequest::OpenInside, {path.folder, path.relative}).file;
    }

    std::vector<FileEntry> listInside(const ConfinedPath& path) override {
        std::vector<FileEntry> entries;
        for (const std::string& each :
             ask(RunnerRequest::ListInside, {path.folder, path.relative}, kPatienceForMany).words)
            entries.push_back(fromJson<FileEntry>(Json::parse(each)));
        return entries;
    }

    Descriptor openDraft(const ConfinedPath& path, const std::string& label) override {
        return ask(RunnerRequest::OpenDraft, {path.folder, path.relative, label}).file;
    }

    void closeDraft(const ConfinedPath& path, const std::string& label, DraftFate fate) override {
        ask(RunnerRequest::CloseDraft, {path.folder, path.relative, label, nameOf(fate)}, kPatienceForMany);
    }

    Descriptor startTransfers() override { return ask(RunnerRequest::StartTransfers, {}).file; }

    GatedScript startScript(const Path& script, const Environment& environment, const Path& log) override {
        Strings words = {script, log};
        appendVariables(words, environment);
        Message results = ask(RunnerRequest::StartScript, words);
        return {parseNumber<pid_t>(results.words.at(0)).value(), std::move(results.file)};
    }

    void signalSession(pid_t leader, int signal, const std::string& variable) override {
        ask(RunnerRequest::SignalSession, {std::to_string(leader), std::to_string(signal), variable});
    }

    void dismissIdle() {
        const std::lock_guard lock(mutex_);
        std::erase_if(idle_, [](const auto& each) { return Steady::now() - each.second > kWorkerReusedWithin; });
    }

private:
    Message ask(RunnerRequest name, Strings words, Milliseconds patience = kPatience) {
        Channel worker = take();
        std::optional<Message> answer = exchange(worker, request(name, std::move(words)), patience);
        if (answer) giveBack(std::move(worker));
        return resultsIn(std::move(answer));
    }

    // Closing the worker's socket is what makes it kill a command.
    std::optional<Message> exchange(const Channel& worker, const Message& message, Milliseconds patience) {
        worker.send(message);
        pollfd watched[] = {{worker.socket().get(), POLLIN, 0}, {system_.abandonment().get(), POLLIN, 0}};
        const bool isCommand = message.words.front() == nameOf(RunnerRequest::Run);
        ::poll(watched, isCommand ? 2 : 1, static_cast<int>(std::min<int64_t>(patience.count(), INT_MAX)));
        if (watched[0].revents != 0) return worker.receive(kLongestAnswer);
        if (watched[1].revents != 0) fail(ErrorKind::Unavailable, "the service is stopping");
        const std::lock_guard lock(mutex_);
        shunnedUntil_ = Steady::now() + kShunnedFor;
        failUnanswered();
    }

    [[noreturn]] void failUnanswered() const {
        fail(ErrorKind::Unavailable, "the process that acts for {} does not answer; is jobs_dir hanging?", name_);
    }

    Channel take() {
        dismissIdle();
        std::unique_lock lock(mutex_);
        if (Steady::now() < shunnedUntil_) failUnanswered();
        while (!idle_.empty()) {
            Channel worker = std::move(idle_.back().first);
            idle_.pop_back();
            if (!worker.socket().becomesReadable(Milliseconds(0))) return worker;  // or it has been killed
        }
        lock.unlock();
        return hire();
    }

    Channel hire() {
        Channel worker = system_.connect();
        const Strings facts = resultsIn(exchange(worker, request(become_, {name_}), kPatience)).words;
        const std::lock_guard lock(mutex_);
        account_ = {name_, facts.at(0), {facts.begin() + 1, facts.end()}};
        return worker;
    }

    void giveBack(Channel worker) {
        const std::lock_guard lock(mutex_);
        idle_.emplace_back(std::move(worker), Steady::now());
    }

    RunnerSystem& system_;
    const RunnerRequest become_;
    const std::string name_;

    std::mutex mutex_;
    std::optional<Account> account_;
    std::vector<std::pair<Channel, Steady::time_point>> idle_;
    Steady::time_point shunnedUntil_;
};

Descriptor startRunner(const Settings& settings) {
    auto [ours, its] = Channel::newPair();
    const Descriptor errors(::dup(STDERR_FILENO));
    Settings withoutBinDir = settings;  // the runner adds that itself
    withoutBinDir.binDir.clear();
    spawn({programBeside("gridgate-runner"), settings.file, settings.backend}, schedulerEnvironment(withoutBinDir), its,
          errors, errors);
    its = Descriptor();
    Channel runner(std::move(ours));
    resultsIn(runner.receive(kMiB));  // it says whether it can trust the configuration
    return runner.release();
}

RunnerSystem::RunnerSystem(Descriptor runner, std::string operatorUser) : runner_(std::move(runner)) {
    if (!operatorUser.empty())
        operator_ = std::make_unique<Delegate>(*this, RunnerRequest::BecomeOperator, std::move(operatorUser));
}

RunnerSystem::~RunnerSystem() = default;

Channel RunnerSystem::connect() {
    auto [ours, its] = Channel::newPair();
    Channel worker(std::move(ours));
    worker.limitWaitsTo(kPatience);
    const std::lock_guard lock(mutex_);
    for (const auto& [name, user] : users_) user->dismissIdle();
    runner_.send({.file = std::move(its)});
    return worker;
}

Actor& RunnerSystem::as(const std::string& account) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Delegate>& user = users_[account];
    if (!user) user = std::make_unique<Delegate>(*this, RunnerRequest::BecomeUser, account);
    return *user;
}

Actor& RunnerSystem::asOperator() {
    return operator_ ? *operator_ : asService();
}

std::string RunnerSystem::readSiteFile(const Path& path) {
    const Channel runner = connect();
    runner.send(request(RunnerRequest::OpenSiteFile, {path}));
    return resultsIn(runner.receive(kMiB)).file.readToEnd(path.native());
}

}  // namespace gridgate
