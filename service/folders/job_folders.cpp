#include "service/folders/job_folders.h"

#include "model/json.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr const char* kStoredMarks = "share_marks";

// Without a slash at its end, as a job's folder gives it.
Path plain(const Path& folder) {
    return (folder / "x").lexically_normal().parent_path();
}

Path jobsDirOf(const Job& job) {
    return plain(JobPaths{job.folder}.jobsDir());
}

// Nothing if the folder is not there.
std::optional<Bytes> freeSpaceIn(UserAccess& viewer, const Path& folder) {
    try {
        return viewer.spaceIn(folder).free;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        return std::nullopt;
    }
}

bool isThere(UserAccess& viewer, const Path& folder) {
    return freeSpaceIn(viewer, folder).has_value();
}

bool showsAnAccountFolder(System& system, const Path& jobsDir, const std::set<std::string>& accounts) {
    try {
        return std::ranges::any_of(system.asObserver().list(jobsDir),
                                   [&](const std::string& name) { return accounts.contains(name); });
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid) throw;
    }
    // The service may not list jobs_dir, but each account can look for its own folder.
    return std::ranges::any_of(
        accounts, [&](const std::string& account) { return isThere(system.as(account), jobsDir / account); });
}

// The default jobs_dir is no share of its own, and its owner may well have cleared it away between jobs.
bool isDefaultAndGone(const Settings& settings, System& system, const Path& jobsDir) {
    return jobsDir.parent_path() == plain(settings.stateDir) && !isThere(system.asObserver(), jobsDir);
}

// Judges a jobs_dir in which no marker was found. `known` says where it had markers: "" for jobs_dir itself, or an
// account's name.
bool seemsUnmounted(System& system, const Path& jobsDir, const std::set<std::string>& known,
                    const std::function<bool()>& mayBeMadeAgain) {
    if (known.empty()) return false;
    return known.contains("") ? !mayBeMadeAgain() : !showsAnAccountFolder(system, jobsDir, known);
}

auto parseMarks(const std::string& stored) {
    return Json::parse(stored.empty() ? "{}" : stored).get<std::map<std::string, std::set<std::string>>>();
}

}  // namespace

void checkShareIsMounted(const Settings& settings, System& system, Database& store) {
    const Path jobsDir = plain(settings.jobsDir);
    const std::set<std::string> known = parseMarks(Store::valueIn(store, kStoredMarks))[jobsDir];
    if (known.empty() || findShareMark(system, jobsDir, "") == ShareMark::InJobsDir) return;
    if (seemsUnmounted(system, jobsDir, known, [&] { return isDefaultAndGone(settings, system, jobsDir); }))
        throw shareIsMissing(jobsDir);
}

JobFolders::JobFolders(const Settings& settings, System& system, Store& store, const JobTable& jobs)
    : settings_(settings), system_(system), store_(store), jobs_(jobs), jobsDir_(plain(settings.jobsDir)) {
    marks_ = parseMarks(store.value(kStoredMarks));
    for (const JobPtr& job : jobs.followed()) witnesses_[jobsDirOf(*job)].insert(job->account);
}

std::set<std::string> JobFolders::marksIn(const Path& jobsDir) const {
    const Lock lock(mutex_);
    const auto found = marks_.find(jobsDir);
    return found == marks_.end() ? std::set<std::string>() : found->second;
}

void JobFolders::remember(const Path& jobsDir, const std::string& account) {
    const Lock lock(mutex_);
    if (marks_[jobsDir].contains(account)) return;
    auto marks = marks_;
    marks[jobsDir].insert(account);
    store_.setValue(kStoredMarks, Json(marks).dump());
    marks_ = std::move(marks);
}

void JobFolders::confirm(const Job& job) {
    confirm(jobsDirOf(job), job.account);
}

