// OpenPBS and PBS Professional, through their commands. docs/pbs.md says which, and what is unconfirmed about them.
#pragma once

#include "backends/command/command_backend.h"
#include "backends/pbs/host_parser.h"
#include "backends/pbs/translator.h"
#include "system/mutex.h"

namespace gridgate::pbs {

class PbsBackend : public CommandBackend {
public:
    PbsBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }
    Status checkSetup() const override;
    std::optional<Status> checkRight(OperatorRight right) override;
    std::string jobKey(const std::string& nativeId) const override;
    std::string taskId(const std::string& array, int64_t task) const override;
    bool canHold(const std::string& nativeId) const override;
    Status closeHost(const HostHandle& host, const std::string& note) override;
    Status reopenHost(const HostHandle& host) override;

private:
    using Parser = Parsed<Attributes> (*)(std::string_view);

    bool mayBeJobId(std::string_view text) const override;
    Invocation submitCommand(const Submission& submission) const override;
    std::optional<std::string> submittedId(const Reply& reply) const override;
    Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) override;
    Result<std::string> makeReservation(const ReservationOrder& order) override;
    Status removeReservation(const std::string& nativeId) override;
    Status verdictOnChange(const Reply& reply) const override;

    Jobs listJobs() override { return listOwn("", {}); }
    Jobs listOwn(const std::string& account, const Strings& nativeIds) override;
    Jobs listEnded(const std::vector<JobHandle>& jobs, const std::string& account) override;
    std::vector<HostInfo> listHosts() override;
    std::vector<QueueInfo> listQueues() override;
    Reservations listReservations() override;

    // These three run as the account, or if it is empty as the operator.
    std::vector<Attributes> listAll(const Strings& command, Parser parse, const std::string& account = "");
    std::vector<Attributes> listNamed(Strings command, const Strings& ids, Parser parse,
                                      const std::string& account = "") const;
    std::vector<Attributes> withoutForgeries(std::vector<Attributes> listed, const Strings& command, Parser parse,
                                             const std::string& account = "") const;
    void spellOutOurArrays(std::vector<Attributes>& listed, const std::string& account) const;
    Result<std::vector<Attributes>> jobsNamed(const Strings& nativeIds) const;
    bool isInPhase(const std::string& nativeId, Phase phase) const;
    std::map<std::string, int64_t> cpusReservedIn(const Interval& window);

    Status requeue(const Strings& nativeIds) const;
    Status clear(const Strings& nativeIds) const;
    Status clearOwnHolds(const Strings& nativeIds) const;
    Status releaseAsManager(const Strings& nativeIds) const;

    const Settings& settings_;
    System& system_;
    PbsTranslator translator_;

    Mutex vnodesMutex_;
    HostsOfVnodes hostsOfVnodes_ GUARDED_BY(vnodesMutex_);  // as last listed
    HostsOfArrays hostsOfArrays_ GUARDED_BY(vnodesMutex_);
};

}  // namespace gridgate::pbs
