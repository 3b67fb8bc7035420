// The service, as the client's commands see it: the client library in bes/, with the project's own records and errors.
// Every function throws Error, both for the service's faults and when it cannot be reached.
#pragma once

#include <functional>
#include <memory>

#include "client/credentials.h"
#include "model/availability.h"
#include "model/health.h"
#include "model/json.h"
#include "model/reservation_request.h"
#include "model/usage.h"
#include "xml/element.h"

namespace gridgate::bes {
class Client;
}  // namespace gridgate::bes

namespace gridgate::client {

// What an operation on a list says about one activity.
struct ActivityAnswer {
    std::string id;
    JobInfo status;  // what an ActivityStatus carries
    std::optional<Error> error;

    bool isSettled() const { return error || status.subState == SubState::Ended; }
    std::string state() const;  // for people
};

struct ServiceDescription {
    std::string text;
    bool isAccepting = false;
};

// `path` is already escaped.
std::string fileRoute(const std::string& id, const std::string& path);
std::string streamRoute(const std::string& id, bool standardError);

class Service {
public:
    // Finds the URL and the credentials, and does so again whenever the service seems to be restarting.
    explicit Service(const ServiceAddress& address);
    ~Service();

    const std::string& url() const;
    ServiceDescription describe();

    // Without a key, one is made up, so that the request is safe to repeat.
    std::string createActivity(const xml::Element& definition, const std::string& key = "");
    std::string rerun(const std::string& id, bool onlyFailed, const std::string& key);
    ReservationInfo createReservation(const xml::Element& definition, const std::string& key = "");
    ReservationInfo changeReservation(const std::string& id, const ReservationChange& change);
    Availability availability(const xml::Element& definition, const Span& span);
    void cancelReservation(const std::string& id, bool force);

    // Makes the checks of createActivity(), and creates nothing.
    void tryActivity(const xml::Element& definition);
    StartEstimate estimateStart(const xml::Element& definition, const std::string& key);

    // These answer once for each id, in order. The answer to a Cancel has no status.
    std::vector<ActivityAnswer> statuses(const Strings& ids);
    std::vector<ActivityAnswer> waitFor(const Strings& ids, Seconds longest);
    std::vector<ActivityAnswer> control(JobAction action, const Strings& ids);
    std::vector<ActivityAnswer> remove(const Strings& ids);
    std::vector<ActivityAnswer> yield(const Strings& ids, const std::string& other, std::optional<Seconds> grace);

    // For the four kinds of Info, as declared below.
    template <class Info>
    Listing<Info> list(const InfoFilter& filter);

    JobPage pageOfJobs(const InfoFilter& filter, const Paging& paging);
    UsagePage usage(const UsageQuery& query);
    Explanation explain(const std::string& id);
    EventLog events(const std::string& id);
    HealthSummary health();

    // Empty if it is no sweep.
    std::vector<ActivityAnswer> membersOf(const std::string& id);

    // Gives `sink` the body of a GET, from that byte on. False if it has fewer.
    bool download(const std::string& route, const std::function<void(std::string_view)>& sink, int64_t offset = 0);

    void upload(const std::string& route, const std::string& header, std::string_view bytes);

    // Each gives the reply of a JSON route.
    Json read(const std::string& route);
    Json send(bes::JsonMethod method, const std::string& route, const Json& body = Json::object());

private:
    bes::Connection& connection() const;

    std::unique_ptr<bes::Client> client_;
};

template <>
Listing<HostInfo> Service::list(const InfoFilter& filter);
template <>
Listing<JobInfo> Service::list(const InfoFilter& filter);
template <>
Listing<QueueInfo> Service::list(const InfoFilter& filter);
template <>
Listing<ReservationInfo> Service::list(const InfoFilter& filter);

}  // namespace gridgate::client
