// The service's HTTP routes. Threads may share it.
#pragma once

#include "service/soap/endpoint.h"
#include "service/web/browser.h"
#include "system/latencies.h"

namespace gridgate {

class Router {
public:
    // `url` is the service's public address.
    Router(Core& core, Guard& guard, AuditLog& audit, std::string url);

    http::Response answer(const http::Request& request);

private:
    std::optional<http::Response> openRoute(const http::Request& request);
    http::Response guardedRoute(const http::Request& request, AuditEntry& audit);
    http::Response read(const http::Request& request, AuditEntry& audit);
    std::optional<http::Response> readOfService(const http::Request& request, const Caller& caller, bool hasPass);
    std::optional<http::Response> readOfJob(const Caller& caller, const std::string& id, std::string_view part) const;

    Core& core_;
    Guard& guard_;
    AuditLog& audit_;
    InfoRenderer info_;
    std::string url_;  // ends in a slash
    std::string wsdl_;
    soap::Endpoint finalDialect_;
    soap::Endpoint draftDialect_;
    PassCarrier passes_;
    Latencies latencies_;
};

}  // namespace gridgate
