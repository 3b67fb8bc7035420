// The routes that answer a GET from the service's own data.
#include "model/json.h"
#include "service/rest/message.h"

namespace gridgate::rest {
namespace {

void readParameter(const std::string& name, const std::string& value, api::ListRequest& request) {
    Strings* filter = nullptr;
    InfoFilter::members(request.filter, [&](std::string_view member, Strings& values) {
        if (equalIgnoringCase(member, name)) filter = &values;
    });
    const bool pages = request.kind == api::InfoKind::jobs;
    if (filter != nullptr) {
        filter->push_back(value);
    } else if (pages && equalIgnoringCase(name, "Limit")) {
        request.paging.limit = parseNumber(value);
        if (!request.paging.limit)
            fail(ErrorKind::Invalid, "Limit is \"{}\"; it must be a whole number", excerpt(value));
    } else if (pages && equalIgnoringCase(name, "ChangedSince")) {
        request.paging.changedSince = value;
    } else {
        fail(ErrorKind::Invalid, "\"{}\" is not a filter; use name, owner, state or queue{}", excerpt(name),
             pages ? ", or sweep, or page with limit and changedsince" : "");
    }
}

template <Record Reply>
http::Response jsonResponse(const Reply& reply) {
    return {.contentType = http::kJsonType, .body = toJsonText(reply)};
}

}  // namespace

http::Step getList(const Message& message, api::InfoKind kind) {
    api::ListRequest wanted{kind, api::InfoFormat::Json};
    for (const auto& [name, value] : message.request.query) readParameter(name, value, wanted);
    const SharedTextPtr text = message.api.monitoring.list(message.call, wanted);
    return http::Response{.contentType = http::kJsonType, .body = text, .version = fmt::format("{:x}", text->hash())};
}

http::Step getUsage(const Message& message) {
    UsageQuery query;
    for (const auto& [name, value] : message.request.query) {
        if (equalIgnoringCase(name, "Cursor")) {
            query.cursor = value;
        } else if (equalIgnoringCase(name, "Since") || equalIgnoringCase(name, "Until")) {
            std::optional<Time>& time = equalIgnoringCase(name, "Since") ? query.since : query.until;
            time = parseTime(value);
            if (!time)
                fail(ErrorKind::Invalid, "{} is \"{}\"; it must be a time such as 2031-03-01T00:00:00Z", name,
                     excerpt(value));
        } else {
            fail(ErrorKind::Invalid, "\"{}\" is not a parameter; use since, until or cursor", excerpt(name));
        }
    }
    return jsonResponse(message.api.monitoring.usage(message.call, query));
}

http::Step getHealth(const Message& message) {
    return jsonResponse(message.api.monitoring.health(message.call));
}

http::Step getWhy(const Message& message) {
    return jsonResponse(message.api.monitoring.explain(message.call, message.parts.at(0)));
}

http::Step getEvents(const Message& message) {
    return jsonResponse(message.api.monitoring.events(message.call, message.parts.at(0)));
}

http::Step getMetrics(const Message& message) {
    return http::Response{200, "text/plain; version=0.0.4; charset=utf-8",
                          message.api.administration.metrics(message.call)};
}

http::Step getGlue2(const Message& message) {
    return http::Response{200, http::kXmlType, message.api.administration.glue2(message.call, message.site.url)};
}

http::Step getPass(const Message& message) {
    const std::optional<api::Pass> pass = message.api.administration.issuePass(message.call);
    const Json reply = pass ? Json{{"Pass", pass->text}, {"Expires", toJson(pass->expires)}} : Json::object();
    return http::Response{200, http::kJsonType, reply.dump()};
}

}  // namespace gridgate::rest
