// Answers SOAP requests: parses the envelope once, admits the caller, and picks the operation by the body's element.
// Threads may share it.
#pragma once

#include "protocol/namespaces.h"
#include "service/auth/guard.h"
#include "service/core/core.h"
#include "service/http/message.h"
#include "service/web/info_renderer.h"

namespace gridgate::soap {

constexpr const char* kXmlType = "text/xml; charset=utf-8";

class Endpoint {
public:
    Endpoint(Core& core, InfoRenderer& info, Guard& guard, std::string url, protocol::Dialect dialect)
        : core_(core), info_(info), guard_(guard), url_(std::move(url)), dialect_(dialect) {}

    // Anything that goes wrong comes back as a fault.
    http::Response answer(const http::Request& request, AuditEntry& audit) const;

private:
    Core& core_;
    InfoRenderer& info_;
    Guard& guard_;
    std::string url_;
    protocol::Dialect dialect_;
};

}  // namespace gridgate::soap
