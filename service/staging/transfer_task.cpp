#include "service/staging/transfer_task.h"

#include "model/path_patterns.h"
#include "model/url.h"
#include "service/folders/unstarted.h"
#include "system/user_file.h"
#include "transfer/allow_list.h"

namespace gridgate {

using transfer::Task;

namespace {

std::optional<std::string> failureIn(const Status& status) {
    return status.done() ? std::nullopt : std::optional(status.reason);
}

// Either may be a folder that holds the other, or have wildcards that match it.
bool mayOverlap(const StagedFile& left, const StagedFile& right) {
    const auto holds = [](const StagedFile& outer, const StagedFile& inner) {
        const Path top = beforeWildcards(outer.path == "." ? "" : outer.path);
        const Path path = inner.path;
        return std::mismatch(top.begin(), top.end(), path.begin(), path.end()).first == top.end();
    };
    return left.mountPoint == right.mountPoint && (holds(left, right) || holds(right, left));
}

}  // namespace

ConfinedPath sweepsUpload(const Job& member, const StagedFile& staged) {
    return {JobPaths{Path(member.folder).replace_filename(member.sweepId())}.work(), staged.file.text};
}

Seconds RetryState::delay() const {
    constexpr Seconds kLongestAskedFor = std::chrono::hours(12);
    constexpr int64_t kQuickTries = 16;  // they take about ten minutes
    const Seconds growing = siteFault
                                ? std::clamp(std::chrono::ceil<Seconds>(siteFault->lasted()), Seconds(1), Seconds(30))
                                : Seconds(int64_t{1} << std::clamp<int64_t>(failures - 1, 0, 6));
    return std::max(failures > kQuickTries ? Seconds(300) : std::min(growing, Seconds(60)),
                    std::min(leastDelay, kLongestAskedFor));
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
      policy_(transfer::policyOf(settings)),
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

// The places that may have an upload, the least touched first: the sweeps' own folders, then those of earlier runs.
std::vector<transfer::Place> TransferTask::uploadsOf(const StagedFile& staged) const {
    std::vector<transfer::Place> shared;
    std::vector<transfer::Place> own;
    for (JobPtr run = job_; run; run = jobs_.find(run->rerunOf())) {
        if (run->isMember()) shared.push_back({sweepsUpload(*run, staged).folder, staged.file.text});
        if (run != job_) own.insert(own.begin(), {JobPaths{run->folder}.work(), staged.path});
    }
    shared.insert(shared.end(), own.begin(), own.end());
    return shared;
}

// From a sweep, it takes the file of each member that has succeeded, into a folder that has the member's number.
Status TransferTask::takeFromEarlierJob(int64_t index) {
    const auto& [id, path] = files_[index].earlier.value();
    const JobPtr earlier = jobs_.find(id);
    if (!earlier)
        return {Verdict::Refused, fmt::format("cannot take {} from {}, which has been removed", excerpt(path), id)};
    for (const std::string& part : partsOf(*earlier)) {
        const JobPtr giver = jobs_.find(part);
        if (!giver || (earlier->isSweep() && giver->outcome != Outcome::Succeeded)) continue;
        transfer::Order order = orderFor(Task::Take, index);
        order.from = {{JobPaths{giver->folder}.work(), path}};
        if (earlier->isSweep()) {
            const std::string number = std::to_string(giver->member().value().number);
            order.label += "_" + number;
            order.file = (Path(number) / order.file).lexically_normal();
        }
        Status status = attempt(order, fmt::format("take {} from {}", path.empty() ? "the files" : excerpt(path), part),
                                giver->ended);
        if (!status.done()) return status;
    }
    return {};
}

Status TransferTask::bringIn(int64_t index) {
    const StagedFile& staged = files_[index];
    const std::string name = excerpt(staged.file.text);
    Status status;
    if (staged.source) {
        status =
            attempt(orderFor(Task::Fetch, index), fmt::format("fetch {} from {}", name, showable(staged.source->url)));
    } else if (staged.earlier) {
        status = takeFromEarlierJob(index);
    } else if (isCopiedFromUpload(*job_, staged)) {
        status = attempt(orderFor(Task::Copy, index),
                         fmt::format("copy the {}'s {}", job_->rerunOf().empty() ? "sweep" : "earlier run", name));
    }
    return status.done() && staged.unpacks ? attempt(orderFor(Task::Unpack, index), "unpack " + name) : status;
}

void TransferTask::stageIn() {
    for (int64_t index = job_->staging->fetched; index < std::ssize(files_); ++index) {
        if (!needsStagingIn(*job_, files_[index])) continue;
        const Status status = bringIn(index);
        if (status.verdict == Verdict::TryAgain) return;
        if (!status.done()) {
            const Outcome outcome = hasGivenUp_ ? Outcome::NotRun : Outcome::StagingFailed;
            return record(endUnstarted(folders_, *job_, {outcome, status.reason}));
        }
        record(event::InputFetched{index});
    }
    record(event::StagedIn{});
}

// After a failure it goes on with the other files, as for any outputs.
Status TransferTask::sendListed(int64_t index, const std::vector<ListedOutput>& outputs) {
    std::optional<std::string> failure = std::exchange(earlier_.listedFailure, {});
    for (int64_t line = std::exchange(earlier_.listedTried, 0); line < std::ssize(outputs); ++line) {
        const auto& [name, url, flaw] = outputs[line];
        transfer::Order order = orderFor(Task::Send, index);
        order.label += fmt::format("_{}", line);
        order.file = name;
        order.remote = {url};
        const std::string action = fmt::format("send {} to {}", excerpt(name), showable(url));
        Status status = flaw ? Status{Verdict::Refused, fmt::format("cannot {}: {}", action, *flaw)}
                             : attempt(order, action, job_->ended);
        if (retry_) std::tie(retry_->listedTried, retry_->listedFailure) = std::pair(line, failure);
        if (status.verdict == Verdict::TryAgain) return status;
        if (!failure) failure = failureIn(status);
    }
    return failure ? Status{Verdict::Refused, *failure} : Status{};
}

// A job that has written no list has nothing to send.
Status TransferTask::sendOut(int64_t index) {
    const StagedFile& staged = files_[index];
    const std::string name = excerpt(staged.file.text);
    if (staged.target)
        return attempt(orderFor(Task::Send, index), fmt::format("send {} to {}", name, showable(staged.target->url)),
                       job_->ended);
    std::vector<ListedOutput> outputs;
    try {
        folders_.confirm(*job_);
        const UserFile list(folders_.as(job_->account), {JobPaths{job_->folder}.folderOf(staged), staged.path});
        if (list.facts().size > kLargestOutputList.count)
            fail(ErrorKind::TooLarge, "it is larger than {}", readable(kLargestOutputList));
        std::string text;
        while (std::ssize(text) < list.facts().size)
            text += list.read(std::ssize(text), std::min(UserFile::kPieceBytes, list.facts().size - std::ssize(text)));
        outputs = parseOutputList(text);
        if (const int64_t most = settings_.staging.maxFiles.get(); std::ssize(outputs) > most)
            fail(ErrorKind::TooLarge, "it has more than {} files (staging.max_files)", most);
    } catch (const Error& error) {
        const std::string failure = fmt::format("cannot read the list of outputs {}: {}", name, error.what());
        if (error.kind() == ErrorKind::Unavailable) return deferFor({failure});
        return error.kind() == ErrorKind::NotFound ? Status{} : Status{Verdict::Refused, failure};
    }
    return sendListed(index, outputs);
}

void TransferTask::stageOut() {
    for (int64_t index = job_->staging->sent; job_->staging->sends && index < std::ssize(files_); ++index) {
        if (!files_[index].target && !files_[index].listsOutputs) continue;
        const Status status = sendOut(index);
        if (status.verdict == Verdict::TryAgain) return;
        record(event::OutputTried{index, failureIn(status)});
    }
    tidy();
}

// Discards the draft of a download that was cut short, and removes the files that are marked DeleteOnTermination.
void TransferTask::tidy() {
    std::vector<std::pair<Task, int64_t>> chores;
    const auto isFetched = [&](const StagedFile& each) { return needsStagingIn(*job_, each); };
    const auto unfinished =
        std::find_if(files_.begin() + std::min(job_->staging->fetched, std::ssize(files_)), files_.end(), isFetched);
    if (unfinished != files_.end()) chores.emplace_back(Task::Discard, unfinished - files_.begin());
    for (int64_t index = 0; index < std::ssize(files_); ++index) {
        // Outside the job's folder, a file that the job never got to is not its own.
        const bool isTouched = job_->hasRun || files_[index].mountPoint.empty() ||
                               (files_[index].isInput() && index < job_->staging->fetched);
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
        if (mayOverlap(staged, other) && other.target && (index >= progress.sent || isAmong(index, progress.unsent)))
            return false;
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
                          .isFolder = staged.isFolder,
                          .creation = staged.creation,
                          .tokens = staged.tokens,
                          .policy = policy_,
                          .takesTurns = settings_.hasDatabase()};
    if (task == Task::Fetch) order.remote = *staged.source;
    if (task == Task::Send) order.remote = staged.target.value_or(Remote{});
    if (task == Task::Copy) order.from = uploadsOf(staged);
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
