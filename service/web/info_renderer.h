// The Info lists as text. An unfiltered list is rendered once for each state of the data, however many clients ask.
// Threads may share it.
#pragma once

#include "service/core/monitor.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(InfoKind, hosts, jobs, queues, reservations)

enum class InfoFormat {
    Xml,  // the content of the SOAP response element
    Json,
};

class InfoRenderer {
public:
    explicit InfoRenderer(const Monitor& monitor) : monitor_(monitor) {}

    // Throws Error as Monitor does.
    std::shared_ptr<const std::string> render(InfoKind kind, InfoFormat format, const InfoFilter& filter);

private:
    struct Rendering {
        std::mutex mutex;
        std::string version;
        std::shared_ptr<const std::string> text;
    };

    std::string renderAfresh(InfoKind kind, InfoFormat format, const InfoFilter& filter) const;

    const Monitor& monitor_;
    Rendering renderings_[4][2];  // by kind and format
};

}  // namespace gridgate
