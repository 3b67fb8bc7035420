// An HTTP request's head, and a response. They have no library's types in them.
#pragma once

#include <functional>
#include <map>

#include "model/error.h"
#include "model/peer.h"
#include "model/text.h"
#include "service/http/body.h"
#include "system/user_file.h"

namespace gridgate::http {

struct Request {
    const Peer* peer = nullptr;
    std::string method;  // empty if the request line could not be read
    std::string path;    // percent-decoded, as is the query
    std::vector<std::pair<std::string, std::string>> query;
    std::map<std::string, std::string> headers;  // by name in lower case
    Secrets secrets;                             // from the Authorization header
    bool isHttp11 = false;

    // Any thread may call this, to have the server look again at a request that is suspended.
    std::function<void()> wake;

    // Empty if there is none.
    std::string header(const std::string& name) const {
        const auto found = headers.find(name);
        return found == headers.end() ? "" : found->second;
    }

    // In lower case, and without its parameters. Empty if there is none.
    std::string mediaType() const {
        const std::string type = header("content-type");
        return lowerCase(trim(split(type, ";").front()));
    }

    // The charset of an XML body. Empty for Unicode, which a parser tells by itself, and which clients claim whatever
    // they send.
    std::string xmlCharset() const;

    // Empty if there is none. The header's draft standard puts the key in quotation marks, which are no part of it.
    std::string idempotencyKey() const;

    bool onlyReads() const { return method == "GET" || method == "HEAD"; }

    // "GET /v1/jobs", for a log.
    std::string summary() const { return join({excerpt(method), excerpt(path, 400)}, " "); }
};

constexpr int kNoContent = 204;
constexpr int kNotModified = 304;
constexpr const char* kJsonType = "application/json";
constexpr const char* kXmlType = "text/xml; charset=utf-8";

// A body that goes on for a long time, and waits for nothing. It may outlive its request. For one thread at a time.
class Feed {
public:
    virtual ~Feed() = default;

    // Called once, first. `wake` may be called from any thread, when next() has more to give.
    virtual void start(std::function<void()> wake) = 0;

    // What is ready to be sent, which may be empty. Nothing at the end. `isQuiet` asks for a sign of life.
    virtual std::optional<std::string> next(bool isQuiet) = 0;
};

struct Response {
    int status = 200;
    std::string contentType = "text/plain; charset=utf-8";
    Body body{};
    std::optional<UserFile> file{};  // sent in place of the body
    int64_t fileStart = 0;
    int64_t fileEnd = 0;
    std::string version{};  // if given, it changes whenever the content does, and becomes the ETag
    Strings headers{};      // further ones, as whole lines

    // Either is sent in place of the body. `pieces` gives nothing at the end; it may block, and may throw Error, which
    // cuts the response short. A feed counts against limits.listeners, and its connection is closed after it.
    std::function<std::optional<std::string>()> pieces{};
    std::shared_ptr<Feed> feed{};

    std::string reason{};  // for the status line, in place of the usual phrase
    bool mayCompress = true;
    bool isLast = false;   // the connection is closed after it
    bool hangsUp = false;  // the connection is closed, and nothing is sent

    bool isOpenEnded() const { return pieces || feed; }
};

// For Response::pieces: one text, then all that `middle` gives, then another.
std::function<std::optional<std::string>()> piecesAround(std::string first,
                                                         std::function<std::optional<std::string>()> middle,
                                                         std::string last = "");

int statusFor(ErrorKind kind);

// A failure that is no Error is a fault in gridgate, and is logged as one.
Error errorFrom(const std::exception& failure, const Request& request);

// The error as a JSON document.
Response errorResponse(int status, const Error& error);

// A request that is not HTTP, or that breaks one of the server's limits. The front end words the reply, but it gets
// this status.
class ProtocolError : public Error {
public:
    ProtocolError(int status, const std::string& message)
        : Error(status == 400   ? ErrorKind::Malformed
                : status == 503 ? ErrorKind::Unavailable
                                : ErrorKind::TooLarge,
                Problem{message}),
          status_(status) {}

    int status() const { return status_; }

private:
    int status_;
};

}  // namespace gridgate::http