void JobFolders::confirm(const Path& jobsDir, const std::string& account) {
    const ShareMark mark = findShareMark(system_, jobsDir, account);
    if (mark != ShareMark::None) return remember(jobsDir, mark == ShareMark::InJobsDir ? "" : account);

    std::set<std::string> known = marksIn(jobsDir);
    if (known.empty() && witnesses_.contains(jobsDir)) known = witnesses_.at(jobsDir);
    if (!known.empty()) known.insert(account);
    if (!seemsUnmounted(system_, jobsDir, known, [&] { return mayBeMadeAgain(jobsDir); }))
        return markAnew(jobsDir, account);
    // Another thread may have marked it since the first look.
    if (findShareMark(system_, jobsDir, account) == ShareMark::None) throw shareIsMissing(jobsDir);
}

bool JobFolders::mayBeMadeAgain(const Path& jobsDir) const {
    return jobs_.followed().empty() && isDefaultAndGone(settings_, system_, jobsDir);
}

void JobFolders::markAnew(const Path& jobsDir, const std::string& account) {
    try {
        if (!isRootSquashed_) system_.markShare(jobsDir);
        if (findShareMark(system_, jobsDir, "") == ShareMark::InJobsDir) return remember(jobsDir, "");
    } catch (const Error& error) {
        if (!settings_.isSite()) throw;
        if (error.kind() == ErrorKind::Invalid) isRootSquashed_ = true;
        log::debug("root cannot mark jobs_dir, so {}'s folder gets the marker: {}", account, error.what());
    }
    if (isRootSquashed_) {
        system_.as(account).tryWriting(jobsDir / account);
    } else {
        tryAccountFolder(system_, jobsDir, account);
    }
    system_.as(account).makeFolder(jobsDir / account);
    system_.as(account).touch(jobsDir / account / kShareMarker);
    remember(jobsDir, account);
}

void JobFolders::checkAccount(const Job& job) {
    checkAccount(jobsDirOf(job), job.account);
}

void JobFolders::checkAccount(const Path& jobsDir, const std::string& account) {
    std::string fault;
    const auto note = [&] {
        const Lock lock(mutex_);
        if (jobsDir != jobsDir_ || (fault.empty() && !suspects_.contains(account))) return;
        const std::string before = std::exchange(suspects_[account].fault, fault);
        if (fault.empty()) suspects_.erase(account);
        if (fault.empty() && !before.empty()) log::info("the account {} can use jobs_dir again", account);
        if (!fault.empty() && before.empty()) log::warning("the account {} cannot use jobs_dir: {}", account, fault);
    };
    try {
        confirm(jobsDir, account);
        checkAccountFolder(system_, jobsDir, account);
    } catch (const Error& error) {
        fault = error.what();
        note();
        fail(ErrorKind::Unavailable, "{}", fault);
    }
    note();
}

// Most often the account's folder is there, so only a failure leads to making it.
void JobFolders::writeFor(const Job& job, const std::function<void()>& write) {
    const auto attempt = [&] {
        try {
            write();
        } catch (const Error&) {
            noteIfDeleted(job);
            throw;
        }
        noteIfDeleted(job);
    };
    confirm(job);
    try {
        attempt();
    } catch (const Error&) {
        checkAccount(job);
        attempt();
    }
    confirm(job);
}

void JobFolders::writeFor(const std::string& account, const std::function<void()>& write) {
    checkAccount(jobsDir_, account);
    write();
    confirm(jobsDir_, account);
}

void JobFolders::noteIfDeleted(const Job& job) {
    if (const JobPtr whole = jobs_.find(job.wholeId()); whole && !whole->awaitsRemoval()) return;
    const Leftover leftover{Path(job.folder).replace_filename(job.wholeId()), job.account,
                            job.isSweep() || job.isMember(), system_.time()};
    store_.saveLeftovers({leftover}, {});
    onRemade_(leftover);
}

void JobFolders::makeFolderOf(const Job& job) {
    writeFor(job, [&] { of(job).make(); });
}

