// HTTP to the service, with gSOAP's engine. For one thread.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "model/time.h"

struct soap;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate::client {

class Transport {
public:
    // Gets each piece of the reply's body, with the HTTP status.
    using Sink = std::function<void(int status, std::string_view bytes)>;

    Transport(std::string url, std::string token);

    // Both give the HTTP status. They throw an Unavailable Error if no whole reply came.
    int post(const std::string& body, Seconds patience, const Sink& sink);
    int get(const std::string& path, const Sink& sink);

    const std::string& url() const { return url_; }
    bool hasConnected() const { return hasConnected_; }

private:
    int receive(const Sink& sink);
    [[noreturn]] void failed() const;

    std::string url_;
    std::string token_;
    std::unique_ptr<soap, void (*)(soap*)> soap_;
    int (*defaultParse_)(soap*);
    int status_ = 0;
    bool hasConnected_ = false;
};

}  // namespace gridgate::client
