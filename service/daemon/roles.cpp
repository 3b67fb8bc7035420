#include "service/daemon/roles.h"

#include "service/soap/endpoint.h"
#include "system/fenced_system.h"

namespace gridgate {
namespace {

// A load balancer that passes TLS through chooses a gateway only for a new connection.
void nameRole(http::Response& response, std::string_view role) {
    response.headers.push_back(fmt::format("Gridgate-Role: {}", role));
    response.isLast = role != "leader";
}

bool isSoap(const http::Request& request) {
    return request.method == "POST" && !request.path.starts_with("/v1/") && !request.path.starts_with("/arex");
}

class Refusal : public http::Exchange {
public:
    Refusal(const http::Request& request, std::string_view role, std::string why)
        : request_(request), role_(role), error_(ErrorKind::Unavailable, Problem{std::move(why)}) {}

    http::Step begin() override { return refuse(error_); }

    http::Response refuse(const std::exception& /*error*/) override {
        if (isSoap(request_)) return {503, http::kXmlType, soap::envelopeWith(error_)};
        if (request_.path == "/healthz") return {.status = 503, .body = fmt::format("{}\n", error_.what())};
        return http::errorResponse(503, error_);
    }

    void amend(http::Response& response) override { nameRole(response, role_); }

private:
    const http::Request& request_;
    const std::string_view role_;
    const Error error_;
};

class Led : public http::Exchange {
public:
    Led(const Lead& lead, const std::atomic<bool>& isHandingOver, bool mayWrite, std::unique_ptr<http::Exchange> inner)
        : lead_(lead), isHandingOver_(isHandingOver), mayWrite_(mayWrite), inner_(std::move(inner)) {}

    http::Step begin() override { return inner_->begin(); }
    http::Response refuse(const std::exception& error) override { return inner_->refuse(error); }

    void amend(http::Response& response) override {
        const bool leads = lead_.isHeld();
        response.hangsUp = mayWrite_ && !leads;
        const bool sendsOn = isHandingOver_ && response.status == 503;
        nameRole(response, !leads ? "cut-off" : sendsOn ? "standby" : "leader");
    }

private:
    const Lead& lead_;
    const std::atomic<bool>& isHandingOver_;
    const bool mayWrite_;
    const std::unique_ptr<http::Exchange> inner_;
};

}  // namespace

http::Handler asStandby(std::function<std::string()> why) {
    return [why = std::move(why)](const http::Request& request) {
        return std::make_unique<Refusal>(request, "standby", why());
    };
}

// Only its body shows whether a SOAP request reads or writes, so that is left to the API.
http::Handler asLeader(const Lead& lead, const std::atomic<bool>& isHandingOver, http::Handler handler) {
    return [&lead, &isHandingOver,
            handler = std::move(handler)](const http::Request& request) -> std::unique_ptr<http::Exchange> {
        const bool leads = lead.isHeld();
        if (!leads && !request.onlyReads() && !isSoap(request))
            return std::make_unique<Refusal>(request, "cut-off", kCutOff);
        return std::make_unique<Led>(lead, isHandingOver, leads && !request.onlyReads(), handler(request));
    };
}

}  // namespace gridgate
