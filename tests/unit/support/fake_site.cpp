#include "support/fake_site.h"

#include <fstream>

#include "model/sweep_id.h"

namespace gridgate::test {

class FakeSite::Agent : public PosixSystem {
public:
    Agent(FakeSite& site, std::string name) : site_(site), name_(std::move(name)) {}

    Account account() override {
        site_.beginCall(name_);
        Account account = PosixSystem::account();
        account.name = name_;
        return account;
    }

    CommandOutput run(const Command& command) override { return site_.command(name_, command); }

    void makeFolder(const Path& path) override {
        writing(path);
        std::filesystem::create_directories(path);
    }

    void write(const Path& path, std::string_view text) override { writing(path), std::ofstream(path) << text; }
    void touch(const Path& path) override { writing(path), PosixSystem::touch(path); }
    void remove(const Path& path) override { writing(path), PosixSystem::remove(path); }
    void tryWriting(const Path& folder) override { writing(folder), std::filesystem::create_directories(folder); }
    bool makeLink(const Path& path, const std::string& to) override {
        return writing(path), PosixSystem::makeLink(path, to);
    }
    std::optional<std::string> read(const Path& path) override { return reading(path), PosixSystem::read(path); }
    std::optional<std::string> readLink(const Path& path) override {
        return reading(path), PosixSystem::readLink(path);
    }
    Strings list(const Path& folder) override { return reading(folder), PosixSystem::list(folder); }
    DiskSpace spaceIn(const Path& folder) override { return reading(folder), PosixSystem::spaceIn(folder); }

private:
    void reading(const Path& path) { site_.beginFileCall(name_, path, false); }
    void writing(const Path& path) { site_.beginFileCall(name_, path, true); }

