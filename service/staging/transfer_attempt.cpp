// The part of a TransferTask that tries one file once, and decides whose fault a failure is.
#include <sys/socket.h>

#include "model/json.h"
#include "model/path_patterns.h"
#include "model/url.h"
#include "service/staging/transfer_task.h"
#include "system/answer.h"
#include "system/web_token.h"
#include "transfer/allow_list.h"

namespace gridgate {

using transfer::Task;

namespace {

// The owner's delegation serves where the job has no login of its own, or only a token that has expired. Gives whether
// a credential that would have been used has expired.
bool addDelegated(Remote& remote, const Delegations& delegations, const Job& job, Time now) {
    if (!isWebScheme(schemeOf(remote.url)) || isPresigned(remote.url)) return false;
    const transfer::ParsedUrl url = transfer::parseUrl(remote.url);
    const std::optional<Time> expiry = expiryOfToken(remote.token);
    const bool hasOwnExpired = expiry && *expiry <= now;
    if (!remote.user.empty() || !url.user.empty() || (!remote.token.empty() && !hasOwnExpired)) return false;
    const DelegatedCredentials delegated = delegations.credentialsFor(job);
    const bool isPrivate = url.scheme == "https" || url.host == "localhost" || url.host == "127.0.0.1";
    if (!isPrivate) return false;
    if (!delegated.token.empty() || !delegated.proxy.empty()) remote.token = delegated.token;
    remote.proxy = delegated.proxy;
    return delegated.needsRenewal || (hasOwnExpired && delegated.token.empty());
}

}  // namespace

Status TransferTask::attempt(transfer::Order order, const std::string& action, std::optional<Time> written) {
    const auto failureOf = [&](const std::string& cause) {
        return fmt::format("cannot {}: {}", action, excerpt(cause, 600));
    };
    const uint64_t renewals = rules_.delegations.renewalsBy(Delegator::of(*job_));
    const Remote own = order.remote;
    std::optional<SiteFault> fault;
    try {
        addDelegated(order.remote, rules_.delegations, *job_, clock_.time());
        fault = perform(order);
    } catch (const Error& error) {
        if (!isWanted()) return {Verdict::TryAgain};
        // The credential may have expired, or have been renewed, while the transfer was under way.
        if (Remote now = own; error.kind() == ErrorKind::Forbidden &&
                              (addDelegated(now, rules_.delegations, *job_, clock_.time()) || now != order.remote))
            return awaitCredential(failureOf(error.what()), renewals);
        fault = siteFaultBehind(order, error);
        const transfer::Place made =
            order.task == Task::Take ? order.from.at(0) : transfer::Place{order.folder, order.file};
        const bool isMissing = !hasWildcard(made.file) || error.kind() == ErrorKind::NotFound;
        if (!fault && written && isMissing && mayYetShow({made.folder, made.file}, *written))
            return retryLater({}, fmt::format("waiting for {} to show (record_grace)", excerpt(made.file)));
        if (!fault) return countFailure(order, failureOf(error.what()), error);
    }
    if (!isWanted()) return {Verdict::TryAgain};
    if (fault) return deferFor({failureOf(fault->reason), fault->fillsShare});
    earlier_.siteFault.reset();
    earlier_.refusedAtRenewal.reset();
    return {};
}

// For a failure of the file or its server.
Status TransferTask::countFailure(const transfer::Order& order, const std::string& failure, const Error& error) {
    if (!isWanted()) return {Verdict::TryAgain};
    const std::optional<int64_t> most = settings_.staging.attempts;
    if (error.kind() != ErrorKind::Unavailable || most == 1) return {Verdict::Refused, failure};
    RetryState retry{.label = nameOf(order.task) + order.label, .failures = 1, .firstFailure = clock_.steadyNow()};
    if (earlier_.label == retry.label)
        std::tie(retry.failures, retry.firstFailure) = std::pair(earlier_.failures + 1, earlier_.firstFailure);
    if (most ? retry.failures >= *most : clock_.steadyNow() - retry.firstFailure >= settings_.staging.patience)
        return {Verdict::Refused, fmt::format("{} (tried {} times)", failure, retry.failures)};
    if (const auto* busy = dynamic_cast<const transfer::ServerBusy*>(&error)) retry.leastDelay = busy->rest();
    const std::string limit = most ? fmt::format(" of {}", *most)
                                   : fmt::format(", for up to {} in all", readable(settings_.staging.patience));
    return retryLater(retry, fmt::format("{}; trying again after attempt {}{}", failure, retry.failures, limit));
}

// The Stager ends the wait as soon as the owner has delegated again.
Status TransferTask::awaitCredential(const std::string& failure, uint64_t renewals) {
    const Seconds waited = clock_.time() - job_->lastMove();
    const std::string note = fmt::format("{}: {}", kAwaitsCredential, failure);
    if (waited >= settings_.giveUpAfter) return {Verdict::Refused, givenUpFor(settings_.giveUpAfter, note)};
    const Seconds left = std::chrono::ceil<Seconds>(settings_.giveUpAfter - waited);
    return retryLater({.leastDelay = left, .refusedAtRenewal = renewals}, note);
}

Status TransferTask::deferFor(const SiteFault& fault) {
    RetryState retry = earlier_;
    if (!retry.siteFault) retry.siteFault.emplace();
    retry.siteFault->noteFailure(clock_.steadyNow());
    retry.leastDelay = fault.fillsShare ? std::chrono::ceil<Seconds>(retry.siteFault->lasted()) : Seconds(0);
    hasGivenUp_ = hasGivenUp_ || retry.siteFault->lasted() >= settings_.giveUpAfter;
    if (hasGivenUp_) return {Verdict::Refused, givenUpFor(settings_.giveUpAfter, fault.reason)};
    return retryLater(std::move(retry), fault.reason, true);
}

Status TransferTask::retryLater(RetryState retry, const std::string& note, bool isSiteFault) {
    record(event::StagingNoted{job_->subState, note, isSiteFault});
    if (isWanted()) retry_ = std::move(retry);
    return {Verdict::TryAgain, note};
}

// An input that has filled the share must not keep it full, so its draft is dropped. If the share is then at least half
// free, the input is too large, and uses up its attempts. Otherwise the site is at fault.
std::optional<TransferTask::SiteFault> TransferTask::makeRoom(transfer::Order order, const Error& error) {
    const auto mentions = [&](int code) { return contains(error.what(), std::generic_category().message(code)); };
    if (job_->subState != SubState::StagingIn || order.creation == CreationFlag::append ||
        !(mentions(ENOSPC) || mentions(EDQUOT)))
        return std::nullopt;
    order.task = Task::Discard;
    try {
        if (std::optional<SiteFault> fault = perform(order)) return fault;
        const DiskSpace space = folders_.as(job_->account).spaceIn(order.folder);
        if (2 * space.free.count < space.total.count) return SiteFault{error.what(), true};
        return std::nullopt;
    } catch (const Error& fault) {
        return SiteFault{fault.what()};
    }
}

std::optional<TransferTask::SiteFault> TransferTask::siteFaultBehind(const transfer::Order& order, const Error& error) {
    if (std::optional<SiteFault> fault = makeRoom(order, error)) return fault;
    try {
        // The URL was allowed when the job was accepted, so staging.allow may be mistyped now. An output does not wait
        // for that to be mended, since its owner can still fetch it from the job's folder.
        if (!order.remote.url.empty() && job_->subState == SubState::StagingIn)
            transfer::checkAllowed(transfer::parseUrl(order.remote.url), policy_);
        folders_.checkAccount(*job_);
    } catch (const Error& fault) {
        return SiteFault{fault.what()};
    }
    if (error.kind() != ErrorKind::Unavailable) return std::nullopt;
    try {
        folders_.as(job_->account).tryWriting(JobPaths{job_->folder}.control());
    } catch (const Error& fault) {
        if (fault.kind() == ErrorKind::Unavailable) return SiteFault{folders_.blame(*job_, fault).reason};
    }
    return std::nullopt;
}

// Whether a file is missing only because the job that made it has ended so recently.
bool TransferTask::mayYetShow(const ConfinedPath& file, Time written) const {
    const Seconds age = clock_.time() - written;
    if (!rules_.outputsMayLag || age < Seconds(0) || age >= settings_.recordGrace) return false;
    try {
        folders_.as(job_->account).factsInside(file);
        return false;
    } catch (const Error& error) {
        return error.kind() == ErrorKind::NotFound;
    }
}

// False if the order only removes a file, and the job has no folder in which there could be one.
bool TransferTask::startHelper(const transfer::Order& order) {
    const bool movesBytes = order.task != Task::Remove && order.task != Task::Discard;
    folders_.confirm(*job_);
    UserAccess& owner = folders_.as(job_->account);
    if (!movesBytes && !job_->attempted && owner.list(job_->folder).empty()) return false;
    if (helper_) return true;
    if (movesBytes) folders_.makeFolderOf(*job_);
    helper_.emplace(owner.startTransfers()).limitWaitsTo(Seconds(10));
    return true;
}

std::optional<TransferTask::SiteFault> TransferTask::perform(const transfer::Order& order) {
    if (!isWanted()) return std::nullopt;
    try {
        if (!startHelper(order)) return std::nullopt;
    } catch (const Error& error) {
        const Status blame = folders_.blame(*job_, error);
        if (blame.verdict == Verdict::Refused) throw;
        return SiteFault{blame.reason};
    }
    helper_->send({{toJson(order).dump()}});
    if (std::optional<SiteFault> fault = awaitAnswer(); fault || !isWanted()) return fault;
    std::optional<Message> answer = helper_->receive(kMiB);
    if (!answer) helper_.reset();
    const Strings busy = resultsIn(std::move(answer), "gridgate-transfer").words;
    if (!busy.empty()) throw transfer::ServerBusy(busy.front(), Seconds(parseNumber(busy.back()).value_or(0)));
    return std::nullopt;
}

// A transfer may take hours, so it has no deadline. One whose folder hangs gives up its place.
std::optional<TransferTask::SiteFault> TransferTask::awaitAnswer() {
    constexpr Seconds kLookAtFolderEvery(20);
    const Descriptor& socket = helper_->socket();
    for (Moment looked = clock_.steadyNow(); !socket.becomesReadable(Milliseconds(100));) {
        if (!isWanted()) {
            // Wait for the helper to stop, so that it writes nothing after the job's next task has tidied up.
            if (::shutdown(socket.get(), SHUT_WR) == 0) socket.becomesReadable(Seconds(1));
            return std::nullopt;
        }
        if (clock_.steadyNow() - looked < kLookAtFolderEvery) continue;
        try {
            folders_.as(job_->account).spaceIn(job_->folder);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) return SiteFault{folders_.blame(*job_, error).reason};
        }
        looked = clock_.steadyNow();
    }
    return std::nullopt;
}

}  // namespace gridgate
