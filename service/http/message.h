// An HTTP request and its response, free of any library's types.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "model/error.h"
#include "model/text.h"
#include "service/http/body.h"
#include "system/user_file.h"

namespace gridgate::http {

// The other end of a connection.
struct Peer {
    std::string address{};
    std::string certificates{};  // in DER, one after another, its own first. It has the key, but nothing is verified.
};

// A Bearer token, or a password with its user's name.
struct Secret {
    std::optional<std::string> user;
    std::string text;
};

using Secrets = std::vector<Secret>;

struct Request {
    const Peer* peer = nullptr;
    std::string method;
    std::string path;  // decoded, as is the query
    std::vector<std::pair<std::string, std::string>> query;
    std::map<std::string, std::string> headers;  // by name in lower case
    Secrets secrets;
    bool readsChunks = false;
    std::string body;
    // A PUT's body is not read until this is called, once. It throws Error if the body does not arrive whole.
    std::function<void(const std::function<void(std::string_view)>&)> streamBody;
    std::optional<Error> refusal;       // why the request could not be read whole; it must only be answered with that
    std::function<bool()> isAbandoned;  // whether the client has gone
    // To be called before a long wait. Throws Error if too many requests are waiting already.
    std::function<void()> beginWaiting;

    std::string header(const std::string& name) const {
        const auto found = headers.find(name);
        return found == headers.end() ? "" : found->second;
    }
};

constexpr int kNotModified = 304;
constexpr const char* kJsonType = "application/json";

struct Response {
    int status = 200;
    std::string contentType = "text/plain; charset=utf-8";
    Body body{};
    std::optional<UserFile> file{};  // sent in place of the body
    int64_t fileStart = 0;
    int64_t fileEnd = 0;
    std::string version{};  // if given, it changes whenever the content does, and becomes the ETag
    Strings headers{};      // further ones, as whole lines
};

// Called from many threads at once.
using Handler = std::function<Response(const Request&)>;

}  // namespace gridgate::http
