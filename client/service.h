// The service, as the client's commands see it. Its faults are thrown as Error.
#pragma once

#include "client/transport.h"
#include "model/info.h"
#include "protocol/record_xml.h"
#include "xml/writer.h"

namespace gridgate::client {

struct ActivityAnswer {
    std::string id;
    JobInfo status;  // what an ActivityStatus carries
    std::optional<Error> error;

    bool isSettled() const { return error || status.subState == SubState::Ended; }
    std::string state() const;  // for people
};

// `path` is already escaped.
std::string fileRoute(const std::string& id, const std::string& path);
std::string streamRoute(const std::string& id, bool standardError);

class Service {
public:
    using Content = std::function<void(xml::Writer&)>;

    explicit Service(const ServiceAddress& address);

    // Gives the response element. `operation` has one of the envelope's prefixes, or else is an Info operation.
    xml::Element call(const std::string& operation, const Content& content, Seconds patience = Seconds(300));

    // For the operations that answer once for each activity.
    std::vector<ActivityAnswer> callFor(const std::string& operation, const Strings& ids, const Content& more = {});

    const std::string& url() const { return transport_->url(); }
    void writeReference(xml::Writer& out, std::string_view name, const std::string& id) const;

    // Without a key, one is made up, so that the request is safe to repeat.
    std::string createActivity(const xml::Element& definition, const std::string& key = "");
    ReservationInfo createReservation(const xml::Element& definition, const std::string& key = "");

    std::vector<ActivityAnswer> waitFor(const Strings& ids, Seconds longest);
    std::vector<ActivityAnswer> control(JobAction action, const Strings& ids);
    void cancelReservation(const std::string& id, bool force);

    template <class Info>
    Listing<Info> list(const InfoFilter& filter) {
        Listing<Info> listing;
        protocol::readMember(
            call(fmt::format("Get{}", Info::kName), [&](xml::Writer& out) { protocol::writeMembers(out, filter); }),
            listing);
        return listing;
    }

    // Empty if it is no sweep.
    std::vector<ActivityAnswer> membersOf(const std::string& id);

    // Gives `sink` the body of a GET, from that byte on. False if it has fewer.
    bool download(const std::string& route, const std::function<void(std::string_view)>& sink, int64_t offset = 0);

    void upload(const std::string& route, const std::string& header, std::string_view bytes);

private:
    int untilAnswered(const std::function<int(const Transport::Sink&)>& request, std::string& reply);

    ServiceAddress address_;
    std::unique_ptr<Transport> transport_;
};

}  // namespace gridgate::client
