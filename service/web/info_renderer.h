// The Info lists as text. An unfiltered list is rendered once for each state of the data and each view of it,
// however many clients ask.
// Threads may share it.
#pragma once

#include "service/core/monitor.h"
#include "service/http/body.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(InfoKind, hosts, jobs, queues, reservations)

enum class InfoFormat {
    Xml,  // the content of the SOAP response element
    Json,
};

struct InfoRequest {
    const Caller& viewer;
    InfoKind kind;
    InfoFormat format;
    InfoFilter filter{};
    Paging paging{};  // for jobs only
    bool withDiagnosis = true;
};

class InfoRenderer {
public:
    explicit InfoRenderer(const Monitor& monitor) : monitor_(monitor) {}

    // Throws Error as Monitor does.
    http::SharedPiece render(const InfoRequest& request);

private:
    struct Rendering {
        std::mutex mutex;
        std::string version;
        http::SharedPiece text;
    };

    using Key = std::tuple<InfoKind, InfoFormat, std::string, std::string, bool>;  // with a user's identity and account

    std::shared_ptr<Rendering> renderingFor(const InfoRequest& request);
    std::string renderAfresh(const InfoRequest& request) const;

    const Monitor& monitor_;
    std::mutex mutex_;
    std::map<Key, std::shared_ptr<Rendering>> renderings_;
};

}  // namespace gridgate
