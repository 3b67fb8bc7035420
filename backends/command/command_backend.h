// The part that is the same for every scheduler that is driven by commands: it runs them, and decides what a doubtful
// answer means. A scheduler's own class says which commands, and which parsers read their output.
#pragma once

#include "backends/backend.h"
#include "backends/command/executor.h"
#include "backends/command/parsed.h"
#include "system/mutex.h"

namespace gridgate {

class CommandBackend : public Backend {
public:
    Result<std::string> submit(const Submission& submission) final;
    std::optional<Status> dryRun(const Submission& submission) final;
    std::vector<Status> control(JobAction action, const std::vector<JobHandle>& jobs) final;
    Result<ReservationInfo> reserve(const ReservationOrder& order) final;
    Status alter(const Alteration& alteration) final;
    Status unreserve(const std::string& nativeId) final;

    Status checkSetup() const override { return executor_.checkSetup(); }
    Histograms commandLatencies() const final { return executor_.latencies(); }
    Result<Jobs> poll() final;
    Result<Jobs> findTagged(const std::string& account) final;
    Result<Jobs> lookUp(const std::string& account, const Strings& nativeIds) final;
    Result<Jobs> finalRecords(const std::vector<JobHandle>& jobs, const std::string& account) final;
    Result<std::vector<HostInfo>> hosts() final;
    Result<std::vector<QueueInfo>> queues() final;
    Result<Reservations> reservations() final;

protected:
    CommandBackend(const Settings& settings, System& system, CommandProfile profile)
        : executor_(settings, system, std::move(profile)) {}

    // Whether the scheduler's commands would take it for one job's id. A job's owner can forge the id in its claim.
    virtual bool mayBeJobId(std::string_view text) const = 0;

    // The driver runs it as the job's account.
    virtual Invocation submitCommand(const Submission& submission) const = 0;

    // What makes that command only check the job. Empty if nothing does.
    virtual Strings dryRunFlags() const { return {}; }

    // The id in the command's usual answer.
    virtual std::optional<std::string> submittedId(const Reply& reply) const = 0;

    // The id that one word stands for, in an answer that a site's wrapper has reworded.
    virtual std::optional<std::string> idFromWord(const std::string& word) const {
        return mayBeJobId(word) ? std::optional(word) : std::nullopt;
    }

    // For jobs of one account.
    virtual Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) = 0;

    // Gives the reservation's id; the driver then reads it back.
    virtual Result<std::string> makeReservation(const ReservationOrder& order) = 0;
    virtual Status removeReservation(const std::string& nativeId) = 0;

    // For a scheduler whose exit status does not say whether it has made the change.
    virtual Status verdictOnChange(const Reply& reply) const { return Status(reply); }

    // These throw Error if they cannot answer.
    virtual Jobs listJobs() = 0;
    virtual Jobs listOwn(const std::string& account, const Strings& nativeIds) = 0;  // as that account; all if no ids
    virtual Jobs listEnded(const std::vector<JobHandle>& /*jobs*/, const std::string& /*account*/) { return {}; }
    virtual std::vector<HostInfo> listHosts() = 0;
    virtual std::vector<QueueInfo> listQueues() = 0;
    virtual Reservations listReservations() = 0;

    Reply run(const Invocation& invocation) const { return executor_.run(invocation); }
    std::string operatorName() const { return executor_.operatorName(); }
    const Zone& zone() const { return executor_.zone(); }

    // Completes a submit command: the file's path becomes its last argument if the site wants that, and otherwise the
    // file's text becomes its input. `inputWord` is the argument that stands for the input, if the command needs one.
    Invocation withFile(Strings command, const Path& file, const std::string& text,
                        const char* inputWord = nullptr) const;

    // Runs a command that lists something, and parses its Reply. Throws Error if it fails, or if its output has neither
    // records nor a sign that there are none: a failed listing is never an empty one.
    template <class Parse>
    auto list(const Invocation& invocation, Parse parse) {
        const Reply reply = run(invocation);
        auto parsed = parse(reply);
        checkListing(invocation, reply, !parsed.records.empty(), parsed.saysEmpty, parsed.unreadable);
        return std::move(parsed.records);
    }

    // The id that a command printed, if it did, whatever became of the command afterwards.
    static Result<std::string> idOrFailure(const std::optional<std::string>& id, const Reply& reply,
                                           std::string_view program);

private:
    void checkListing(const Invocation& invocation, const Reply& reply, bool hasRecords, bool saysEmpty,
                      const Strings& unreadable);
    std::optional<std::string> rewordedId(const Reply& reply) const;
    std::vector<Status> controlSome(JobAction action, const std::string& account, const Strings& nativeIds);

    CommandExecutor executor_;
    Mutex reportedMutex_;
    std::set<std::string> reported_ GUARDED_BY(reportedMutex_);  // unreadable records, which are logged once
};

}  // namespace gridgate
