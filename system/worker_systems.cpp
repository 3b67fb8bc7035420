#include "system/worker_systems.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/schedulers.h"
#include "model/error.h"
#include "system/answer.h"
#include "system/mutex.h"

namespace gridgate {

class PersonalSystem::OwnAccess : public WorkerAccess {
public:
    OwnAccess(PersonalSystem& system, const Path& jobsDir)
        : WorkerAccess(system.account().name, jobsDir, system.abandonment()), direct_(system) {}

    Account account() override { return direct_.account(); }
    CommandOutput run(const Command& command) override { return direct_.run(command); }
    Descriptor startTransfers() override { return direct_.startTransfers(); }
    GatedScript startScript(const Path& script, const Environment& environment, const Path& log) override {
        return direct_.startScript(script, environment, log);
    }
    void signalSession(pid_t leader, int signal, const std::string& variable) override {
        direct_.signalSession(leader, signal, variable);
    }

private:
    Channel spawnWorker() override {
        auto [ours, its] = Channel::newPair();
        const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
        const pid_t first = spawn({programBeside("gridgate-runner"), kOwnFilesFlag}, {}, its, nowhere, nowhere);
        int status = 0;
        TEMP_FAILURE_RETRY(::waitpid(first, &status, 0));  // it forks at once
        if (status != 0)
            fail(ErrorKind::Unavailable, "cannot start gridgate-runner: too many processes, or too little memory");
        Channel worker(std::move(ours));
        worker.limitWaitsTo(WorkerPool::kPatience);
        return worker;
    }

    UserAccess& direct_;
};

PersonalSystem::PersonalSystem(const Path& jobsDir) : own_(std::make_unique<OwnAccess>(*this, jobsDir)) {
    const Path runner = programBeside("gridgate-runner");
    if (::access(runner.c_str(), X_OK) != 0)
        failWithErrno("run", runner.native() + ", which must lie beside gridgated");
}

PersonalSystem::~PersonalSystem() = default;

UserAccess& PersonalSystem::as(const std::string& account) {
    PosixSystem::as(account);  // refuses any other
    return *own_;
}

UserAccess& PersonalSystem::asObserver() {
    return *own_;
}

class SiteSystem::AccountAccess : public WorkerAccess {
public:
    AccountAccess(SiteSystem& system, RunnerRequest become, const std::string& name)
        : WorkerAccess(name, system.jobsDir_, system.abandonment()), system_(system), become_(become), name_(name) {}

    Account account() override {
        Lock lock(mutex_);
        if (!account_) {
            lock.unlock();
            workers().giveBack(workers().take());
            lock.lock();
        }
        return account_.value();
    }

private:
    Channel spawnWorker() override {
        Channel worker = system_.connect();
        const Strings facts =
            resultsIn(workers().exchange(worker, runnerRequest(become_, {name_}), WorkerPool::kPatience)).words;
        const Lock lock(mutex_);
        account_ = {name_, facts.at(0), {facts.begin() + 1, facts.end()}};
        return worker;
    }

    SiteSystem& system_;
    const RunnerRequest become_;
    const std::string name_;
    Mutex mutex_;
    std::optional<Account> account_ GUARDED_BY(mutex_);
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

SiteSystem::SiteSystem(Descriptor runner, const Settings& settings)
    : PersonalSystem(settings.jobsDir),
      jobsDir_(settings.jobsDir),
      runner_(std::move(runner)),
      root_(
          "root", [this] { return connect(); }, abandonment(), WorkerPool::Reuse::Never) {
    runner_.limitWaitsTo(WorkerPool::kPatience);
    if (!settings.operatorUser.empty())
        operator_ = std::make_unique<AccountAccess>(*this, RunnerRequest::BecomeOperator, settings.operatorUser);
}

SiteSystem::~SiteSystem() = default;

Channel SiteSystem::connect() {
    auto [ours, its] = Channel::newPair();
    Channel worker(std::move(ours));
    worker.limitWaitsTo(WorkerPool::kPatience);
    const Lock lock(mutex_);
    for (const auto& [name, user] : users_) user->workers().dismissIdle();
    runner_.send({.file = std::move(its)});
    return worker;
}

UserAccess& SiteSystem::as(const std::string& account) {
    const Lock lock(mutex_);
    std::unique_ptr<AccountAccess>& user = users_[account];
    if (!user) user = std::make_unique<AccountAccess>(*this, RunnerRequest::BecomeUser, account);
    return *user;
}

UserAccess& SiteSystem::asOperator() {
    return operator_ ? *operator_ : asObserver();
}

void SiteSystem::askRoot(RunnerRequest name, const std::string& account) {
    root_.ask(runnerRequest(name, {account}), jobsDir_ / (account.empty() ? kShareMarker : account));
}

// The runner goes by root's configuration, so it makes nothing in a jobs_dir that the site has left.
void SiteSystem::makeJobsDir(const Path& jobsDir) {
    if (jobsDir / "" == jobsDir_ / "") askRoot(RunnerRequest::MakeJobsDir, "");
}

void SiteSystem::makeAccountFolder(const Path& jobsDir, const std::string& account) {
    if (jobsDir / account == jobsDir_ / account) askRoot(RunnerRequest::MakeAccountFolder, account);
}

void SiteSystem::markShare(const Path& jobsDir) {
    if (jobsDir / kShareMarker != jobsDir_ / kShareMarker)
        fail(ErrorKind::Unavailable, "{} is not the jobs_dir that is configured now", jobsDir.native());
    askRoot(RunnerRequest::MarkShare, "");
}

std::string SiteSystem::readSiteFile(const Path& path) {
    const Channel runner = connect();
    runner.send(runnerRequest(RunnerRequest::OpenSiteFile, {path}));
    return resultsIn(runner.receive(kMiB)).file.readToEnd(path.native());
}

}  // namespace gridgate
