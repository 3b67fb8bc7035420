// Parses the requests that arrive on one connection, with Boost.Beast. It does no input or output of its own. For one
// thread at a time.
//
// A request that is malformed or too large is thrown as an Error, which for its head is a ProtocolError. After that,
// there is no telling where the next request starts, so the connection cannot be used again.
#pragma once

#include "service/http/message.h"

namespace gridgate::http {

class RequestParser {
public:
    using Sink = std::function<void(std::string_view)>;

    RequestParser();
    ~RequestParser();

    // Takes bytes as they arrive. They may reach into the next request.
    void feed(std::string_view bytes) { input_ += bytes; }

    // Whether it holds bytes that it has not parsed yet, or a part of a head.
    bool hasInput() const { return !input_.empty() || !head_.empty(); }

    // True once a whole head has come, and has been put in `request`. If it throws, `request` has the method and the
    // path where they could be read.
    bool readHead(Request& request);

    // The rest is about the request whose head was read last.

    bool keepsAlive() const;

    // Absent if the body comes in chunks, or ends with the connection.
    std::optional<uint64_t> bodySize() const;

    // Hands `sink` the part of the body that has come. True once the body is complete. Throws if it is not, and
    // `hasInputEnded` says that no more will come.
    bool readBody(const Sink& sink, bool hasInputEnded);
    bool isBodyComplete() const;

private:
    struct Beast;

    bool gatherHead(Request& request);
    void parseHead(std::string_view head, Request& request);

    std::string input_;
    std::string head_;  // the whole lines of a head that is not complete yet
    std::unique_ptr<Beast> beast_;
    bool endsWithConnection_ = false;
};

// "Not Found" for 404.
std::string_view reasonPhraseOf(int status);

}  // namespace gridgate::http
