// The service, as the client's commands see it. Its faults are thrown as Error.
#pragma once

#include "client/transport.h"
#include "model/info.h"
#include "xml/writer.h"

namespace gridgate::client {

struct ActivityAnswer {
    std::string id;
    JobInfo status;  // what an ActivityStatus carries
    std::optional<Error> error;
};

class Service {
public:
    using Content = std::function<void(xml::Writer&)>;

    explicit Service(const ServiceAddress& address);

    // Gives the response element. `operation` has one of the envelope's prefixes, or else is an Info operation.
    xml::Element call(const std::string& operation, const Content& content, Seconds patience = Seconds(300));

    // For the operations that answer once for each activity.
    std::vector<ActivityAnswer> callFor(const std::string& operation, const Strings& ids,
                                        std::optional<Seconds> timeout = {});

    // Copies the body of a GET to a stream, and gives its size.
    size_t download(const std::string& path, std::FILE* to);

private:
    int postUntilAnswered(const std::string& request, Seconds patience, std::string& reply);

    ServiceAddress address_;
    std::unique_ptr<Transport> transport_;
};

}  // namespace gridgate::client
