// The table of routes. The server's routes, their names in the metrics and the OpenAPI description all derive from it,
// so they cannot differ. Private to this folder.
#pragma once

#include "service/rest/message.h"
#include "service/rest/schemas.h"

namespace gridgate::rest {

// One form that a body may have.
struct Content {
    std::string_view mediaType;
    std::function<Json(Schemas&)> schema;
};

struct Reply {
    int status;
    std::string_view meaning;
    std::vector<Content> contents{};
};

struct Handler {
    std::function<http::Step(const Message&)> serve;
    std::function<Json(Schemas&)> query{};  // the schema of an object that has the parameters
};

struct Resource {
    std::string_view method;
    std::string_view path;  // "{id}" stands for one segment, and a last "{path}" for all the rest
    Handler handler;

    // The rest is for the description, which leaves out a resource without a name.
    std::string_view name{};
    std::string_view summary{};
    std::vector<Reply> replies{};  // apart from errors
    std::vector<Content> body{};
    bool isBodyOptional = false;
    Strings headers{};  // of the request
};

const std::vector<Resource>& resources();

// The OpenAPI 3 description of the resources, for a service at this address.
std::string openApiFor(const std::string& url);

}  // namespace gridgate::rest
