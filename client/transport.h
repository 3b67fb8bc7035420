// HTTP to the service, with gSOAP's engine. For one thread.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "client/credentials.h"
#include "model/time.h"

struct soap;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate::client {

class Transport {
public:
    // Gets each piece of the reply's body, with the HTTP status.
    using Sink = std::function<void(int status, std::string_view bytes)>;

    Transport(std::string url, Credentials credentials);

    // These give the HTTP status, or throw an Unavailable Error if no whole reply came. `header` is a line, or empty.
    int post(const std::string& body, Seconds patience, const Sink& sink);
    int get(const std::string& path, const std::string& header, const Sink& sink);
    int put(const std::string& path, const std::string& header, std::string_view body, const Sink& sink);

    const std::string& url() const { return url_; }
    bool hasConnected() const { return hasConnected_; }

private:
    void prepare(Seconds patience, const std::string& header);
    std::string urlOf(const std::string& path) const;
    int finish(std::string_view body, const Sink& sink);
    int receive(const Sink& sink);
    [[noreturn]] void failed() const;

    std::string url_;
    Credentials credentials_;
    std::string untrusted_;  // why the server's certificate was refused
    std::unique_ptr<soap, void (*)(soap*)> soap_;
    int (*defaultParse_)(soap*);
    int status_ = 0;
    bool hasConnected_ = false;
};

}  // namespace gridgate::client