Status JobFolders::blame(const Job& job, const Error& error) {
    try {
        checkAccount(job);
    } catch (const Error& fault) {
        // The account's other jobs do not use a jobs_dir that the site has left.
        return {Verdict::TryAgain, fault.what(), jobsDirOf(job) == jobsDir_ ? Scope::Account : Scope::Job};
    }
    Status status = blameJobFolder(error);
    const Lock lock(mutex_);
    if (status.verdict != Verdict::Refused) failedFolders_[job.id] = system_.steadyNow();
    return status;
}

void JobFolders::suspect(const std::string& account) {
    const Lock lock(mutex_);
    suspects_.try_emplace(account);
}

void JobFolders::lookAtShare() {
    const bool hasMarker = findShareMark(system_, jobsDir_, "") == ShareMark::InJobsDir;
    const std::set<std::string> known = marksIn(jobsDir_);
    const bool isUnused = !hasMarker && known.empty() && !witnesses_.contains(jobsDir_);
    if (isUnused && !isThere(system_.asObserver(), jobsDir_)) system_.makeJobsDir(jobsDir_);
    if (hasMarker || !seemsUnmounted(system_, jobsDir_, known, [&] { return mayBeMadeAgain(jobsDir_); })) return;
    // A job's thread may have marked it since the first look.
    if (findShareMark(system_, jobsDir_, "") != ShareMark::InJobsDir) throw shareIsMissing(jobsDir_);
}

std::optional<Bytes> JobFolders::freeSpace() const {
    const Lock lock(mutex_);
    return freeSpace_;
}

void JobFolders::watch() {
    std::string fault;
    std::optional<Bytes> free;
    try {
        for (const auto& [jobsDir, accounts] : witnesses_) {
            if (marksIn(jobsDir).empty()) confirm(jobsDir, *accounts.begin());
        }
        lookAtShare();
        free = freeSpaceIn(system_.asObserver(), jobsDir_);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid) fault = error.what();  // the service itself need not be let in
    }

    Lock lock(mutex_);
    freeSpace_ = free;
    const std::string before = std::exchange(shareFault_, fault);
    if (!fault.empty() && before.empty()) log::error("the share of jobs_dir is failing: {}", fault);
    if (fault.empty() && !before.empty()) log::info("the share of jobs_dir works again");
    std::erase_if(failedFolders_, [&](const auto& each) {
        const JobPtr job = jobs_.findInMemory(each.first);
        return (!job || !job->awaitsSite) && system_.steadyNow() - each.second > Seconds(5);
    });
    Strings accounts;
    for (auto& [account, suspect] : suspects_) {
        if (!std::exchange(suspect.isBeingTried, true)) accounts.push_back(account);
    }
    lock.unlock();

    for (const std::string& account : accounts) {
        pool_.post(account, "watch", [this, account] {
            try {
                checkAccount(jobsDir_, account);
            } catch (const std::exception&) {
                const Lock again(mutex_);
                suspects_[account].isBeingTried = false;
            }
        });
    }
}

Troubles JobFolders::troubles() const {
    const Lock lock(mutex_);
    if (!shareFault_.empty()) return {{TroubledPart::share, "the share of jobs_dir is failing: " + shareFault_}};
    Troubles troubles;
    std::map<std::string, int64_t> folders;
    for (const auto& [id, when] : failedFolders_) {
        if (const JobPtr job = jobs_.findInMemory(id); job && job->awaitsSite) ++folders[job->account];
    }
    for (const auto& [account, suspect] : suspects_) {
        if (suspect.fault.empty()) continue;
        troubles.push_back(
            {TroubledPart::account, fmt::format("the account {} cannot use jobs_dir: {}", account, suspect.fault)});
        folders.erase(account);
    }
    for (const auto& [account, count] : folders) {
        troubles.push_back(
            {TroubledPart::folder, fmt::format("the share of jobs_dir fails for the folders of {} of the account {}",
                                               counted(count, "job"), account)});
    }
    return troubles;
}

}  // namespace gridgate
