// A typed client of a gridgate service, with one function for each operation of its WSDL.
//
//     gridgate::bes::Client client({"https://gate.example.org:19000/", credentials});
//     const std::string id = client.createActivity(jsdl);
//     const auto result = client.waitForActivities({id}, std::chrono::minutes(1)).front();
//
// Every operation throws Fault if the service refuses it, and one of the other errors in error.h if there is no answer
// that can be read. Every operation is safe to repeat, and connection.h says when the client does so by itself.
// All text is UTF-8. A Client is for one thread at a time; separate Clients share nothing.
#pragma once

#include <optional>
#include <vector>

#include "gridgate/bes/connection.h"
#include "gridgate/bes/error.h"
#include "gridgate/bes/types.h"

namespace gridgate::bes {

using Ids = std::vector<std::string>;

// What an operation on a list says about one activity. There is one for each id, in the order of the ids, and a fault
// in one does not fail the call.
struct ActivityResult {
    std::string id{};
    std::optional<ActivityStatus> status{};  // if there is no fault; a fault about a wrong state may have it too
    std::optional<Fault> fault{};
};

struct TerminateResult {
    std::string id{};
    std::optional<Fault> fault{};  // without one, the activity is cancelled or is being cancelled
};

struct DocumentResult {
    std::string id{};
    std::string jsdl{};  // if there is no fault; it can be submitted again, but staging credentials are left out
    std::optional<Fault> fault{};
};

struct YieldTerms {
    std::string forActivity{};                    // release the jobs when this one has started
    std::optional<std::chrono::seconds> grace{};  // between SIGUSR1 and the requeue; by default the site's
};

class Client {
public:
    // These do not connect yet. They throw ArgumentError if the endpoint cannot be used.
    explicit Client(const Endpoint& endpoint, const TimeLimits& limits = {}) : connection_(endpoint, limits) {}
    explicit Client(Connection connection) : connection_(std::move(connection)) {}

    // For a job's files.
    Connection& connection() { return connection_; }

    // ===== Jobs =====

    // Gives the new activity's id, once the job is stored. `jsdl` is the text of a document, and is sent as it is; it
    // is an ArgumentError if that is not one element in UTF-8. A repeat with the same key gives the same activity.
    // Without a key one is made up, which covers the client's own retries but not the caller's.
    std::string createActivity(std::string_view jsdl, const std::string& key = {});

    std::vector<ActivityResult> getActivityStatuses(const Ids& ids);

    // Returns when all have ended, or after `timeout`, which may be an hour at most. It returns early if the service
    // has no room for another waiting request, so call it in a loop.
    std::vector<ActivityResult> waitForActivities(const Ids& ids, std::chrono::seconds timeout);

    std::vector<DocumentResult> getActivityDocuments(const Ids& ids);

    // Makes a new activity of one that has ended, and gives its id. With `onlyFailed`, a sweep's members that have
    // succeeded are left out. `key` is as for createActivity().
    std::string rerunActivity(const std::string& id, bool onlyFailed = false, const std::string& key = "");

    // What the scheduler would be given for a JSDL or ARDL document. Nothing is created.
    Translation translate(std::string_view document);

    // ===== Control =====

    std::vector<TerminateResult> terminateActivities(const Ids& ids);

    // Removes the jobs with their files. One that has not ended is cancelled first, and goes once it has.
    std::vector<ActivityResult> deleteActivities(const Ids& ids);

    std::vector<ActivityResult> holdActivities(const Ids& ids);
    std::vector<ActivityResult> releaseActivities(const Ids& ids);
    std::vector<ActivityResult> suspendActivities(const Ids& ids);
    std::vector<ActivityResult> resumeActivities(const Ids& ids);

    // Asks for running Rerunnable jobs to be requeued and held. explainActivity() shows how far that has come.
    std::vector<ActivityResult> yieldActivities(const Ids& ids, const YieldTerms& terms = {});

    // Makes the checks of createActivity(), creates nothing, and guesses when the job would start.
    StartEstimate estimateStart(std::string_view jsdl, const std::string& key = {});

    // ===== Reservations =====

    // Gives what was granted; `*ReservationName` is the id. `ardl` and `key` are as for createActivity().
    ReservationInfo createReservation(std::string_view ardl, const std::string& key = {});

    // The windows in which it would fit. Without the two times, the document's own are searched.
    Availability getAvailability(std::string_view ardl, std::optional<time_t> from = {},
                                 std::optional<time_t> until = {});

    // After a ReservationRefused fault it is as it was.
    ReservationInfo changeReservation(const ReservationChange& change);

    // While jobs use the reservation this is a ReservationInUse fault, unless `force` cancels them too.
    ReservationInfo cancelReservation(const std::string& id, bool force = false);

    // ===== Monitoring =====

    // A record must match one value from each list of the filter that has any.
    HostList getHostInfo(const Filter& filter = {});
    JobList getJobInfo(const JobFilter& filter = {});
    QueueList getQueueInfo(const Filter& filter = {});
    ReservationList getReservationInfo(const Filter& filter = {});

    // While the page has a Cursor, ask again with it.
    UsagePage getUsage(const UsageQuery& query);

    // These two also take the scheduler's id of a job.
    Explanation explainActivity(const std::string& id);
    EventLog getActivityEvents(const std::string& id);

    Health getHealth();

    // The filter says which of the two long lists to include. By default neither is.
    FactoryAttributes getFactoryAttributes(const BasicFilter& filter = {});

    // ===== For the service's admins =====

    void stopAcceptingNewActivities();
    void startAcceptingNewActivities();

private:
    Connection connection_;
};

}  // namespace gridgate::bes
