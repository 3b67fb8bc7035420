// A request's body, gathered in memory within limits.request_size, and with its part of limits.request_memory. For one
// thread at a time. It throws a ProtocolError for a body that is too large, and an Invalid Error for one that cannot be
// unpacked.
//
// A large body needs room twice: before it is read, and before it is answered. When isWaitingForRoom() is true, the
// caller must wait until Request::wake has been called, and ask again.
#pragma once

#include "service/http/budget.h"
#include "service/http/message.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate::http {

class RequestBody {
public:
    // `size` is what the request's head declares, if it does.
    RequestBody(const Request& request, std::optional<uint64_t> size, const Limits& limits, Budget& budget);
    ~RequestBody();

    void add(std::string_view bytes);

    // After the last bytes. It asks for the room to answer the request.
    void finish();

    bool isWaitingForRoom();

    const std::string& text() const { return text_; }

private:
    void append(std::string_view bytes);
    void unpack(std::string_view bytes);
    [[noreturn]] void failOnSize() const;

    const Request& request_;
    const Limits& limits_;
    Budget& budget_;
    std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> unpacker_;  // null unless the body is compressed
    bool isUnpacked_ = false;
    std::string text_;
    std::optional<Allowance::Grant> transit_;
    std::optional<Allowance::Grant> work_;
};

}  // namespace gridgate::http
