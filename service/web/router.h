// The service's HTTP routes. Threads may share it.
#pragma once

#include "service/soap/endpoint.h"

namespace gridgate {

class Router {
public:
    // `url` is the service's public address.
    Router(Core& core, Guard& guard, AuditLog& audit, std::string url);

    http::Response answer(const http::Request& request);

private:
    std::optional<http::Response> openRoute(const http::Request& request);
    http::Response guardedRoute(const http::Request& request, AuditEntry& audit);
    http::Response getUnderV1(const http::Request& request, const Caller& caller,
                              const std::vector<std::string_view>& segments);

    Core& core_;
    Guard& guard_;
    AuditLog& audit_;
    InfoRenderer info_;
    std::string url_;  // ends in a slash
    std::string wsdl_;
    soap::Endpoint finalDialect_;
    soap::Endpoint draftDialect_;
};

}  // namespace gridgate