    FakeSite& site_;
    const std::string name_;
};

FakeSite::FakeSite() = default;
FakeSite::~FakeSite() = default;

UserAccess& FakeSite::as(const std::string& account) {
    std::unique_ptr<Agent>& agent = agents_[account];
    if (!agent) agent = std::make_unique<Agent>(*this, account);
    return *agent;
}

void FakeSite::plan(Fault fault, int64_t after, int64_t calls) {
    fault_ = fault;
    begins_ = calls_ + after + 1;
    ends_ = begins_ + calls;
}

void FakeSite::mend() {
    fault_.reset();
    showMount();
}

void FakeSite::showMount() {
    const bool isAway = has(Fault::ShareUnmounted) || has(Fault::ShareGone);
    if (isAway == std::exchange(isAway_, isAway)) return;
    if (isAway) std::filesystem::rename(jobsDir, folder / "away");
    if (has(Fault::ShareUnmounted)) std::filesystem::create_directory(jobsDir);
    if (isAway) return;
    std::filesystem::remove_all(jobsDir);
    std::filesystem::rename(folder / "away", jobsDir);
}

void FakeSite::beginCall(const std::string& account) {
    ++calls_;
    showMount();
    if (has(Fault::OutOfMemory)) throw std::bad_alloc();
    if (account != kStruckAccount) return;
    if (has(Fault::AccountUnknown)) fail(ErrorKind::Forbidden, "there is no account {}", account);
    if (has(Fault::AccountCannotFork)) fail(ErrorKind::Unavailable, "cannot fork: Resource temporarily unavailable");
}

void FakeSite::beginFileCall(const std::string& account, const Path& path, bool writes) {
    beginCall(account);
    const auto failIf = [&](bool isStruck, const char* cause) {
        if (isStruck) fail(ErrorKind::Unavailable, "cannot reach {}: {}", path.native(), cause);
    };
    failIf(has(Fault::ShareStale), "Stale file handle");
    failIf(has(Fault::ShareReadOnly) && writes, "Read-only file system");
    failIf(has(Fault::AccountOverDiskQuota) && writes && account == kStruckAccount, "Disk quota exceeded");
    failIf(has(Fault::FolderHangs) && contains(path.native(), struckJob), "it has not answered for 10 s");
}

CommandOutput FakeSite::command(const std::string& account, const Command& command) {
    beginCall(account);
    const std::string& program = command.arguments.front();
    if (has(Fault::ControllerDown))
        return {.exitCode = 1, .err = program + ": error: Unable to contact slurm controller (connect failure)"};
    if (program == "sbatch") return sbatch(account, command.input);
    if (program == "squeue") return squeue(account, command.arguments);
    if (program == "sacct") return {.exitCode = 1, .err = "Slurm accounting storage is disabled"};
    CHECK_EQUAL(program, "scancel");
    for (SlurmJob& job : jobs_) {
        if (isAmong(job.id, command.arguments) && (job.state == "PENDING" || job.state == "RUNNING"))
            job.state = "CANCELLED";
    }
    return {.exitCode = 0};
}

CommandOutput FakeSite::sbatch(const std::string& account, const std::string& script) {
    std::map<std::string, std::string> options;
    for (const std::string_view line : split(script, "\n")) {
        if (!line.starts_with("#SBATCH --")) continue;
        std::string& value = options[std::string(split(line.substr(10), "=").front())] = split(line, "=").back();
        std::erase(value, '"');
    }
    const auto refusal = [](const std::string& words) {
        return CommandOutput{.exitCode = 1, .err = "sbatch: error: Batch job submission failed: " + words};
    };
    if (options["partition"] == "forbidden") return refusal("User's group not permitted to use this partition");
    if (has(Fault::AccountOverJobQuota) && account == kStruckAccount) return refusal("QOSMaxSubmitJobPerUserLimit");
    if (has(Fault::PartitionDrained) && options["partition"] == kStruckPartition)
        return refusal("Required partition not available (inactive or drain)");
    if (has(Fault::SubmitTimesOutEarly)) return {.cutShort = "timed out after 60 s"};

    const std::string number = std::to_string(++lastId_);
    const std::string tag(split(options["comment"], ":").at(1));
    const int64_t tasks = parseNumber(split(options["array"], "-").back()).value_or(0);
    for (int64_t task = 1; task <= std::max<int64_t>(tasks, 1); ++task) {
        (has(Fault::SubmitLandsLate) ? onTheirWay_ : jobs_)
            .push_back({tasks > 0 ? fmt::format("{}_{}", number, task) : number, activityOfTask(tag, task),
                        options["comment"], account, options["partition"]});
    }
    if (has(Fault::SubmitTimesOutLate) || has(Fault::SubmitLandsLate))
        return refusal("Socket timed out on send/recv operation");
    return {.exitCode = 0, .out = number + "\n"};
}

CommandOutput FakeSite::squeue(const std::string& account, const Strings& arguments) const {
    const auto format =
        std::ranges::find_if(arguments, [](const std::string& each) { return each.starts_with("--Format="); });
    const std::vector<std::string_view> columns = split(*format, ",");
    std::string out;
    const auto print = [&](const Strings& cells) {
        for (size_t i = 0; i < columns.size(); ++i)
            out.append(i < cells.size() ? cells[i] : "N/A").append(columns[i].substr(columns[i].find(':') + 1));
        out += "\n";
    };
    print({});
    const bool isOperator = account == "operator";
    for (const SlurmJob& job : jobs_) {
        if (isOperator ? has(Fault::ListingOmits) : job.account != account) continue;
        Strings cells = {job.id,        job.account, job.state, fmt::format("{}:0", job.exitCode),
                         "N/A",         "N/A",       "N/A",     job.state == "PENDING" ? "" : "n1",
                         job.partition, "None",      "N/A",     job.comment};
        print(cells);
        cells[2] = "COMPLETED";
        if (has(Fault::ListingRepeats) && job.state == "RUNNING") print(cells);
    }
    return {.exitCode = 0, .out = out};
}

Path FakeSite::controlOf(const SlurmJob& job) const {
    return JobPaths::of(isAway_ ? folder / "away" : jobsDir, job.account, job.activity).control();
}

// As the wrapper does.
void FakeSite::start(SlurmJob& job) {
    const Path control = controlOf(job);
    const bool reachesFolder = !has(Fault::NodesLackShare) && (MemberId::isOne(job.id) || exists(control));
    if (reachesFolder) std::filesystem::create_directories(control);
    if (!reachesFolder || !makeLink(control / "claim", job.id)) {
        job.state = "FAILED";
        job.exitCode = kRanNothing;
        return;
    }
    std::ofstream(control / "started") << formatTime(toTime(now()));
    ++runs[job.activity];
    job.state = "RUNNING";
}

void FakeSite::tick() {
    constexpr int64_t kTicksListed = 20;
    showMount();
    for (SlurmJob& job : jobs_) {
        if (job.state == "PENDING") {
            start(job);
        } else if (job.state == "RUNNING") {
            job.exitCode = exitCodes.at(job.activity);
            job.state = job.exitCode == 0 ? "COMPLETED" : "FAILED";
            std::ofstream(controlOf(job) / "ended") << fmt::format("status={}\nsignal=\n", job.exitCode);
        } else if (!isFaulty()) {
            ++job.ticksSinceEnd;
        }
    }
    std::erase_if(jobs_, [](const SlurmJob& job) { return job.ticksSinceEnd > kTicksListed; });
    if (!has(Fault::SubmitLandsLate)) std::ranges::move(std::exchange(onTheirWay_, {}), std::back_inserter(jobs_));
}

}  // namespace gridgate::test
