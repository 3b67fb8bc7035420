// Single HTTP requests to one endpoint, with gSOAP's engine. For one thread. This header is not installed.
#pragma once

#include "gridgate/bes/connection.h"
#include "gridgate/bes/context.h"

namespace gridgate::bes {

class Transport {
public:
    using Sink = Connection::Sink;

    // Does not connect yet. Throws ArgumentError if the endpoint's files cannot be used.
    Transport(Endpoint endpoint, const TimeLimits& limits);
    Transport(const Transport&) = delete;  // the engine's callbacks point at it
    ~Transport();

    // These give the HTTP status, or throw ConnectionError or TrustError. `header` is a line, or empty.
    int post(const std::string& action, std::string_view body, std::chrono::seconds patience, const Sink& sink);
    int get(const std::string& route, const std::string& header, std::chrono::seconds patience, const Sink& sink);
    int put(const std::string& route, const std::string& header, std::string_view body, std::chrono::seconds patience,
            const Sink& sink);
    int sendJson(JsonMethod method, const std::string& route, std::string_view body, std::chrono::seconds patience,
                 const Sink& sink);

    const std::string& url() const { return endpoint_.url; }

    // Whether a POST or a PUT has ever got as far as a connection.
    bool hasConnected() const { return hasConnected_; }

    // Whether the last request got so far that it may have been delivered.
    bool hasSent() const { return hasSent_; }

    // The Gridgate-Role of the last reply. Only a gateway that may have standbys gives one.
    const std::string& role() const { return role_; }

    // Every few seconds that the server keeps it waiting, it asks this whether to give up.
    void giveUpWhen(std::function<bool()> isPointless) { isPointless_ = std::move(isPointless); }

    // Whether the last reply had a Retry-After header.
    bool wasToldToRetry() const { return wasToldToRetry_; }

private:
    static Transport& of(soap* context) { return *static_cast<Transport*>(context->user); }

    bool hasTls() const { return url().starts_with("https://"); }
    void prepare(std::chrono::seconds patience, const std::string& header);
    std::string urlOf(const std::string& route) const;
    SOAP_SOCKET open(const char* url, const char* host, int port);
    int write(const char* bytes, size_t size);
    size_t read(char* buffer, size_t size);
    int finish(std::string_view body, const Sink& sink);
    int receive(const Sink& sink);
    [[noreturn]] void failed() const;

    Endpoint endpoint_;
    std::string untrusted_;  // why the server's certificate was refused
    Context soap_;
    decltype(soap::fopen) defaultOpen_;
    decltype(soap::fposthdr) defaultPostHeader_;
    decltype(soap::fparse) defaultParse_;
    decltype(soap::fparsehdr) defaultParseHeader_;
    decltype(soap::frecv) defaultRead_;
    decltype(soap::fsend) defaultWrite_;
    std::function<bool()> isPointless_;
    std::string role_;
    int status_ = 0;
    bool hasSent_ = false;
    bool hasConnected_ = false;
    bool wasToldToRetry_ = false;
};

}  // namespace gridgate::bes
