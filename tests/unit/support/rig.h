// The service over a scheduler that does what a test tells it, with no threads: each part is stepped by hand.
#pragma once

#include <deque>

#include "service/daemon/service.h"
#include "support/documents.h"
#include "support/stores.h"
#include "support/test_system.h"

namespace gridgate::test {

// Thrown from a scripted answer to end the service at that moment.
struct Crash {};

class ScriptedBackend : public Backend, public Translator {
public:
    // What the scheduler does with a request, and what gridgate hears of it.
    struct Answer {
        Verdict verdict = Verdict::Done;
        bool takesEffect = true;
        bool crashes = false;
        Scope scope = Scope::Scheduler;
        bool isLackOfRoom = false;
    };

    const Capabilities& capabilities() const override { return capabilities_; }
    std::string jobScript(const Launch& launch) const override { return launch.id; }
    std::string reservationText(const ReservationOrder& order) const override { return order.tag; }
    std::vector<ChangeCommand> changeCommands(const Alteration& /*alteration*/) const override { return {}; }
    ReservationAbility& ability() { return capabilities_.reservations.value(); }

    void offerArrays() { capabilities_.hasArrays = true; }

    const Translator& translator() const override { return *this; }
    Result<std::string> submit(const Submission& submission) override;
    Result<Jobs> poll() override { return renamed(whenUp(jobs)); }
    std::string taskId(const std::string& array, int64_t task) const override {
        return std::to_string(parseNumber(array).value() + task - 1);
    }
    std::vector<Status> control(JobAction action, const std::vector<JobHandle>& handles) override;
    Result<std::vector<HostInfo>> hosts() override { return whenUp(hostList); }
    Result<std::vector<QueueInfo>> queues() override { return whenUp(queueList); }
    Status closeHost(const HostHandle& host, const std::string& note) override;
    Status reopenHost(const HostHandle& host) override;
    Result<ReservationInfo> reserve(const ReservationOrder& order) override;
    Status alter(const Alteration& alteration) override;
    Status unreserve(const std::string& nativeId) override;
    Result<Reservations> reservations() override { return whenUp(reservationList); }

    SchedulerJob& enqueue(const std::string& tag);

    bool isDown = false;
    bool countsReservedSlots = false;  // on the host n1
    bool failsToResize = false;        // in the next change, whose new time takes effect all the same
    std::deque<Answer> answers;        // for the next submissions and reservations; after these, they succeed
    Jobs jobs;
    std::vector<Launch> launches;  // all that have been submitted
    std::vector<HostInfo> hostList;
    std::vector<QueueInfo> queueList;
    Reservations reservationList;
    std::vector<ReservationOrder> orders;
    Status controlAnswer;
    Strings controls;  // such as "Cancel 1"

private:
    template <class T>
    Result<T> whenUp(const T& value) const {
        return isDown ? Result<T>(Status{Verdict::TryAgain, "the controller is down"}) : value;
    }

    Status answer(const std::function<void()>& effect);

    Capabilities capabilities_{.name = "scripted",
                               .jobFeatures = {Feature::Reservation, Feature::TotalCPUCount,
                                               Feature::TotalPhysicalMemory, Feature::Gpus, Feature::GpuModel},
                               .actions = {JobAction::Hold, JobAction::Release, JobAction::Requeue, JobAction::Clear},
                               .reservations = ReservationAbility{},
                               .closesHosts = true,
                               .notesOnHosts = true};
    int lastId_ = 0;
};

// Admits every request as `caller`.
struct FixedAuthenticator : Authenticator {
    Caller admit(const Peer& /*peer*/, const Secrets& /*secrets*/, AuditEntry& audit) override {
        audit.identity = caller.identity;
        return caller;
    }

    Caller caller;
};

// Sends the cancels that are due, polls, and stores all that comes of it.
void pollOnce(Service& service);

struct Rig {
    Rig();

    void restart();

    std::string accept(const std::string& owner = "ann", const std::string& extensions = "");
    std::string submitted();
    void dispatch() const { service->dispatcher.task().runNow(); }
    void poll() const { pollOnce(*service); }
    void pollCluster() const { service->cluster.pollClusterNow(); }
    Job job(const std::string& id) const { return *service->jobs.find(id); }

    // Does what the wrapper would, as that scheduler job. False if it loses the claim.
    bool wrapperStarts(const std::string& id, const std::string& nativeId);
    void wrapperEnds(const std::string& id, int status, std::string_view signal = "");

    ReservationInfo reserve(std::string_view resources, std::string_view window = kNinetyMinutes,
                            const std::string& key = "") const;

    TestSystem system;
    Settings settings;
    ScriptedBackend backend;
    FixedAuthenticator authenticator;
    std::shared_ptr<Store> store;
    std::unique_ptr<Service> service;
};

}  // namespace gridgate::test
