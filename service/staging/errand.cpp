#include "service/staging/errand.h"

#include <sys/socket.h>

#include "model/json.h"
#include "model/sweep_id.h"
#include "model/url.h"
#include "service/staging/uploads.h"
#include "system/answer.h"

namespace gridgate {

using transfer::Task;

Errand::Errand(const Context& context, const transfer::Policy& policy, JobPtr job, Setback earlier,
               std::stop_token stop)
    : context_(context),
      policy_(policy),
      begun_(job),
      earlier_(std::move(earlier)),
      stop_(std::move(stop)),
      job_(std::move(job)) {}

std::optional<Setback> Errand::run() {
    const bool isInward = job_->subState == SubState::StagingIn;
    try {
        try {
            files_ = stagedFilesOf(context_, *job_);
        } catch (const Error& error) {  // the site's settings have changed under it
            if (error.kind() == ErrorKind::Unavailable) throw;
            if (isInward) record(event::Ended{Outcome::StagingFailed, error.what()});
            if (!isInward) record(event::OutputTried{job_->staging->sent, error.what()});
        }
        if (isInward) stageIn();
        if (!isInward) stageOut();
    } catch (const Setback& setback) {
        return setback;
    } catch (const Interruption&) {
        // So that it writes nothing after the next errand has tidied up.
        if (mover_ && ::shutdown(mover_->socket().get(), SHUT_WR) == 0) mover_->socket().becomesReadable(Seconds(1));
    }
    return std::nullopt;
}

void Errand::stageIn() {
    for (int64_t index = job_->staging->fetched; index < std::ssize(files_); ++index) {
        const StagedFile& staged = files_[index];
        std::string failure;
        if (staged.source) {
            failure = attempt(orderFor(Task::Fetch, index),
                              fmt::format("fetch {} from {}", excerpt(staged.file.text), showable(staged.source->url)));
        } else if (staged.isUploaded && job_->isMember()) {
            failure =
                attempt(orderFor(Task::Copy, index), fmt::format("copy the sweep's {}", excerpt(staged.file.text)));
        } else {
            continue;
        }
        if (!failure.empty()) return record(event::Ended{Outcome::StagingFailed, failure});
        record(event::InputFetched{index});
    }
    record(event::StagedIn{});
    context_.dispatching.nudge();
}

void Errand::stageOut() {
    for (int64_t index = job_->staging->sent; job_->staging->sends && index < std::ssize(files_); ++index) {
        const StagedFile& staged = files_[index];
        if (!staged.target) continue;
        const std::string action =
            fmt::format("send {} to {}", excerpt(staged.file.text), showable(staged.target->url));
        record(event::OutputTried{index, attempt(orderFor(Task::Send, index), action)});
    }
    tidy();
}

void Errand::tidy() {
    std::string failure;
    const auto remove = [&](Task task, int64_t index) {
        const std::string problem = attempt(orderFor(task, index), "remove " + excerpt(files_[index].file.text));
        if (failure.empty()) failure = problem;
    };
    const auto isFetched = [&](const StagedFile& each) { return each.source || (each.isUploaded && job_->isMember()); };
    const auto unfinished =
        std::find_if(files_.begin() + std::min(job_->staging->fetched, std::ssize(files_)), files_.end(), isFetched);
    if (unfinished != files_.end()) remove(Task::Discard, unfinished - files_.begin());
    for (int64_t index = 0; index < std::ssize(files_); ++index) {
        // Outside the job's folder, a file that the job never got to is not its own.
        const bool isTouched = job_->hasRun || files_[index].mountPoint.empty() ||
                               (files_[index].source && index < job_->staging->fetched);
        if (isTouched && mayRemove(files_[index])) remove(Task::Remove, index);
    }
    record(event::StagedOut{failure});
}

// A file may be named several times, and stays unless it has reached every target.
bool Errand::mayRemove(const StagedFile& staged) const {
    const Staging& progress = *job_->staging;
    for (int64_t index = 0; staged.deleteOnTermination && index < std::ssize(files_); ++index) {
        const StagedFile& other = files_[index];
        const bool isSame = other.path == staged.path && other.mountPoint == staged.mountPoint;
        if (isSame && other.target && (index >= progress.sent || isAmong(index, progress.unsent))) return false;
    }
    return staged.deleteOnTermination;
}

transfer::Order Errand::orderFor(Task task, int64_t index) const {
    const StagedFile& staged = files_[index];
    const JobPaths paths{job_->folder};
    transfer::Order order{.task = task,
                          .label = fmt::format("{}_{}{}", job_->id, task == Task::Send ? "out" : "in", index),
                          .journal = paths.journal(),
                          .folder = paths.folderOf(staged),
                          .file = staged.path,
                          .creation = staged.creation,
                          .policy = policy_};
    if (task == Task::Fetch) order.remote = *staged.source;
    if (task == Task::Send) order.remote = *staged.target;
    if (task == Task::Copy) {
        const ConfinedPath shared = sweepsUpload(*job_, staged);
        order.fromFolder = shared.folder;
        order.fromFile = shared.relative;
    }
    return order;
}

std::string Errand::attempt(const transfer::Order& order, const std::string& action) {
    const int64_t most = context_.settings.staging.attempts;
    try {
        perform(order);
        return "";
    } catch (const Error& error) {
        checkWanted();
        const std::string label = nameOf(order.task) + order.label;
        const int64_t failures = (earlier_.label == label ? earlier_.failures : 0) + 1;
        std::string failure = fmt::format("cannot {}: {}", action, excerpt(error.what(), 600));
        if (error.kind() != ErrorKind::Unavailable || most == 1) return failure;
        if (failures >= most) return fmt::format("{} (tried {} times)", failure, failures);
        record(event::StagingNoted{job_->subState,
                                   fmt::format("{}; trying again after attempt {} of {}", failure, failures, most)});
        throw Setback{label, failures};
    }
}

void Errand::perform(const transfer::Order& order) {
    checkWanted();
    const bool movesBytes = order.task != Task::Remove && order.task != Task::Discard;
    Actor& owner = context_.system.as(job_->account);
    if (!movesBytes && !job_->attempted && owner.list(job_->folder).empty()) return;  // nothing of it ever began
    if (!mover_) {
        if (movesBytes) context_.folderOf(*job_).make();
        mover_.emplace(owner.startTransfers()).limitWaitsTo(Seconds(10));
    }
    mover_->send({{toJson(order).dump()}});
    while (!mover_->socket().becomesReadable(Milliseconds(100))) checkWanted();
    std::optional<Message> answer = mover_->receive(kMiB);
    if (!answer) mover_.reset();
    resultsIn(std::move(answer), "gridgate-transfer");
}

void Errand::checkWanted() const {
    const JobPtr job = context_.jobs.find(begun_->id);
    if (stop_.stop_requested() || !job || job->subState != begun_->subState ||
        job->movesFiles() != begun_->movesFiles())
        throw Interruption();
}

void Errand::record(JobEvent event) {
    checkWanted();
    if (JobPtr job = context_.jobs.apply({{job_->id, std::move(event)}}).front()) job_ = std::move(job);
}

}  // namespace gridgate
