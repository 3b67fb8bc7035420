// Turns a response into the bytes to send, a run at a time. It does no output of its own. For one thread at a time.
#pragma once

#include "service/http/message.h"

namespace gridgate::http {

// The bytes that carry a piece of an open-ended body, or for no piece, its end. Without chunks, as in HTTP/1.0, the
// body ends with the connection.
std::string framed(const std::optional<std::string>& piece, bool isChunked);

class ResponseWriter {
public:
    // Honours the request's Range, If-None-Match and Accept-Encoding, and adds the headers that every response has.
    // Of a feed, it writes only the head.
    ResponseWriter(const Request& request, Response response, bool keepsAlive);

    // For "100 Continue".
    static ResponseWriter interim() { return {}; }

    // The next bytes to send, which stay the same until consume(). Empty once all have been sent. Throws Error if a
    // file can no longer be read, or a piece cannot be made; the response cannot be completed then.
    std::string_view pending();
    void consume(size_t count) { sent_ += count; }

    // Whether more is ready to follow the pending bytes.
    bool hasMore() const { return nextPart_ < response_.body.parts().size(); }

private:
    ResponseWriter() : buffer_("HTTP/1.1 100 Continue\r\n\r\n") {}

    void gatherShortParts();

    Response response_;
    bool isChunked_ = false;
    size_t nextPart_ = 0;
    std::string buffer_;     // the head and short parts together, or a piece of the file
    std::string_view part_;  // a long part, which is sent without a copy; if empty, the buffer is being sent
    size_t sent_ = 0;        // of the one that is being sent
};

}  // namespace gridgate::http
