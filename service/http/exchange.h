// How the server and a front end work through one request together.
//
// When a request's head has come, the server asks the front end for an Exchange, and calls begin(). That gives the
// first Step: the response itself, or something for the server to do first, with the function to call afterwards. That
// function gives the next Step, and so on until one is a response. Between the calls the request holds no thread.
//
// The body is read, and "100 Continue" is sent, only if a step asks for the body. So a caller whom the head already
// refuses is not invited to send it.
//
// The calls may block. They come from any of the server's threads, but never two at once.
#pragma once

#include <variant>

#include "service/http/message.h"

namespace gridgate::http {

struct Step;

// Read the whole body into memory, within limits.request_size, and unpack it if it is compressed.
struct ReadBody {
    std::function<Step(const std::string& body)> then;
};

// Hand the body to `sink` as it arrives. No limit on its size applies.
struct StreamBody {
    std::function<void(std::string_view)> sink;
    std::function<Step()> then;
};

// Wait until `isOver` holds, which is asked again after each Request::wake. The wait also ends after `longest`, when
// the client has gone, and when the service stops.
struct Suspend {
    Seconds longest;
    std::function<bool()> isOver;
    std::function<Step()> then;
    bool isListening = false;  // the connection counts against limits.listeners from now on, not limits.connections
};

struct Step : std::variant<Response, ReadBody, StreamBody, Suspend> {
    using variant::variant;
};

// It outlives its steps, and is destroyed before the response is sent. The Request outlives it.
class Exchange {
public:
    virtual ~Exchange() = default;

    virtual Step begin() = 0;

    // Words the response when a step has thrown, or the request has proved malformed or too large. If the head itself
    // was at fault, this is called instead of begin().
    virtual Response refuse(const std::exception& error) = 0;

    // Has the last word on the response, whichever way that has come.
    virtual void amend(Response& /*response*/) {}
};

// Called from many threads at once.
using Handler = std::function<std::unique_ptr<Exchange>(const Request&)>;

}  // namespace gridgate::http
