#include "service/staging/transfer_task.h"

#include "model/url.h"
#include "service/folders/unstarted.h"

namespace gridgate {

using transfer::Task;

namespace {

std::optional<std::string> failureIn(const Status& status) {
    return status.done() ? std::nullopt : std::optional(status.reason);
}

}  // namespace

ConfinedPath sweepsUpload(const Job& member, const StagedFile& staged) {
    return {JobPaths{Path(member.folder).replace_filename(member.sweepId())}.work(), staged.file.text};
}

Seconds RetryState::delay() const {
    constexpr Seconds kLongestAskedFor = std::chrono::hours(1);
    const Seconds growing = siteFault
                                ? std::clamp(std::chrono::ceil<Seconds>(siteFault->lasted()), Seconds(1), Seconds(30))
                                : Seconds(int64_t{1} << std::clamp<int64_t>(failures - 1, 0, 6));
    return std::max(std::min(growing, Seconds(60)), std::min(leastDelay, kLongestAskedFor));
}

TransferTask::TransferTask(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
                           JobFolders& folders, const TransferRules& rules, JobPtr job, RetryState earlier,
                           std::stop_token stop)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      documents_(documents),
      folders_(folders),
      rules_(rules),
      begun_(job),
      stop_(std::move(stop)),
      job_(std::move(job)),
      earlier_(std::move(earlier)) {}

std::optional<RetryState> TransferTask::run() {
    const bool isInward = job_->subState == SubState::StagingIn;
    try {
        files_ = documents_.stagedFilesOf(*job_);
    } catch (const Error& error) {  // the site's settings have changed since the job was accepted
        const Status status = deferFor({error.what()});
        if (status.verdict == Verdict::TryAgain) return retry_;
        record(isInward ? endUnstarted(folders_, *job_, {Outcome::NotRun, status.reason})
                        : JobEvent(event::OutputTried{job_->staging->sent, status.reason}));
    }
    if (isInward) {
        stageIn();
    } else {
        stageOut();
    }
    return retry_;
}

void TransferTask::stageIn() {
    for (int64_t index = job_->staging->fetched; index < std::ssize(files_); ++index) {
        const StagedFile& staged = files_[index];
        const std::string name = excerpt(staged.file.text);
        if (!staged.source && !(staged.isUploaded && job_->isMember())) continue;
        const Status status = staged.source
                                  ? attempt(orderFor(Task::Fetch, index),
                                            fmt::format("fetch {} from {}", name, showable(staged.source->url)))
                                  : attempt(orderFor(Task::Copy, index), "copy the sweep's " + name);
        if (status.verdict == Verdict::TryAgain) return;
        if (!status.done()) {
            const Outcome outcome = hasGivenUp_ ? Outcome::NotRun : Outcome::StagingFailed;
            return record(endUnstarted(folders_, *job_, {outcome, status.reason}));
        }
        record(event::InputFetched{index});
    }
    record(event::StagedIn{});
}

void TransferTask::stageOut() {
    for (int64_t index = job_->staging->sent; job_->staging->sends && index < std::ssize(files_); ++index) {
        const StagedFile& staged = files_[index];
        if (!staged.target) continue;
        const Status status =
            attempt(orderFor(Task::Send, index),
                    fmt::format("send {} to {}", excerpt(staged.file.text), showable(staged.target->url)));
        if (status.verdict == Verdict::TryAgain) return;
        record(event::OutputTried{index, failureIn(status)});
    }
    tidy();
}

// Discards the draft of a download that was cut short, and removes the files that are marked DeleteOnTermination.
void TransferTask::tidy() {
    std::vector<std::pair<Task, int64_t>> chores;
    const auto isFetched = [&](const StagedFile& each) { return each.source || (each.isUploaded && job_->isMember()); };
    const auto unfinished =
        std::find_if(files_.begin() + std::min(job_->staging->fetched, std::ssize(files_)), files_.end(), isFetched);
    if (unfinished != files_.end()) chores.emplace_back(Task::Discard, unfinished - files_.begin());
    for (int64_t index = 0; index < std::ssize(files_); ++index) {
        // Outside the job's folder, a file that the job never got to is not its own.
        const bool isTouched = job_->hasRun || files_[index].mountPoint.empty() ||
                               (files_[index].source && index < job_->staging->fetched);
        if (isTouched && mayRemove(files_[index])) chores.emplace_back(Task::Remove, index);
    }

    std::optional<std::string> firstFailure;
    for (const auto& [task, index] : chores) {
        const Status status = attempt(orderFor(task, index), "remove " + excerpt(files_[index].file.text));
        if (status.verdict == Verdict::TryAgain) return;
        if (!firstFailure) firstFailure = failureIn(status);
    }
    record(event::StagedOut{firstFailure});
}

// A file may be named several times, and stays unless it has reached every target.
bool TransferTask::mayRemove(const StagedFile& staged) const {
    const Staging& progress = *job_->staging;
    for (int64_t index = 0; staged.deleteOnTermination && index < std::ssize(files_); ++index) {
        const StagedFile& other = files_[index];
        const bool isSame = other.path == staged.path && other.mountPoint == staged.mountPoint;
        if (isSame && other.target && (index >= progress.sent || isAmong(index, progress.unsent))) return false;
    }
    return staged.deleteOnTermination;
}

transfer::Order TransferTask::orderFor(Task task, int64_t index) const {
    const StagedFile& staged = files_[index];
    const JobPaths paths{job_->folder};
    transfer::Order order{.task = task,
                          .label = fmt::format("{}_{}{}", job_->id, task == Task::Send ? "out" : "in", index),
                          .journal = paths.journal(),
                          .folder = paths.folderOf(staged),
                          .file = staged.path,
                          .creation = staged.creation,
                          .policy = rules_.policy};
    if (task == Task::Fetch) order.remote = *staged.source;
    if (task == Task::Send) order.remote = *staged.target;
    if (task == Task::Copy) {
        const ConfinedPath shared = sweepsUpload(*job_, staged);
        order.fromFolder = shared.folder;
        order.fromFile = shared.relative;
    }
    return order;
}

bool TransferTask::isWanted() const {
    const JobPtr job = jobs_.find(begun_->id);
    return !stop_.stop_requested() && job && job->subState == begun_->subState &&
           job->movesFiles() == begun_->movesFiles();
}

// Once the job has moved on, what this task has found out is no longer news.
void TransferTask::record(JobEvent event) {
    if (!isWanted()) return;
    if (JobPtr job = jobs_.apply({{job_->id, std::move(event)}}).front()) job_ = std::move(job);
}

}  // namespace gridgate
