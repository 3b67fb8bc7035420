#include "service/staging/errand.h"

#include <sys/socket.h>

#include "model/json.h"
#include "model/sweep_id.h"
#include "model/url.h"
#include "service/core/unstarted.h"
#include "service/staging/uploads.h"
#include "system/answer.h"
#include "transfer/allow_list.h"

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
            const std::string failure = deferFor({error.what()});
            if (isInward) record(endUnstarted(context_, *job_, {Outcome::NotRun, failure}));
            if (!isInward) record(event::OutputTried{job_->staging->sent, failure});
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
        if (!failure.empty())
            return record(
                endUnstarted(context_, *job_, {hasGivenUp_ ? Outcome::NotRun : Outcome::StagingFailed, failure}));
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
    const auto failureOf = [&](const std::string& cause) {
        return fmt::format("cannot {}: {}", action, excerpt(cause, 600));
    };
    try {
        try {
            perform(order);
            earlier_.siteFault.reset();
            return "";
        } catch (const Error& error) {
            checkWanted();
            checkSite(order, error);
            if (order.task == Task::Send) awaitOutput(order);
            throw;
        }
    } catch (const SiteFault& fault) {
        return deferFor({failureOf(fault.reason), fault.fillsShare});
    } catch (const Error& error) {
        const std::string label = nameOf(order.task) + order.label;
        const int64_t failures = (earlier_.label == label ? earlier_.failures : 0) + 1;
        std::string failure = failureOf(error.what());
        if (error.kind() != ErrorKind::Unavailable || most == 1) return failure;
        if (failures >= most) return fmt::format("{} (tried {} times)", failure, failures);
        record(event::StagingNoted{job_->subState,
                                   fmt::format("{}; trying again after attempt {} of {}", failure, failures, most)});
        const auto* busy = dynamic_cast<const transfer::ServerBusy*>(&error);
        throw Setback{label, failures, busy != nullptr ? busy->rest() : Seconds(0)};
    }
}

// An input that has filled the share must not keep it full, so its draft is dropped. If the share is then at least half
// free, the input is too large, and uses up its attempts. Otherwise this throws SiteFault.
void Errand::makeRoom(transfer::Order order, const Error& error) {
    const auto mentions = [&](int code) { return contains(error.what(), std::generic_category().message(code)); };
    if (job_->subState != SubState::StagingIn || order.creation == CreationFlag::append ||
        !(mentions(ENOSPC) || mentions(EDQUOT)))
        return;
    order.task = Task::Discard;
    DiskSpace space;
    try {
        perform(order);
        space = context_.system.as(job_->account).spaceIn(order.folder);
    } catch (const Error& fault) {
        throw SiteFault{fault.what()};
    }
    if (2 * space.free.count < space.total.count) throw SiteFault{error.what(), true};
}

// Throws SiteFault if the failure of a transfer may have come from the site.
void Errand::checkSite(const transfer::Order& order, const Error& error) {
    makeRoom(order, error);
    try {
        // It was allowed when the job was accepted, so the setting may be mistyped. An output can still be fetched.
        if (!order.remote.url.empty() && job_->subState == SubState::StagingIn)
            transfer::checkAllowed(transfer::parseUrl(order.remote.url), policy_);
        context_.share.checkAccount(*job_);
    } catch (const Error& fault) {
        throw SiteFault{fault.what()};
    }
    if (error.kind() != ErrorKind::Unavailable) return;
    try {
        context_.system.as(job_->account).tryWriting(JobPaths{job_->folder}.control());
    } catch (const Error& fault) {
        if (fault.kind() == ErrorKind::Unavailable) throw SiteFault{context_.share.blame(*job_, fault).reason};
    }
}

// A file that another host has written may take a while to show here.
void Errand::awaitOutput(const transfer::Order& order) {
    const Seconds age = context_.now() - job_->ended.value_or(Time{});
    if (context_.backend.capabilities().isEmbedded || age < Seconds(0) || age >= context_.settings.recordGrace) return;
    try {
        context_.system.as(job_->account).factsInside({order.folder, order.file});
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) return;
        record(event::StagingNoted{job_->subState,
                                   fmt::format("waiting for {} to show (record_grace)", excerpt(order.file))});
        throw Setback{};
    }
}

// Throws the Setback, unless the fault has lasted until give_up_after.
std::string Errand::deferFor(const SiteFault& fault) {
    Setback setback = earlier_;
    if (!setback.siteFault) setback.siteFault.emplace();
    setback.siteFault->noteFailure(context_.system.steadyNow());
    setback.rest = fault.fillsShare ? std::chrono::ceil<Seconds>(setback.siteFault->lasted()) : Seconds(0);
    hasGivenUp_ = hasGivenUp_ || setback.siteFault->lasted() >= context_.settings.giveUpAfter;
    if (hasGivenUp_) return givenUpFor(context_.settings.giveUpAfter, fault.reason);
    record(event::StagingNoted{job_->subState, fault.reason, true});
    throw Setback(setback);
}

// False if there is nothing for it to do.
bool Errand::startMover(const transfer::Order& order) {
    const bool movesBytes = order.task != Task::Remove && order.task != Task::Discard;
    try {
        context_.share.confirm(*job_);
        Actor& owner = context_.system.as(job_->account);
        if (!movesBytes && !job_->attempted && owner.list(job_->folder).empty()) return false;  // it never began
        if (mover_) return true;
        if (movesBytes) context_.share.makeFolderOf(*job_);
        mover_.emplace(owner.startTransfers()).limitWaitsTo(Seconds(10));
        return true;
    } catch (const Error& error) {
        const Status blame = context_.share.blame(*job_, error);
        if (blame.verdict == Verdict::Refused) throw;
        throw SiteFault{blame.reason};
    }
}

void Errand::perform(const transfer::Order& order) {
    constexpr Seconds kLookAtFolderEvery(20);
    checkWanted();
    if (!startMover(order)) return;
    mover_->send({{toJson(order).dump()}});
    // A transfer may take hours, so it has no deadline. One whose folder hangs gives up its place.
    for (Moment looked = context_.system.steadyNow(); !mover_->socket().becomesReadable(Milliseconds(100));) {
        checkWanted();
        if (context_.system.steadyNow() - looked < kLookAtFolderEvery) continue;
        try {
            context_.system.as(job_->account).spaceIn(job_->folder);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw SiteFault{context_.share.blame(*job_, error).reason};
        }
        looked = context_.system.steadyNow();
    }
    std::optional<Message> answer = mover_->receive(kMiB);
    if (!answer) mover_.reset();
    const Strings busy = resultsIn(std::move(answer), "gridgate-transfer").words;
    if (!busy.empty()) throw transfer::ServerBusy(busy.front(), Seconds(parseNumber(busy.back()).value_or(0)));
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
